//! How well a method labels, over all the splits, and how sure that is.

use std::collections::{BTreeMap, BTreeSet};

use nnksc_eval::Spread;
use serde::Serialize;

use crate::answers::{Answer, SplitResult};
use crate::interval::interval;
use crate::sampling::Sampling;
use crate::tally::{ClassScore, Tally};
use crate::units::weighted;

/// The figures that need labels. A sample counts once for each split that tests it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Classification {
    pub balanced_accuracy: f64,
    /// The accuracy of always answering the commonest class.
    pub chance: f64,
    pub balanced_chance: f64,
    /// The ends of the accuracy's 95% interval.
    pub accuracy_interval: [f64; 2],
    /// The number of people, or else of takes, that were tested.
    pub independent_units: usize,
    /// The accuracy if test rows that copy training rows are counted too.
    pub accuracy_with_copies: Option<f64>,
    pub p_value: Option<f64>,
    /// What the p compares with: "chance" for a permutation test, or else a method.
    pub p_value_against: Option<&'static str>,
    /// The classes that were tested, and were never the answer.
    pub never_predicted: Vec<String>,
    pub per_class: Vec<ClassScore>,
    pub per_group: Vec<GroupScore>,
    pub per_split: Vec<SplitScore>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GroupScore {
    pub group: String,
    pub tested: usize,
    pub accuracy: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SplitScore {
    /// The split's number, counted from 1.
    pub split: usize,
    pub tested: usize,
    pub accuracy: Option<f64>,
    pub balanced_accuracy: f64,
}

impl Classification {
    /// `accuracy` is the mean of the splits'. There is as yet no p.
    pub(crate) fn new(sampling: &Sampling, splits: &[SplitResult], accuracy: f64) -> Self {
        let tally = tally(sampling, splits);
        let chance = chance(sampling, splits);
        let [low, mut high] = interval(sampling, splits, accuracy);
        // Holding a person out tilts the training rows against that person. So where there is
        // nothing to learn, cross-validation can score far below the truth, which is chance.
        if sampling.is_cross_validated && tally.balanced_accuracy() <= tally.balanced_chance() {
            high = high.max(chance);
        }
        let per_class = tally.per_class(sampling.labels.names());
        let never_predicted = per_class.iter().filter(|class| class.predicted == 0);
        let with_copies = Spread::of(splits.iter().filter_map(|split| split.accuracy_with_copies));
        let units = weighted(splits).map(|(answer, _)| sampling.units[answer.sample]);
        Self {
            balanced_accuracy: tally.balanced_accuracy(),
            chance,
            balanced_chance: tally.balanced_chance(),
            accuracy_interval: [low, high],
            independent_units: BTreeSet::from_iter(units).len(),
            accuracy_with_copies: with_copies.map(|spread| spread.mean),
            p_value: None,
            p_value_against: None,
            never_predicted: never_predicted.map(|class| class.label.clone()).collect(),
            per_class,
            per_group: per_group(sampling, splits),
            per_split: per_split(sampling, splits),
        }
    }
}

fn tally(Sampling { labels, .. }: &Sampling, splits: &[SplitResult]) -> Tally {
    Tally::new(weighted(splits).map(|(answer, _)| answer), labels.classes(), labels.names().len())
}

/// It is worked out as an accuracy is, so that a method which knows one class scores exactly this.
fn chance(Sampling { labels, .. }: &Sampling, splits: &[SplitResult]) -> f64 {
    let mut sums_of_shares = vec![0.0; labels.names().len()];
    for split in splits {
        let mut counts = BTreeMap::<usize, f64>::new();
        for answer in split.answers.iter() {
            *counts.entry(labels.classes()[answer.sample]).or_default() += 1.0;
        }
        for (class, count) in counts {
            sums_of_shares[class] += count / split.answers.len() as f64;
        }
    }
    // Folds of unequal size can leave the shares' sum a rounding error below 1.
    let evenly = 1.0 / sums_of_shares.iter().filter(|&&sum| sum > 0.0).count() as f64;
    sums_of_shares.iter().map(|sum| sum / splits.len() as f64).fold(evenly, f64::max)
}

fn per_group(sampling: &Sampling, splits: &[SplitResult]) -> Vec<GroupScore> {
    let Some(groups) = &sampling.groups else { return Vec::new() };
    let mut answers_of = BTreeMap::<&str, Vec<Answer>>::new();
    for (answer, _) in weighted(splits) {
        answers_of.entry(groups.name_of(answer.sample)).or_default().push(answer);
    }
    let score = |(group, answers): (&str, Vec<Answer>)| {
        let right = answers.iter().filter(|answer| answer.is_right(sampling.labels.classes()));
        let accuracy = right.count() as f64 / answers.len() as f64;
        GroupScore { group: group.to_owned(), tested: answers.len(), accuracy }
    };
    answers_of.into_iter().map(score).collect()
}

fn per_split(sampling: &Sampling, splits: &[SplitResult]) -> Vec<SplitScore> {
    let score = |(split, result): (usize, &SplitResult)| SplitScore {
        split,
        tested: result.answers.len(),
        accuracy: result.figures.accuracy,
        balanced_accuracy: tally(sampling, std::slice::from_ref(result)).balanced_accuracy(),
    };
    (1..).zip(splits).map(score).collect()
}
