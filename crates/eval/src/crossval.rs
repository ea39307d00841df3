//! Chooses settings by cross-validation inside the training rows.

use std::collections::HashMap;

use ndarray::{Array2, Axis};
use nnksc_coding::{Params, argmax};
use nnksc_core::{Labels, Seed};
use rayon::prelude::*;

use crate::inner_folds::{InnerFold, QuickFit, inner_folds};
use crate::split::Pool;
use crate::training_data::TrainingSet;

/// Every candidate is trained once for each fold, so there are few.
const FOLDS: usize = 4;
/// A candidate must win by this many standard errors of the difference. With less, chance would
/// decide among settings that are all about as good.
const MIN_STANDARD_ERRORS: f64 = 2.0;

/// The dictionary sizes that are tried beside the default, as shares of the training samples.
const ATOM_SHARES: [f64; 2] = [0.25, 0.1];
/// The values of T that are tried beside the default.
const SPARSITIES: [usize; 2] = [4, 2];
/// The values of β that are tried beside the default.
const LABEL_WEIGHTS: [f64; 2] = [0.3, 3.0];

/// The settings that the user has left to be chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tunable {
    pub size: bool,
    pub sparsity: bool,
    pub label_weight: bool,
}

/// Folds over some of a pool's rows, on which candidates are compared.
pub struct CrossValidation {
    /// The rows of the pool that take part.
    pub rows: Vec<usize>,
    /// The label of each of `rows`.
    pub labels: Labels,
    /// The unit of each of `rows`. Samples of one unit are never on two sides.
    pub units: Vec<usize>,
    /// The folds hold positions among `rows`.
    folds: Vec<InnerFold>,
    seed: Seed,
}

impl CrossValidation {
    /// Choices are made on at most so many rows, which bounds their time.
    pub const MAX_ROWS: usize = 600;

    /// `None` without labels.
    pub fn new(pool: Pool, seed: Seed) -> Option<Self> {
        let classes = pool.labels?.members();
        let class_limit = fair_share(&classes, Self::MAX_ROWS, FOLDS);
        let mut rows = Vec::new();
        for members in &classes {
            let count = class_limit.min(members.len());
            rows.extend((0..count).map(|step| members[step * members.len() / count]));
        }
        rows.sort_unstable();

        let labels = pool.labels?.select(&rows);
        let originals = firsts(rows.iter().map(|&row| pool.originals[row]));
        let groups = pool.groups.map(|groups| groups.select(&rows));
        let pool = Pool { originals: &originals, labels: Some(&labels), groups: groups.as_ref() };
        let (folds, groups) = inner_folds(pool, FOLDS, seed);
        let units = groups.map_or(&originals[..], Labels::classes).to_vec();
        Some(Self { rows, labels, units, folds, seed })
    }

    /// The position of the best candidate. The first stands unless another clearly beats it. Each
    /// has a kernel over [`Self::rows`].
    pub fn best(&self, candidates: &[(&Array2<f64>, Params)]) -> usize {
        let hits: Vec<_> = candidates
            .par_iter()
            .with_max_len(1)
            .map(|(kernel, params)| self.hits(kernel, params))
            .collect();
        let leads = hits.iter().map(|candidate| clear_lead(candidate, &hits[0]));
        argmax(leads.enumerate()).map_or(0, |(position, _)| position)
    }

    /// Gives `params`, or the one change to a tunable setting that clearly beats them. `set` has
    /// all the pool's rows.
    pub fn choose(&self, set: &TrainingSet, params: Params, tunable: Tunable) -> Params {
        let kernel = set.kernel.select(Axis(0), &self.rows).select(Axis(1), &self.rows);
        let mut candidates = vec![params];
        if tunable.size {
            candidates
                .extend(ATOM_SHARES.map(|share| Params { atom_share: Some(share), ..params }));
        }
        if tunable.sparsity {
            candidates.extend(SPARSITIES.map(|sparsity| Params { sparsity, ..params }));
        }
        if tunable.label_weight {
            candidates.extend(LABEL_WEIGHTS.map(|beta| Params { beta, ..params }));
        }
        let with_kernels: Vec<_> = candidates.iter().map(|&params| (&kernel, params)).collect();
        candidates[self.best(&with_kernels)]
    }

    /// For each held-out sample, 0 if it is classified wrongly, or else one over its class's size.
    fn hits(&self, kernel: &Array2<f64>, params: &Params) -> Vec<f64> {
        let sizes: Vec<_> = self.labels.members().iter().map(Vec::len).collect();
        let of_fold = |fold: &InnerFold| {
            let fit = QuickFit::of_fold(kernel, Some(&self.labels), fold, params, self.seed);
            let hit = |(class, &sample): (Option<usize>, &usize)| {
                let is_right = class.zip(fit.labels.as_ref()).is_some_and(|(class, trained)| {
                    trained.names()[class] == self.labels.name_of(sample)
                });
                f64::from(is_right) / sizes[self.labels.classes()[sample]] as f64
            };
            let predicted = fit.predict(params.label_rule);
            predicted.into_iter().zip(&fold.held_out).map(hit).collect::<Vec<_>>()
        };
        self.folds.par_iter().with_max_len(1).flat_map_iter(of_fold).collect()
    }
}

/// How far a candidate's hits are ahead of the reference's, or 0 if that could be chance.
fn clear_lead(hits: &[f64], reference: &[f64]) -> f64 {
    let gains = || hits.iter().zip(reference).map(|(hit, reference)| hit - reference);
    let lead: f64 = gains().sum();
    let standard_error = gains().map(|gain| gain * gain).sum::<f64>().sqrt();
    if lead > MIN_STANDARD_ERRORS * standard_error { lead } else { 0.0 }
}

/// The most that each class may give, so that all give no more than `total`. It is never below `least`.
pub fn fair_share(classes: &[Vec<usize>], total: usize, least: usize) -> usize {
    let fits = |&limit: &usize| {
        classes.iter().map(|members| members.len().min(limit)).sum::<usize>() <= total
    };
    (least..=total).rev().find(fits).unwrap_or(least)
}

/// For each value, the position at which it first stands.
pub fn firsts(values: impl Iterator<Item = impl Eq + std::hash::Hash>) -> Vec<usize> {
    let mut first = HashMap::new();
    values.enumerate().map(|(position, value)| *first.entry(value).or_insert(position)).collect()
}
