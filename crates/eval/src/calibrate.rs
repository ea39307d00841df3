//! What a dictionary leaves of real recordings that it has not seen.

use nnksc_coding::Params;
use nnksc_core::Seed;
use rayon::prelude::*;

use crate::inner_folds::{QuickFit, inner_folds};
use crate::split::Pool;
use crate::training_data::TrainingSet;

/// With fewer folds, each dictionary would lack so many rows that its residuals were too large.
const FOLDS: usize = 10;
/// This many residuals are enough to tell their 98th percentile.
const ENOUGH_RESIDUALS: usize = 600;

/// The residuals of held-out rows in ascending order, by cross-validation among the rows of `set`,
/// which are the pool's.
pub fn unseen_residuals(set: &TrainingSet, pool: Pool, params: &Params, seed: Seed) -> Vec<f64> {
    let (mut folds, _) = inner_folds(pool, FOLDS, seed);
    folds.truncate((folds.len() * ENOUGH_RESIDUALS).div_ceil(pool.originals.len()));
    let residuals = folds.par_iter().with_max_len(1).flat_map_iter(|fold| {
        let QuickFit { codes, labels: trained, .. } =
            QuickFit::of_fold(&set.kernel, pool.labels, fold, params, seed);
        // The only recording of a class is rightly unfamiliar.
        let is_of_trained_class = move |row: usize| match (&trained, pool.labels) {
            (Some(trained), Some(labels)) => {
                trained.names().iter().any(|name| name == labels.name_of(row))
            }
            _ => true,
        };
        let coded = codes.into_iter().zip(&fold.held_out);
        coded.filter(move |&(_, &row)| is_of_trained_class(row)).map(|(code, _)| code.residual)
    });
    let mut residuals: Vec<_> = residuals.collect();
    residuals.sort_by(f64::total_cmp);
    residuals
}
