//! How the scores grow with the number of training samples.

use ndarray::Axis;
use nnksc_coding::{NewSamples, Params};
use nnksc_core::{Labels, Seed};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::assess::predict;
use crate::crossval::learn_quickly;
use crate::metrics::accuracy;
use crate::training_data::{HeldOut, TrainingSet};

const SHARES: [f64; 4] = [0.125, 0.25, 0.5, 0.75];

/// The test accuracy of dictionaries that learn from ever more of each class, with their numbers of
/// samples. The kernel stays that of all. Empty without labels.
pub fn accuracy_by_size(
    set: &TrainingSet,
    params: &Params,
    test: &HeldOut,
    seed: Seed,
) -> Vec<(usize, f64)> {
    let mut classes = set.labels.as_ref().map(Labels::members).unwrap_or_default();
    let mut random = seed.generator();
    classes.iter_mut().for_each(|members| members.shuffle(&mut random));
    let part = |share: f64| {
        classes
            .iter()
            .flat_map(|all| &all[..(share * all.len() as f64).ceil() as usize])
            .copied()
            .collect()
    };
    let mut parts: Vec<Vec<_>> = SHARES.map(part).into();
    parts.dedup();
    parts.retain(|rows| (1..set.kernel.nrows()).contains(&rows.len()));
    let scores = parts.par_iter().filter_map(|rows| {
        let samples = NewSamples::new(test.samples.kernel().select(Axis(0), rows).t());
        let (codes, dictionary, labels) =
            learn_quickly(&set.kernel, set.labels.as_ref(), rows, &samples, params, seed);
        let predicted = predict(&codes, &dictionary, labels.as_ref(), params.label_rule);
        Some((rows.len(), accuracy(&predicted, labels.as_ref(), test.labels.as_ref())?))
    });
    scores.collect()
}
