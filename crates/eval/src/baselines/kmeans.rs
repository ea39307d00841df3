//! Kernel k-means. A sample's similarities to its T nearest centres go into a linear SVM.

use ndarray::{Array2, ArrayView2};
use nnksc_coding::{Dictionary, Sparse, argmax, dot, row};
use nnksc_core::{Generator, Seed};
use rand::seq::IndexedRandom;

use super::knn::smallest;
use super::svm::Svm;
use super::{Model, Settings, labels};
use crate::training_data::TrainingSet;

const MAX_ITERATIONS: usize = 300;
/// A sample this close to a centre is no place for another.
const COVERED_BELOW: f64 = 1e-12;

pub(super) struct Clusters {
    /// Each is the mean of its samples.
    pub centres: Dictionary,
    pub iterations: usize,
    settled: bool,
    squares: Vec<f64>,
    nearest: usize,
    /// The Gaussian's width: the mean squared distance of the training samples to their nearest centres.
    spread: f64,
    svm: Svm,
}

impl Clusters {
    /// `start` is topped up to `count` centres, and may be empty.
    pub fn fit(
        set: &TrainingSet,
        start: Dictionary,
        count: usize,
        nearest: usize,
        settings: Settings,
        seed: Seed,
    ) -> Self {
        let (kernel, mut generator) = (set.kernel.view(), seed.generator());
        let (mut centres, mut iterations, mut settled) = (start, 0, false);
        while !settled && iterations < settings.max_iterations.unwrap_or(MAX_ITERATIONS) {
            // A cluster that has emptied is seeded afresh.
            top_up(&mut centres, kernel, count, &mut generator);
            let means = means_of_nearest(&centres, kernel);
            settled = means == centres;
            (centres, iterations) = (means, iterations + 1);
        }
        let (offsets, squares) = training_offsets(&centres, kernel);
        let near = nearest_centres(&offsets, nearest);
        let distances = near.iter().zip(kernel.diag());
        let total: f64 =
            distances.flat_map(|(near, own)| near.iter().map(move |n| own + n.1)).sum();
        let spread = (total / (near.len() * near[0].len()) as f64).max(COVERED_BELOW);
        let features = similarities(near, spread);
        let svm = Svm::fit(&features, centres.atoms.len(), labels(set), settings, seed);
        Self { centres, iterations, settled, squares, nearest, spread, svm }
    }
}

impl Model for Clusters {
    fn apply(&self, kernel: ArrayView2<f64>) -> (Vec<Sparse>, Vec<Option<usize>>) {
        let offsets = offsets(self.centres.responses(kernel), &self.squares);
        let features = similarities(nearest_centres(&offsets, self.nearest), self.spread);
        let predicted = self.svm.classify(&features);
        (features, predicted)
    }

    fn width(&self) -> usize {
        self.centres.atoms.len()
    }

    fn converged(&self) -> bool {
        self.settled && self.svm.converged
    }
}

/// Centres × samples: the squared distances, less each sample's own kernel value.
fn offsets(mut responses: Array2<f64>, squares: &[f64]) -> Array2<f64> {
    for (mut responses, square) in responses.rows_mut().into_iter().zip(squares) {
        responses.mapv_inplace(|response| square - 2.0 * response);
    }
    responses
}

/// Also gives each centre's squared length.
fn training_offsets(centres: &Dictionary, kernel: ArrayView2<f64>) -> (Array2<f64>, Vec<f64>) {
    let responses = centres.responses(kernel);
    let square = |(at, centre): (usize, &Sparse)| dot(centre, row(responses.view(), at));
    let squares: Vec<f64> = centres.atoms.iter().enumerate().map(square).collect();
    (offsets(responses, &squares), squares)
}

fn nearest_centres(offsets: &Array2<f64>, count: usize) -> Vec<Sparse> {
    offsets.columns().into_iter().map(|offsets| smallest(offsets, count)).collect()
}

/// Gaussians of the distances, scaled to unit length.
fn similarities(mut near: Vec<Sparse>, spread: f64) -> Vec<Sparse> {
    for centres in &mut near {
        let least = centres[0].1;
        centres.iter_mut().for_each(|(_, value)| *value = ((least - *value) / spread).exp());
        let length = centres.iter().map(|(_, value)| value * value).sum::<f64>().sqrt();
        centres.iter_mut().for_each(|(_, value)| *value /= length);
    }
    near
}

/// One step of Lloyd's algorithm.
fn means_of_nearest(centres: &Dictionary, kernel: ArrayView2<f64>) -> Dictionary {
    let mut members = vec![Vec::new(); centres.atoms.len()];
    for (sample, near) in
        nearest_centres(&training_offsets(centres, kernel).0, 1).iter().enumerate()
    {
        members[near[0].0].push(sample);
    }
    let mean = |members: &Vec<usize>| {
        members.iter().map(|&sample| (sample, (members.len() as f64).recip())).collect()
    };
    Dictionary { atoms: members.iter().filter(|members| !members.is_empty()).map(mean).collect() }
}

/// Greedy k-means++: of a few samples drawn by their distance, the one that helps most is taken.
fn top_up(centres: &mut Dictionary, kernel: ArrayView2<f64>, count: usize, random: &mut Generator) {
    if centres.atoms.len() >= count {
        return;
    }
    let (own, samples) = (kernel.diag().to_vec(), (0..kernel.nrows()).collect::<Vec<_>>());
    let beyond_all = 4.0 * own.iter().copied().fold(0.0, f64::max);
    let known = training_offsets(centres, kernel).0;
    let gap =
        |sample: usize| known.column(sample).fold(beyond_all, |gap, o| gap.min(own[sample] + o));
    let mut gaps: Vec<f64> = samples.iter().copied().map(gap).collect();
    let with = |gaps: &[f64], centre: usize| -> Vec<f64> {
        let distances =
            kernel.row(centre).into_iter().zip(&own).map(|(k, o)| own[centre] + o - 2.0 * k);
        distances.zip(gaps).map(|(distance, gap)| distance.min(*gap)).collect()
    };
    while centres.atoms.len() < count {
        let weight =
            |&sample: &usize| if gaps[sample] > COVERED_BELOW { gaps[sample] } else { 0.0 };
        let Ok(draws) = samples.choose_weighted_iter(random, weight) else { return };
        let draws = draws.take(2 + (count as f64).ln() as usize);
        let totals = draws.map(|&sample| (sample, -with(&gaps, sample).iter().sum::<f64>()));
        let Some((best, _)) = argmax(totals) else { return };
        gaps = with(&gaps, best);
        centres.atoms.push(vec![(best, 1.0)]);
    }
}
