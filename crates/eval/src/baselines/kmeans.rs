//! Kernel k-means. A sample's similarities to its T nearest centres go into a linear SVM.

use ndarray::{Array2, ArrayView2};
use nnksc_coding::{Dictionary, Params, Sparse, argmax, dot, row};
use nnksc_core::{Generator, Seed};
use rand::seq::IndexedRandom;

use super::knn::smallest;
use super::method::{Method, Run};
use super::settings::Settings;
use super::svm::Svm;
use super::task::{BaselineTask, Model, labels, size_params};
use crate::assess::Assessment;
use crate::metrics::dictionary_sparseness;
use crate::select::reindexed;
use crate::training_data::TrainingSet;

/// The default limit, as in scikit-learn.
const MAX_ITERATIONS: usize = 300;
/// A sample within this squared distance of a centre is never drawn as another centre.
const COVERED_BELOW: f64 = 1e-12;

pub(super) const METHOD: Method = Method {
    relevant,
    code_column: |position, _| format!("cluster_{}", position + 1),
    run: Run::OnKernels(assess),
};

fn relevant(params: &Params, settings: Settings) -> (Params, Settings) {
    let Params { sparsity, restarts, .. } = *params;
    let Settings { svm_c, max_iterations, .. } = settings;
    (
        Params { sparsity, restarts, ..size_params(params) },
        Settings { svm_c, max_iterations, ..Settings::default() },
    )
}

fn assess(task: &BaselineTask) -> Assessment {
    let fit = |set: &TrainingSet, start, seed| {
        Clusters::fit(set, start, task.size(set), task.params.sparsity, task.settings, seed)
    };
    let (mut clusters, tune) =
        task.fit_best(task.params.restarts, |set, seed| fit(set, Dictionary::default(), seed));
    if let Some(refit) = &task.data.refit {
        clusters = fit(&refit.set, reindexed(clusters.centres, &refit.positions), task.seed);
    }
    let mut assessment = task.assess(&clusters, tune);
    task.add_sparsity(&clusters, &mut assessment);
    let trained = labels(task.data.fitted());
    assessment.scores.ds = Some(dictionary_sparseness(&clusters.centres, trained));
    assessment.scores.iterations = Some(clusters.iterations);
    assessment
}

struct Clusters {
    /// Each centre is the mean of its samples.
    centres: Dictionary,
    iterations: usize,
    settled: bool,
    /// The squared length of each centre.
    squares: Vec<f64>,
    /// How many of its nearest centres describe a sample.
    sparsity: usize,
    /// The Gaussian's width: the mean squared distance of the training samples to their nearest centres.
    spread: f64,
    svm: Svm,
}

impl Clusters {
    /// `start` is topped up to `count` centres, and may be empty.
    fn fit(
        set: &TrainingSet,
        start: Dictionary,
        count: usize,
        sparsity: usize,
        settings: Settings,
        seed: Seed,
    ) -> Self {
        let kernel = set.kernel.view();
        let mut generator = seed.generator();
        let mut centres = start;
        let mut iterations = 0;
        let mut settled = false;
        while !settled && iterations < settings.max_iterations.unwrap_or(MAX_ITERATIONS) {
            // A cluster that has emptied is seeded afresh.
            top_up(&mut centres, kernel, count, &mut generator);
            let means = means_of_nearest(&centres, kernel);
            settled = means == centres;
            centres = means;
            iterations += 1;
        }
        let (offsets, squares) = training_offsets(&centres, kernel);
        let nearest = nearest_centres(&offsets, sparsity);
        let distances = nearest.iter().zip(kernel.diag()).flat_map(|(centres, self_similarity)| {
            centres.iter().map(move |(_, offset)| self_similarity + offset)
        });
        let pairs = nearest.len() * nearest[0].len();
        let spread = (distances.sum::<f64>() / pairs as f64).max(COVERED_BELOW);
        let features = similarities(nearest, spread);
        let svm = Svm::fit(&features, centres.atoms.len(), labels(set), settings, seed);
        Self { centres, iterations, settled, squares, sparsity, spread, svm }
    }
}

impl Model for Clusters {
    fn apply(&self, kernel: ArrayView2<f64>) -> (Vec<Sparse>, Vec<Option<usize>>) {
        let offsets = offsets(self.centres.responses(kernel), &self.squares);
        let features = similarities(nearest_centres(&offsets, self.sparsity), self.spread);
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

/// Centres × samples: the squared distances, less each sample's kernel value with itself.
fn offsets(mut responses: Array2<f64>, squares: &[f64]) -> Array2<f64> {
    for (mut responses, square) in responses.rows_mut().into_iter().zip(squares) {
        responses.mapv_inplace(|response| square - 2.0 * response);
    }
    responses
}

/// The [`offsets`] of the training samples, and each centre's squared length.
fn training_offsets(centres: &Dictionary, kernel: ArrayView2<f64>) -> (Array2<f64>, Vec<f64>) {
    let responses = centres.responses(kernel);
    let square = |(index, centre): (usize, &Sparse)| dot(centre, row(responses.view(), index));
    let squares: Vec<f64> = centres.atoms.iter().enumerate().map(square).collect();
    (offsets(responses, &squares), squares)
}

fn nearest_centres(offsets: &Array2<f64>, count: usize) -> Vec<Sparse> {
    offsets.columns().into_iter().map(|offsets| smallest(offsets, count)).collect()
}

/// Gaussians of the distances, scaled to unit length.
fn similarities(mut nearest: Vec<Sparse>, spread: f64) -> Vec<Sparse> {
    for centres in &mut nearest {
        let (_, least) = centres[0];
        centres.iter_mut().for_each(|(_, value)| *value = ((least - *value) / spread).exp());
        let length = centres.iter().map(|(_, value)| value * value).sum::<f64>().sqrt();
        centres.iter_mut().for_each(|(_, value)| *value /= length);
    }
    nearest
}

/// One step of Lloyd's algorithm.
fn means_of_nearest(centres: &Dictionary, kernel: ArrayView2<f64>) -> Dictionary {
    let mut members = vec![Vec::new(); centres.atoms.len()];
    let (offsets, _) = training_offsets(centres, kernel);
    for (sample, nearest) in nearest_centres(&offsets, 1).iter().enumerate() {
        let (centre, _) = nearest[0];
        members[centre].push(sample);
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
    let diagonal = kernel.diag().to_vec();
    let samples: Vec<_> = (0..kernel.nrows()).collect();
    // No squared distance can exceed this, so it stands in while there is no centre.
    let upper_bound = 4.0 * diagonal.iter().copied().fold(0.0, f64::max);
    let (offsets, _) = training_offsets(centres, kernel);
    // A sample's gap is its squared distance to the nearest centre.
    let gap = |sample: usize| {
        offsets.column(sample).fold(upper_bound, |gap, offset| gap.min(diagonal[sample] + offset))
    };
    let mut gaps: Vec<f64> = samples.iter().copied().map(gap).collect();
    let gaps_with = |gaps: &[f64], centre: usize| -> Vec<f64> {
        let products = kernel.row(centre).into_iter().zip(&diagonal);
        let distances = products.map(|(product, square)| diagonal[centre] + square - 2.0 * product);
        distances.zip(gaps).map(|(distance, gap)| distance.min(*gap)).collect()
    };
    // As many as scikit-learn tries.
    let candidates = 2 + (count as f64).ln() as usize;
    while centres.atoms.len() < count {
        let weight =
            |&sample: &usize| if gaps[sample] > COVERED_BELOW { gaps[sample] } else { 0.0 };
        let Ok(draws) = samples.choose_weighted_iter(random, weight) else { return };
        let merit = |&sample: &usize| (sample, -gaps_with(&gaps, sample).iter().sum::<f64>());
        let Some((best, _)) = argmax(draws.take(candidates).map(merit)) else { return };
        gaps = gaps_with(&gaps, best);
        centres.atoms.push(vec![(best, 1.0)]);
    }
}
