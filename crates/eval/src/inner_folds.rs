//! Folds inside the training rows, and the quick dictionaries that are learned on them.

use ndarray::Array2;
use nnksc_coding::{Code, Dictionary, LabelRule, NewSamples, Params, Schedule, clustered, learn};
use nnksc_core::{Labels, Seed};

use crate::predict::predict;
use crate::split::{Pool, Split};
use crate::training_data::TrainingSet;

/// Many dictionaries are learned here only to be measured, so each gets few iterations.
const ITERATIONS: usize = 2;

/// The rows of a kernel that one fold learns from, and those that it codes.
pub(crate) struct InnerFold {
    pub train: Vec<usize>,
    pub held_out: Vec<usize>,
}

/// At most `max_folds` folds, and the groups if they were kept whole. Groups are kept whole only
/// if every class can spare one.
pub(crate) fn inner_folds(
    pool: Pool<'_>,
    max_folds: usize,
    seed: Seed,
) -> (Vec<InnerFold>, Option<&Labels>) {
    let classes = Labels::members_or_all(pool.labels, pool.originals.len());
    let every_class_spans_two = |groups: &&Labels| {
        let group_of = groups.classes();
        let spans_two = |members: &Vec<usize>| {
            members.iter().any(|&sample| group_of[sample] != group_of[members[0]])
        };
        classes.iter().all(spans_two)
    };
    let pool = Pool { groups: pool.groups.filter(every_class_spans_two), ..pool };
    let count = pool.unit_count().min(max_folds);
    let splits = if count > 1 { Split::folds(pool, count, seed) } else { Vec::new() };
    let fold =
        |Split { train, tune, test }| InnerFold { train: [train, tune].concat(), held_out: test };
    (splits.into_iter().map(fold).collect(), pool.groups)
}

/// A quickly learned dictionary, with the codes of samples that it has not seen.
pub struct QuickFit {
    pub codes: Vec<Code>,
    /// The labels of the rows that the dictionary was learned on.
    pub labels: Option<Labels>,
    dictionary: Dictionary,
}

impl QuickFit {
    /// Learns on the fold's train rows of `kernel`, and codes its held-out rows.
    pub(crate) fn of_fold(
        kernel: &Array2<f64>,
        labels: Option<&Labels>,
        fold: &InnerFold,
        params: &Params,
        seed: Seed,
    ) -> Self {
        let samples = NewSamples::new(submatrix(kernel, &fold.held_out, &fold.train).view());
        Self::new(kernel, labels, &fold.train, &samples, params, seed)
    }

    /// Learns on the `train` rows of `kernel`, and codes `samples`.
    pub fn new(
        kernel: &Array2<f64>,
        labels: Option<&Labels>,
        train: &[usize],
        samples: &NewSamples,
        params: &Params,
        seed: Seed,
    ) -> Self {
        let set = TrainingSet {
            kernel: submatrix(kernel, train, train),
            labels: labels.map(|labels| labels.select(train)),
        };
        let learning = set.learning(params);
        let problem = set.problem(&learning);
        let start =
            if params.starts_clustered { clustered(&problem) } else { Dictionary::default() };
        let dictionary = learn(&problem, &start, Schedule::Iterations(ITERATIONS), seed).dictionary;
        let codes = problem.coder(&dictionary).code_new(samples);
        Self { codes, labels: set.labels.clone(), dictionary }
    }

    /// Each code's class among [`Self::labels`].
    pub fn predict(&self, rule: LabelRule) -> Vec<Option<usize>> {
        predict(&self.codes, &self.dictionary, self.labels.as_ref(), rule)
    }
}

fn submatrix(kernel: &Array2<f64>, rows: &[usize], columns: &[usize]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), columns.len()), |(a, b)| kernel[[rows[a], columns[b]]])
}
