//! Chooses settings by cross-validation inside the training rows.

use ndarray::{Array2, Axis};
use nnksc_coding::{Code, Dictionary, NewSamples, Params, Schedule, clustered, learn};
use nnksc_core::{Labels, Seed};
use rayon::prelude::*;

use crate::assess::predict;
use crate::split::{Pool, Split};
use crate::training_data::TrainingSet;

const FOLDS: usize = 4;
const ITERATIONS: usize = 2;
/// Choices are made on at most so many rows, which bounds their time.
const MAX_ROWS: usize = 600;
/// A rival must win by this many standard errors of the difference. With less, chance would
/// decide among settings that are all about as good.
const CLEARLY: f64 = 2.0;

/// Beside the default of each.
const ATOM_SHARES: [f64; 2] = [0.25, 0.1];
const SPARSITIES: [usize; 2] = [4, 2];
const LABEL_WEIGHTS: [f64; 2] = [0.3, 3.0];

/// The settings that the user has left to be chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tunable {
    pub size: bool,
    pub sparsity: bool,
    pub label_weight: bool,
}

pub struct CrossValidation {
    /// Among the pool's rows.
    pub rows: Vec<usize>,
    pub labels: Labels,
    /// Of each of `rows`. Samples of one unit are never on two sides.
    pub units: Vec<usize>,
    /// The training and the held-out positions among `rows`.
    folds: Vec<[Vec<usize>; 2]>,
    seed: Seed,
}

impl CrossValidation {
    /// `None` without labels.
    pub fn new(pool: Pool, seed: Seed) -> Option<Self> {
        let members = pool.labels?.members();
        let most = fair_share(&members, MAX_ROWS, FOLDS);
        let evenly = |all: &Vec<usize>| {
            (0..most.min(all.len()))
                .map(|at| all[at * all.len() / most.min(all.len())])
                .collect::<Vec<_>>()
        };
        let mut rows: Vec<_> = members.iter().flat_map(evenly).collect();
        rows.sort_unstable();

        let (labels, originals) =
            (pool.labels?.select(&rows), firsts(rows.iter().map(|&row| pool.originals[row])));
        let groups = pool.groups.map(|groups| groups.select(&rows));
        let pool = Pool { originals: &originals, labels: Some(&labels), groups: groups.as_ref() };
        let (folds, groups) = inner_folds(pool, FOLDS, seed);
        let units = groups.map_or(&originals[..], Labels::classes).to_vec();
        Some(Self { rows, labels, units, folds, seed })
    }

    /// The position of the best rival. The first stands unless another clearly beats it. Each has a
    /// kernel over [`Self::rows`].
    pub fn best(&self, rivals: &[(&Array2<f64>, Params)]) -> usize {
        let hits: Vec<_> = rivals
            .par_iter()
            .with_max_len(1)
            .map(|(kernel, params)| self.hits(kernel, params))
            .collect();
        let leads = hits.iter().map(|own| {
            let gains = || own.iter().zip(&hits[0]).map(|(own, first)| own - first);
            let (lead, error) =
                (gains().sum::<f64>(), gains().map(|gain| gain * gain).sum::<f64>().sqrt());
            if lead > CLEARLY * error { lead } else { 0.0 }
        });
        leads.enumerate().fold((0, 0.0), |best, own| if own.1 > best.1 { own } else { best }).0
    }

    /// The default, or the one change to an open setting that clearly beats it. `set` has all the pool's rows.
    pub fn choose(&self, set: &TrainingSet, params: Params, open: Tunable) -> Params {
        let kernel = set.kernel.select(Axis(0), &self.rows).select(Axis(1), &self.rows);
        let mut rivals = vec![params];
        rivals.extend(
            ATOM_SHARES
                .iter()
                .filter(|_| open.size)
                .map(|&share| Params { atom_share: Some(share), ..params }),
        );
        rivals.extend(
            SPARSITIES
                .iter()
                .filter(|_| open.sparsity)
                .map(|&sparsity| Params { sparsity, ..params }),
        );
        rivals.extend(
            LABEL_WEIGHTS
                .iter()
                .filter(|_| open.label_weight)
                .map(|&beta| Params { beta, ..params }),
        );
        rivals[self.best(&rivals.iter().map(|&own| (&kernel, own)).collect::<Vec<_>>())]
    }

    /// For each held-out sample 0 if it is wrong, or else one over its class's size.
    fn hits(&self, kernel: &Array2<f64>, params: &Params) -> Vec<f64> {
        let sizes: Vec<_> = self.labels.members().iter().map(Vec::len).collect();
        let of_fold = |[train, held]: &[Vec<usize>; 2]| {
            let (codes, dictionary, labels) =
                code_held_out(kernel, Some(&self.labels), [train, held], params, self.seed);
            let labels = labels.as_ref();
            let hits = predict(&codes, &dictionary, labels, params.label_rule)
                .into_iter()
                .zip(held)
                .map(|(class, &own)| {
                    let is_right = class.zip(labels).is_some_and(|(class, labels)| {
                        labels.names()[class] == self.labels.name_of(own)
                    });
                    f64::from(is_right) / sizes[self.labels.classes()[own]] as f64
                });
            hits.collect::<Vec<_>>()
        };
        self.folds.par_iter().with_max_len(1).flat_map_iter(of_fold).collect()
    }
}

/// The training and the held-out rows of each fold, and the groups if they were kept whole. They
/// are only if every class can spare one.
pub(crate) fn inner_folds(
    pool: Pool<'_>,
    most: usize,
    seed: Seed,
) -> (Vec<[Vec<usize>; 2]>, Option<&Labels>) {
    let classes = Labels::members_or_all(pool.labels, pool.originals.len());
    let is_spread = |groups: &&Labels| {
        classes
            .iter()
            .all(|all| all.iter().any(|&own| groups.classes()[own] != groups.classes()[all[0]]))
    };
    let pool = Pool { groups: pool.groups.filter(is_spread), ..pool };
    let count = pool.unit_count().min(most);
    let splits = if count > 1 { Split::folds(pool, count, seed) } else { Vec::new() };
    let folds =
        splits.into_iter().map(|Split { train, tune, test }| [[train, tune].concat(), test]);
    (folds.collect(), pool.groups)
}

/// Learns a dictionary on some of a kernel's rows, whose labels it also gives, and codes others.
pub(crate) fn code_held_out(
    kernel: &Array2<f64>,
    labels: Option<&Labels>,
    [train, held]: [&[usize]; 2],
    params: &Params,
    seed: Seed,
) -> (Vec<Code>, Dictionary, Option<Labels>) {
    learn_quickly(
        kernel,
        labels,
        train,
        &NewSamples::new(part(kernel, held, train).view()),
        params,
        seed,
    )
}

fn part(kernel: &Array2<f64>, rows: &[usize], columns: &[usize]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), columns.len()), |(a, b)| kernel[[rows[a], columns[b]]])
}

/// As [`code_held_out`], for samples that are not in the kernel.
pub(crate) fn learn_quickly(
    kernel: &Array2<f64>,
    labels: Option<&Labels>,
    train: &[usize],
    samples: &NewSamples,
    params: &Params,
    seed: Seed,
) -> (Vec<Code>, Dictionary, Option<Labels>) {
    let set = TrainingSet {
        kernel: part(kernel, train, train),
        labels: labels.map(|own| own.select(train)),
    };
    let learning = set.learning(params);
    let problem = set.problem(&learning);
    let start = if params.starts_clustered { clustered(&problem) } else { Dictionary::default() };
    let dictionary = learn(&problem, &start, Schedule::Iterations(ITERATIONS), seed).dictionary;
    let codes = problem.coder(&dictionary).code_new(samples);
    (codes, dictionary, set.labels.clone())
}

/// The most that each class may give, so that all give no more than `total`. It is never below `least`.
pub fn fair_share(classes: &[Vec<usize>], total: usize, least: usize) -> usize {
    let fits =
        |&most: &usize| classes.iter().map(|own| own.len().min(most)).sum::<usize>() <= total;
    (least..=total).rev().find(fits).unwrap_or(least)
}

/// For each value, the position at which it first stands.
pub fn firsts(values: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut first = std::collections::HashMap::new();
    values.enumerate().map(|(at, value)| *first.entry(value).or_insert(at)).collect()
}
