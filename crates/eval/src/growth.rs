//! How the scores grow with the number of training samples.

use ndarray::Axis;
use nnksc_coding::{NewSamples, Params};
use nnksc_core::{Labels, Seed};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::inner_folds::QuickFit;
use crate::metrics::accuracy;
use crate::training_data::{HeldOut, TrainingSet};

/// The points of the learning curve, as shares of each class.
const SHARES: [f64; 4] = [0.125, 0.25, 0.5, 0.75];

/// The test accuracy of dictionaries that learn from ever more of each class, with their numbers of
/// samples. The kernel stays the one fitted on all of them. Without labels the result is empty.
pub fn accuracy_by_size(
    set: &TrainingSet,
    params: &Params,
    test: &HeldOut,
    seed: Seed,
) -> Vec<(usize, f64)> {
    let mut classes = set.labels.as_ref().map(Labels::members).unwrap_or_default();
    let mut random = seed.generator();
    classes.iter_mut().for_each(|members| members.shuffle(&mut random));
    let subset = |share: f64| {
        let mut rows = Vec::new();
        for members in &classes {
            let count = (share * members.len() as f64).ceil() as usize;
            rows.extend_from_slice(&members[..count]);
        }
        rows
    };
    let mut subsets = Vec::from(SHARES.map(subset));
    subsets.dedup();
    subsets.retain(|rows| (1..set.kernel.nrows()).contains(&rows.len()));
    let scores = subsets.par_iter().filter_map(|rows| {
        let samples = NewSamples::new(test.samples.kernel().select(Axis(0), rows).t());
        let fit = QuickFit::new(&set.kernel, set.labels.as_ref(), rows, &samples, params, seed);
        let predicted = fit.predict(params.label_rule);
        Some((rows.len(), accuracy(&predicted, fit.labels.as_ref(), test.labels.as_ref())?))
    });
    scores.collect()
}
