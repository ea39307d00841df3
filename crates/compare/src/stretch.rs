//! The stretches of channel and phase in which a score is beyond a threshold.

use std::ops::Range;

use ndarray::ArrayView2;

#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub channel: usize,
    pub phases: Range<usize>,
    /// The score that is furthest from 0, with its sign.
    pub score: f64,
    /// The phase in which the difference is largest.
    pub peak: usize,
    /// The difference in that phase.
    pub difference: f64,
}

/// Finds each run of phases whose scores are beyond the threshold on one side of 0, the one with
/// the strongest score first. Scores and differences are phases × channels.
pub fn stretches(
    scores: ArrayView2<f64>,
    differences: ArrayView2<f64>,
    threshold: f64,
) -> Vec<Stretch> {
    let side = |score: f64| i8::from(score > threshold) - i8::from(score < -threshold);
    let phases = Vec::from_iter(0..scores.nrows());
    let mut found = Vec::new();
    for channel in 0..scores.ncols() {
        let (scores, differences) = (scores.column(channel), differences.column(channel));
        let runs = phases.chunk_by(|&a, &b| side(scores[a]) == side(scores[b]));
        for run in runs.filter(|run| side(scores[run[0]]) != 0) {
            let furthest = |values: ndarray::ArrayView1<f64>| {
                let by_size = |a: &usize, b: &usize| values[*a].abs().total_cmp(&values[*b].abs());
                run.iter().copied().max_by(by_size).expect("a run has a phase")
            };
            let peak = furthest(differences);
            found.push(Stretch {
                channel,
                phases: run[0]..run[0] + run.len(),
                score: scores[furthest(scores)],
                peak,
                difference: differences[peak],
            });
        }
    }
    found.sort_by(|a, b| b.score.abs().total_cmp(&a.score.abs()));
    found
}
