//! Affinity propagation (Frey and Dueck 2007) with the kernel as the similarity. A sample takes
//! the label of its most similar exemplar.

use std::array::from_fn;

use ndarray::{Array2, ArrayView2};
use nnksc_coding::{Params, Sparse, argmax, row, row_mut};
use nnksc_core::Seed;
use rand::RngExt;

use super::method::{Method, Run};
use super::settings::Settings;
use super::task::{BaselineTask, Model, labels};
use crate::assess::Assessment;
use crate::training_data::TrainingSet;

/// The default limit, as in scikit-learn.
const MAX_ITERATIONS: usize = 200;
/// The exemplars have settled when they were the same for this many iterations.
const STEADY_FOR: usize = 15;
/// Breaks the ties that would keep two equal samples taking turns as the exemplar.
const JITTER: f64 = 1e-13;
/// The search for a row's largest values keeps this many running maxima, to fill a vector.
const LANES: usize = 8;

pub(super) const METHOD: Method = Method {
    relevant,
    code_column: |position, _| format!("exemplar_{}", position + 1),
    run: Run::OnKernels(assess),
};

fn relevant(_: &Params, settings: Settings) -> (Params, Settings) {
    let Settings { damping, max_iterations, .. } = settings;
    (Params::default(), Settings { damping, max_iterations, ..Settings::default() })
}

fn assess(task: &BaselineTask) -> Assessment {
    let (exemplars, tune) = task.fit_once(|set, seed| Exemplars::fit(set, task.settings, seed));
    let mut assessment = task.assess(&exemplars, tune);
    task.add_sparsity(&exemplars, &mut assessment);
    assessment.scores.iterations = Some(exemplars.iterations);
    assessment
}

struct Exemplars {
    samples: Vec<usize>,
    classes: Vec<usize>,
    iterations: usize,
    settled: bool,
}

impl Exemplars {
    fn fit(set: &TrainingSet, settings: Settings, seed: Seed) -> Self {
        let mut messages = Messages::new(set.kernel.view(), settings.damping, seed);
        let mut samples = Vec::new();
        let mut steady = 0;
        let mut iterations = 0;
        let mut settled = false;
        while !settled && iterations < settings.max_iterations.unwrap_or(MAX_ITERATIONS) {
            nnksc_core::vectorized(
                #[inline(always)]
                || messages.exchange(),
            );
            let found = messages.exemplars();
            steady = if found == samples { steady + 1 } else { 1 };
            samples = found;
            iterations += 1;
            settled = steady >= STEADY_FOR && iterations > STEADY_FOR && !samples.is_empty();
        }
        let samples = medoids(messages.similarities.view(), &samples);
        let classes = samples.iter().map(|&sample| labels(set).classes()[sample]).collect();
        Self { samples, classes, iterations, settled }
    }
}

impl Model for Exemplars {
    fn apply(&self, kernel: ArrayView2<f64>) -> (Vec<Sparse>, Vec<Option<usize>>) {
        let nearest = (0..kernel.ncols()).map(|sample| {
            argmax(self.samples.iter().map(|&exemplar| kernel[[exemplar, sample]]).enumerate())
        });
        let describe = |best: Option<(usize, f64)>| {
            (Vec::from_iter(best), best.map(|(exemplar, _)| self.classes[exemplar]))
        };
        nearest.map(describe).unzip()
    }

    fn width(&self) -> usize {
        self.samples.len()
    }

    fn converged(&self) -> bool {
        self.settled
    }
}

struct Messages {
    /// The diagonal holds every sample's preference, which is the median similarity.
    similarities: Array2<f64>,
    responsibilities: Array2<f64>,
    /// They are one update behind, which [`Self::exchange`] makes as it passes each row.
    availabilities: Array2<f64>,
    /// For each column, its responsibility on the diagonal plus its other positive ones.
    support: Vec<f64>,
    damping: f64,
}

impl Messages {
    fn new(kernel: ArrayView2<f64>, damping: f64, seed: Seed) -> Self {
        let mut similarities = kernel.to_owned();
        let preference = median(similarities.as_slice_mut().expect("kernels are row-major"));
        similarities.assign(&kernel);
        similarities.diag_mut().fill(preference);
        let size = kernel.nrows();
        let mut generator = seed.generator();
        let jitter: Vec<f64> = (0..2 * size).map(|_| generator.random_range(0.0..JITTER)).collect();
        for (start, mut row) in similarities.rows_mut().into_iter().enumerate() {
            row += &ndarray::aview1(&jitter[size - start..][..size]);
        }
        let zeros = || Array2::zeros(kernel.dim());
        let support = vec![0.0; size];
        Self { similarities, responsibilities: zeros(), availabilities: zeros(), support, damping }
    }

    /// One pass over memory: each row's availabilities are updated, and then its responsibilities.
    #[inline(always)]
    fn exchange(&mut self) {
        let size = self.support.len();
        let damping = self.damping;
        let damped = |old: f64, new: f64| damping * old + (1.0 - damping) * new;
        let mut support = vec![0.0; size];
        let mut offers = vec![0.0; size];
        for sample in 0..size {
            let similar = row(self.similarities.view(), sample);
            let responsible = row_mut(&mut self.responsibilities, sample);
            let available = row_mut(&mut self.availabilities, sample);
            let old_support = &self.support[..size];
            // Slices of one known length spare the loops their bounds checks.
            let similar = &similar[..size];
            let responsible = &mut responsible[..size];
            let available = &mut available[..size];

            let self_availability =
                damped(available[sample], old_support[sample] - responsible[sample]);
            for other in 0..size {
                let rest = old_support[other] - positive(responsible[other]);
                available[other] = damped(available[other], -positive(-rest));
                offers[other] = available[other] + similar[other];
            }
            available[sample] = self_availability;
            offers[sample] = self_availability + similar[sample];

            let TopTwo { position: best, first, second } = two_largest(&offers);
            let of_best = damped(responsible[best], similar[best] - second);
            let support_of_best = support[best];
            let support_of_sample = support[sample];
            for other in 0..size {
                responsible[other] = damped(responsible[other], similar[other] - first);
                support[other] += positive(responsible[other]);
            }
            responsible[best] = of_best;
            support[best] = support_of_best + positive(of_best);
            support[sample] = support_of_sample + responsible[sample];
        }
        self.support = support;
    }

    fn exemplars(&self) -> Vec<usize> {
        let is_exemplar = |&sample: &usize| {
            let responsibility = self.responsibilities[[sample, sample]];
            let kept = self.damping * self.availabilities[[sample, sample]];
            kept + (1.0 - self.damping) * (self.support[sample] - responsibility) + responsibility
                > 0.0
        };
        (0..self.support.len()).filter(is_exemplar).collect()
    }
}

/// Unlike `f64::max`, this is one instruction.
#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn positive(value: f64) -> f64 {
    larger(value, 0.0)
}

/// The largest of some values with its position, and the next largest.
struct TopTwo {
    position: usize,
    first: f64,
    second: f64,
}

#[inline(always)]
fn two_largest(values: &[f64]) -> TopTwo {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut firsts = [f64::NEG_INFINITY; LANES];
    let mut seconds = [f64::NEG_INFINITY; LANES];
    let last = from_fn(|lane| rest.get(lane).copied().unwrap_or(f64::NEG_INFINITY));
    for chunk in chunks.iter().chain([&last]) {
        for lane in 0..LANES {
            let (value, first) = (chunk[lane], firsts[lane]);
            seconds[lane] = larger(seconds[lane], if value < first { value } else { first });
            firsts[lane] = larger(value, first);
        }
    }
    let (lane, first) = argmax(firsts.into_iter().enumerate()).expect("there are lanes");
    firsts[lane] = seconds[lane];
    let position = (lane..values.len()).step_by(LANES).find(|&index| values[index] == first);
    let second = firsts.into_iter().fold(f64::NEG_INFINITY, larger);
    TopTwo { position: position.unwrap_or(0), first, second }
}

fn median(values: &mut [f64]) -> f64 {
    let count = values.len();
    let (below, &mut middle, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    let lower = below.iter().copied().fold(f64::NEG_INFINITY, larger);
    if count.is_multiple_of(2) { (lower + middle) / 2.0 } else { middle }
}

/// Each exemplar gives way to the member of its cluster that is most similar to the others.
fn medoids(similarities: ArrayView2<f64>, exemplars: &[usize]) -> Vec<usize> {
    let mut clusters = vec![Vec::new(); exemplars.len()];
    for (sample, row) in similarities.rows().into_iter().enumerate() {
        let similarity =
            |&exemplar: &usize| if exemplar == sample { f64::MAX } else { row[exemplar] };
        if let Some((cluster, _)) = argmax(exemplars.iter().map(similarity).enumerate()) {
            clusters[cluster].push(sample);
        }
    }
    let medoid = |members: &Vec<usize>| {
        let total = |to: usize| members.iter().map(|&from| similarities[[from, to]]).sum();
        argmax(members.iter().map(|&member| (member, total(member)))).map(|(member, _)| member)
    };
    let mut medoids: Vec<_> = clusters.iter().filter_map(medoid).collect();
    medoids.sort_unstable();
    medoids
}
