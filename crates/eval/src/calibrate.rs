//! What a dictionary leaves of real recordings that it has not seen.

use nnksc_coding::Params;
use nnksc_core::Seed;
use rayon::prelude::*;

use crate::crossval::{code_held_out, inner_folds};
use crate::split::Pool;
use crate::training_data::TrainingSet;

/// With fewer, each dictionary would lack so many rows that its residuals were too large.
const FOLDS: usize = 10;
/// Enough residuals to tell their 98th percentile.
const ENOUGH: usize = 600;

/// In ascending order, by cross-validation among the rows of `set`, which are the pool's.
pub fn unseen_residuals(set: &TrainingSet, pool: Pool, params: &Params, seed: Seed) -> Vec<f64> {
    let (mut folds, _) = inner_folds(pool, FOLDS, seed);
    folds.truncate((folds.len() * ENOUGH).div_ceil(pool.originals.len()));
    let residuals = folds.par_iter().with_max_len(1).flat_map_iter(|[train, held]| {
        let (codes, _, known) =
            code_held_out(&set.kernel, pool.labels, [train, held], params, seed);
        // The only recording of a class is rightly unfamiliar.
        let is_known = move |row: usize| {
            known
                .as_ref()
                .zip(pool.labels)
                .is_none_or(|(known, all)| known.names().iter().any(|own| own == all.name_of(row)))
        };
        codes.into_iter().zip(held).filter(move |own| is_known(*own.1)).map(|own| own.0.residual)
    });
    let mut residuals: Vec<_> = residuals.collect();
    residuals.sort_by(f64::total_cmp);
    residuals
}
