//! The 95% interval of an accuracy, with people or takes as the independent units.
//!
//! It is Korn and Graubard's: the exact binomial interval, for as many independent tests as would
//! vary as much as the units do.

use std::collections::HashMap;

use crate::answers::SplitResult;
use crate::distributions::{beta_quantile, critical_t};
use crate::sampling::Sampling;
use crate::units::{UnitScore, unit_scores, weighted};

/// The chance that the interval misses.
const MISS_RATE: f64 = 0.05;
/// The size that a normal value exceeds with that chance.
const CRITICAL_Z: f64 = 1.959_963_984_540_054;
/// With hardly any errors the units cannot show how alike their samples fare. This correlation is
/// then assumed, unless each unit has one class, and so may be right or wrong as a whole.
const ASSUMED_CORRELATION: f64 = 0.2;
/// The assumption counts as much as one unit whose accuracy is about 90%.
const WEIGHT_OF_ASSUMPTION: f64 = 0.1;

pub(crate) fn interval(sampling: &Sampling, splits: &[SplitResult], accuracy: f64) -> [f64; 2] {
    let tests = independent_tests(sampling, splits, accuracy) / sampling.variance_factor();
    let (right, wrong) = (tests * accuracy, tests * (1.0 - accuracy));
    [
        if right > 0.0 { beta_quantile(MISS_RATE / 2.0, right, wrong + 1.0) } else { 0.0 },
        if wrong > 0.0 { beta_quantile(1.0 - MISS_RATE / 2.0, right + 1.0, wrong) } else { 1.0 },
    ]
}

/// The effective sample size, which lies between the numbers of units and of distinct samples.
fn independent_tests(sampling: &Sampling, splits: &[SplitResult], accuracy: f64) -> f64 {
    let scores = sampling.unit_scores(splits);
    let units = effective_count(&scores);
    let samples = effective_count(&unit_scores(splits, sampling.labels.classes(), |sample| sample));

    // The dispersion is a unit's variance, as a share of that of a single test.
    let least_dispersion = units / samples;
    let correlation =
        if has_one_class_in_each_unit(sampling, splits) { 1.0 } else { ASSUMED_CORRELATION };
    let assumed = correlation + (1.0 - correlation) * least_dispersion;
    let squared_deviation =
        |score: &UnitScore| (units * (score.right - score.weight * accuracy)).powi(2);
    let observed: f64 = scores.iter().map(squared_deviation).sum();
    let of_single_tests = (units - 1.0) * accuracy * (1.0 - accuracy);
    let dispersion =
        (observed + WEIGHT_OF_ASSUMPTION * assumed) / (of_single_tests + WEIGHT_OF_ASSUMPTION);

    // The dispersion is itself unsure. The assumption adds a degree of freedom to the units'.
    let sureness = (CRITICAL_Z / critical_t(MISS_RATE, units)).powi(2);
    // Units that are right or wrong as a whole vary the most, so they need no such allowance.
    (sureness * units / dispersion.max(least_dispersion)).max(units)
}

/// So many units of equal weight would give as sure a mean.
fn effective_count(scores: &[UnitScore]) -> f64 {
    scores.iter().map(|score| score.weight.powi(2)).sum::<f64>().recip()
}

fn has_one_class_in_each_unit(sampling: &Sampling, splits: &[SplitResult]) -> bool {
    let mut class_of_unit = HashMap::new();
    weighted(splits).all(|(answer, _)| {
        let class = sampling.labels.classes()[answer.sample];
        *class_of_unit.entry(sampling.units[answer.sample]).or_insert(class) == class
    })
}
