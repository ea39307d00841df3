//! Each independent unit's part in an accuracy.

use std::collections::BTreeMap;

use crate::answers::{Answer, SplitResult};
use crate::sampling::Sampling;

/// In cross-validation each unit trains the models that test the others, so two units that are
/// alike tend to be both right or both wrong. In simulations that leaves the variance of a score
/// as it is for a stable classifier, and nearly doubles it for the nearest neighbour.
const CROSS_VALIDATED_VARIANCE: f64 = 1.4;

/// The weights of all the units add up to 1, and their `right` to the accuracy.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct UnitScore {
    pub weight: f64,
    /// The weight of its right answers.
    pub right: f64,
}

/// Every answer, with its weight in the mean of the splits' accuracies.
pub(crate) fn weighted(splits: &[SplitResult]) -> impl Iterator<Item = (Answer, f64)> {
    splits.iter().flat_map(|split| {
        let weight = 1.0 / (splits.len() * split.answers.len()) as f64;
        split.answers.iter().map(move |&answer| (answer, weight))
    })
}

/// The scores of the units that were tested, in the order of the numbers that `unit_of` gives.
pub(crate) fn unit_scores(
    splits: &[SplitResult],
    classes: &[usize],
    unit_of: impl Fn(usize) -> usize,
) -> Vec<UnitScore> {
    let mut scores = BTreeMap::<usize, UnitScore>::new();
    for (answer, weight) in weighted(splits) {
        let score = scores.entry(unit_of(answer.sample)).or_default();
        score.weight += weight;
        score.right += weight * f64::from(answer.is_right(classes));
    }
    scores.into_values().collect()
}

impl Sampling {
    pub(crate) fn unit_scores(&self, splits: &[SplitResult]) -> Vec<UnitScore> {
        unit_scores(splits, self.labels.classes(), |sample| self.units[sample])
    }

    /// How many times larger a score's variance is taken to be than the units' spread shows.
    pub(crate) fn variance_factor(&self) -> f64 {
        if self.is_cross_validated { CROSS_VALIDATED_VARIANCE } else { 1.0 }
    }
}
