//! Orders a sweep's points by their tune scores. No test score is ever looked at.

use std::collections::HashMap;

use nnksc_config::KeyValues;
use nnksc_core::Digest;
use nnksc_scores::{ResultRow, Series};
use serde::Serialize;

pub(super) struct Scored {
    pub settings: KeyValues,
    /// This digest is equal for points that were scored on the same rows.
    pub splits: Digest,
    /// The dictionary's figures come first, and then the baselines'.
    pub series: Vec<Series>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SweepRow {
    /// The point's place, from 1, by its dictionary's mean tune score.
    pub rank: usize,
    pub settings: KeyValues,
    #[serde(flatten)]
    pub result: ResultRow,
    /// This digest is equal for points that were scored on the same rows.
    #[serde(skip)]
    pub rows_digest: Digest,
}

/// What choosing a point by its tune score achieves.
///
/// One split's tune rows are another's test rows, so the best row's own test score has been seen
/// by the ranking. Here each split is scored by the point that won on its own tune rows.
#[derive(Clone, Debug, Serialize)]
pub struct Headline {
    /// What all the points that took part have in common. Points on other splits get a headline
    /// of their own.
    pub settings: KeyValues,
    #[serde(flatten)]
    pub result: ResultRow,
    /// For each split, the point that won.
    pub winners: Vec<KeyValues>,
    /// For each split, what that point answered.
    #[serde(skip)]
    pub series: Series,
    /// It is that of the [`SweepRow`]s that took part.
    #[serde(skip)]
    pub rows_digest: Digest,
}

/// The best point first. Equal points keep their order.
pub(super) fn rows(points: &[Scored]) -> Vec<SweepRow> {
    let mut points: Vec<_> =
        points.iter().map(|point| (point, Series::rows(&point.series))).collect();
    points.sort_by(|(_, a), (_, b)| a[0].mean.tune_score().rank(&b[0].mean.tune_score()));
    let ranked = (1..).zip(points).flat_map(|(rank, (point, rows))| {
        rows.into_iter().map(move |result| SweepRow {
            rank,
            settings: point.settings.clone(),
            result,
            rows_digest: point.splits,
        })
    });
    ranked.collect()
}

/// One for each method on each set of splits.
pub(super) fn headlines(points: &[Scored]) -> Vec<Headline> {
    let (mut contests, mut numbers) = (Vec::<Vec<_>>::new(), HashMap::new());
    for point in points {
        for series in &point.series {
            let number = *numbers.entry((point.splits, series.method)).or_insert(contests.len());
            contests.resize_with(contests.len().max(number + 1), Vec::new);
            contests[number].push((point, series));
        }
    }
    let headline = |rivals: &Vec<(&Scored, &Series)>| {
        let (first, _) = rivals[0];
        let mut settings = first.settings.clone();
        settings.retain(|key, value| rivals.iter().all(|(other, _)| other.settings[key] == *value));
        let (series, winners) = best_on_each_split(rivals);
        let (model, _) =
            best_on_each_split(&contests[numbers[&(first.splits, first.series[0].method)]]);
        let result = series.row_beside(&model);
        Headline { settings, result, winners, series, rows_digest: first.splits }
    };
    contests.iter().map(headline).collect()
}

/// The result of the point that won on each split's tune rows, and that point's settings.
fn best_on_each_split(rivals: &[(&Scored, &Series)]) -> (Series, Vec<KeyValues>) {
    let (_, first) = rivals[0];
    let winner = |split: usize| {
        let entries = rivals.iter().map(|&(point, series)| (point, &series.splits[split]));
        let best =
            entries.min_by(|(_, a), (_, b)| a.figures.tune_score().rank(&b.figures.tune_score()));
        best.map(|(point, result)| (result.clone(), point.settings.clone()))
    };
    let (splits, winners) = (0..first.splits.len()).filter_map(winner).unzip();
    (Series { splits, ..first.clone() }, winners)
}

#[cfg(test)]
mod tests {
    use nnksc_eval::{Scores, TuneScore};
    use nnksc_scores::{Figures, SplitResult};
    use serde_json::json;

    use super::*;

    /// `scores` has the tune accuracy and the test accuracy of each split.
    fn point(alpha: f64, seed: usize, scores: [(f64, f64); 2]) -> Scored {
        let result = |(tune, test)| {
            let tune = TuneScore { accuracy: Some(tune), reconstruction_error: Some(alpha) };
            let figures =
                Figures::new(&Scores { accuracy: Some(test), tune, ..Scores::default() }, None);
            SplitResult { figures, answers: [].into(), accuracy_with_copies: None }
        };
        Scored {
            settings: KeyValues::from_iter([
                ("alpha".into(), json!(alpha)),
                ("seed".into(), json!(seed)),
            ]),
            splits: Digest::of_counts(&[seed]),
            series: vec![Series {
                method: "lc-nnksc",
                splits: scores.map(result).to_vec(),
                sampling: None,
            }],
        }
    }

    #[test]
    fn each_split_is_scored_by_the_point_that_won_on_its_own_tune_rows() {
        let points = [
            point(3.0, 0, [(0.5, 1.0), (0.5, 1.0)]),
            point(2.0, 0, [(1.0, 0.25), (0.5, 1.0)]),
            point(1.0, 0, [(0.75, 1.0), (0.75, 0.5)]),
            point(1.0, 1, [(0.25, 0.0), (0.25, 0.0)]),
        ];
        let order: Vec<_> = rows(&points).iter().map(|row| row.settings["alpha"].clone()).collect();
        assert_eq!(order, [1.0, 2.0, 3.0, 1.0]);

        let [first, other_splits] = &headlines(&points)[..] else { panic!("two sets of splits") };
        assert_eq!(first.result.mean.accuracy, Some(0.375));
        assert_eq!(json!(first.settings), json!({"seed": 0}));
        assert_eq!(first.winners, [1, 2].map(|at| points[at].settings.clone()));
        assert_eq!(other_splits.result.mean.accuracy, Some(0.0));
    }
}
