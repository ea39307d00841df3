//! The roles that one split gives the samples.

use nnksc_core::Seed;
use nnksc_eval::{CrossValidation, Split};

use crate::dataset::Dataset;
use crate::seeds::Stream;

/// One repeat of the experiment, or one fold of it.
pub struct Fold {
    /// With landmarks, its train rows are the landmarks alone.
    pub split: Split,
    /// The rows that the final dictionary is made of: with a fixed split or folds, train and tune.
    pub fitted: Vec<usize>,
    /// The train rows that are not landmarks.
    pub extra_train: Vec<usize>,
    /// With landmarks, the tune rows that the final fit takes in.
    pub extra_tune: Vec<usize>,
    pub seed: Seed,
}

/// One of a fold's two dictionaries. Often they are the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// It is made of the train rows, and judged on the tune rows.
    Tuning,
    Final,
}

impl Fold {
    /// If it `refits`, the final dictionary also learns from the tune rows.
    pub fn new(split: Split, refits: bool, seed: Seed) -> Self {
        let mut fitted = split.train.clone();
        if refits {
            fitted.extend(&split.tune);
            fitted.sort_unstable();
        }
        Self { split, fitted, extra_train: Vec::new(), extra_tune: Vec::new(), seed }
    }

    /// Learns from every sample, as if they were the training side of a fixed split.
    pub fn of_all(dataset: &Dataset, user_seed: u64) -> Self {
        let samples = Vec::from_iter(0..dataset.contents.len());
        let seed = Stream::Splitting.seed(user_seed, 0);
        let split = dataset.with_pool(&samples, |pool| Split::fixed(pool, samples.len(), seed));
        Self::new(split, true, Stream::Training.seed(user_seed, 0))
    }

    /// All the rows that the final dictionary is fitted to.
    pub fn learned(&self) -> impl Iterator<Item = usize> {
        self.fitted.iter().chain(&self.extra_train).chain(&self.extra_tune).copied()
    }

    /// The rows that training looks at, in ascending order.
    pub fn seen(&self) -> Vec<usize> {
        let mut rows: Vec<_> = self.learned().chain(self.split.tune.iter().copied()).collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    /// The rows that a fit's atoms are made of.
    pub fn rows(&self, fit: Fit) -> &[usize] {
        if fit == Fit::Tuning { &self.split.train } else { &self.fitted }
    }

    /// The rows that the final dictionary learns from beside the landmarks.
    pub fn extra_rows(&self) -> Vec<usize> {
        [&self.extra_train[..], &self.extra_tune].concat()
    }

    /// Where no class is large enough to spare a row, training is judged on its own rows.
    pub fn tune(&self) -> &[usize] {
        if self.split.tune.is_empty() { &self.split.train } else { &self.split.tune }
    }

    /// The rows of its two Gram matrices. They differ only where the final fit takes in the tune rows.
    pub fn gram_rows(&self) -> [&[usize]; 2] {
        [&self.split.train, &self.fitted]
    }

    /// Folds inside the fitted rows. There are none without labels.
    pub(crate) fn cross_validation(&self, dataset: &Dataset) -> Option<CrossValidation> {
        dataset.with_pool(&self.fitted, |pool| CrossValidation::new(pool, self.seed))
    }
}
