//! Tells, by its kernel values, a movement that is like none in training.

use ndarray::{Array2, ArrayView2, Axis};
use nnksc_associate::{Cylinder, Solver};
use nnksc_core::Result;

use crate::anomaly::Anomaly;
use crate::model::{Inference, Model};
use crate::spreads::Spreads;

/// The novelty score's components explain this share of the variance.
const NOVELTY_VARIANCE_SHARE: f64 = 0.95;
/// The novelty score has no more components than this, which bounds its time and its stored size.
const MAX_NOVELTY_COMPONENTS: usize = 100;
/// Ends that are a few frames off add less than this to a squared distance between features, where
/// an unrelated movement lies at 4 or more. The second is the same for a residual.
const GAP_OF_ROUGH_ENDS: f64 = 1.0;
const RESIDUAL_OF_ROUGH_ENDS: f64 = 0.3;

impl Model {
    /// Fits the subspace that the novelty score is measured from. `kernel` is the references' K₊.
    pub fn fit_novelty(kernel: ArrayView2<f64>) -> Result<Cylinder> {
        let components = MAX_NOVELTY_COMPONENTS.min(kernel.nrows() / 2);
        let cylinder = Cylinder::fit(kernel, components, Solver::Lanczos)?;
        let too_few = cylinder.explained.partition_point(|&share| share < NOVELTY_VARIANCE_SHARE);
        Ok(cylinder.truncated(too_few + 1))
    }

    /// The same from the kernel among some of the references, which bounds its time.
    pub fn fit_novelty_on(kernel: ArrayView2<f64>, references: &[usize]) -> Result<Cylinder> {
        let among = kernel.select(Axis(0), references).select(Axis(1), references);
        let cylinder = Self::fit_novelty(among.as_standard_layout().view())?;
        let mut coefficients = Array2::zeros((cylinder.coefficients.nrows(), kernel.ncols()));
        for (column, &reference) in cylinder.coefficients.columns().into_iter().zip(references) {
            coefficients.column_mut(reference).assign(&column);
        }
        Ok(Cylinder { coefficients, ..cylinder })
    }

    /// The strangeness that about this share of real recordings exceeds. With too few training
    /// samples to tell, it is the largest of theirs.
    pub fn threshold(&self, share: f64) -> Option<f64> {
        let held_out = &self.held_out_strangeness;
        let rank = ((held_out.len() + 1) as f64 * (1.0 - share)).ceil() as usize;
        held_out.get(rank.min(held_out.len()).saturating_sub(1)).copied()
    }

    /// Lowers the strangeness of a sample whose ends were found, and not marked as those in training
    /// were. The allowance is fixed, since clean data would make any multiple of their spread too small.
    pub fn allow_for_rough_ends(&self, inference: &mut Inference) {
        let allowance = match &self.spreads {
            Some(Spreads(spreads)) => GAP_OF_ROUGH_ENDS / spreads[inference.class.unwrap_or(0)],
            None => RESIDUAL_OF_ROUGH_ENDS,
        };
        inference.strangeness = (inference.strangeness - allowance).max(0.0);
    }

    /// Flags an empty code, and a strangeness above the [`Self::threshold`] for `share`.
    pub fn doubt(&self, inference: &Inference, share: f64) -> Option<Anomaly> {
        let is_above = self.threshold(share).is_some_and(|limit| inference.strangeness > limit);
        if is_above && self.spreads.is_some() {
            return Some(Anomaly::Remote);
        }
        (is_above || inference.code.weights.is_empty()).then_some(Anomaly::Unexplained)
    }
}
