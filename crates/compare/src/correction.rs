//! Corrected p values, from the largest statistic under each labelling.

use std::array::from_fn;

use nnksc_core::{Progress, Result};
use rayon::prelude::*;

use crate::design::Labellings;
use crate::statistic::Family;

/// A difference is reported if its corrected p is at most this.
pub const LEVEL: f64 = 0.05;
/// So many labellings are drawn and tried together. Changing it changes which are drawn.
const AT_ONCE: usize = 64;
/// Statistics that differ by less than this share differ only by rounding, and count as a tie.
const TIE: f64 = 1e-9;

/// The largest |t| of a family under each labelling.
#[derive(Clone)]
pub(crate) struct Maxima(Vec<f64>);

impl Maxima {
    /// Tries the same labellings on every family.
    pub fn of<const N: usize>(
        families: [&Family; N],
        labellings: Labellings,
        progress: &dyn Progress,
    ) -> Result<[Self; N]> {
        progress.start("permuting", labellings.count as u64);
        let try_from = |start: usize| {
            progress.check()?;
            let signs = labellings.signs(start..labellings.count.min(start + AT_ONCE));
            progress.advance(signs.nrows() as u64);
            Ok(families.map(|family| family.largest(signs.view())))
        };
        let starts = (0..labellings.count).into_par_iter().step_by(AT_ONCE);
        let batches: Vec<_> = starts.map(try_from).collect::<Result<_>>()?;
        progress.finish();
        Ok(from_fn(|family| {
            Self(batches.iter().flat_map(|batch| &batch[family]).copied().collect())
        }))
    }

    /// The share of labellings that reach a statistic.
    pub fn p_value(&self, statistic: f64) -> f64 {
        let Self(maxima) = self;
        let reaching = maxima.iter().filter(|&&largest| largest * (1.0 + TIE) >= statistic.abs());
        reaching.count() as f64 / maxima.len() as f64
    }

    /// The |t| beyond which p is at most [`LEVEL`].
    pub fn threshold(&self) -> f64 {
        let Self(maxima) = self;
        let beyond = (LEVEL * maxima.len() as f64) as usize;
        let mut maxima = maxima.clone();
        let (_, threshold, _) = maxima.select_nth_unstable_by(beyond, |a, b| b.total_cmp(a));
        *threshold * (1.0 + TIE)
    }

    /// The maxima of all the families together, once on the scale of each. Two values count alike
    /// if they are equally far beyond their families' thresholds, each times its handicap.
    pub fn joint<const N: usize>(families: &[Self; N], handicaps: [f64; N]) -> [Self; N] {
        let scales: [f64; N] = from_fn(|family| handicaps[family] * families[family].threshold());
        from_fn(|family| {
            let Self(mut joint) = families[family].clone();
            // A family in which nothing varies has no scale, and adds nothing.
            let scaled = families.iter().zip(scales).filter(|&(_, scale)| scale > 0.0);
            for (Self(maxima), scale) in scaled {
                let factor = scales[family] / scale;
                joint
                    .iter_mut()
                    .zip(maxima)
                    .for_each(|(largest, other)| *largest = largest.max(other * factor));
            }
            Self(joint)
        })
    }
}
