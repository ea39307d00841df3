//! Tells, by its kernel values, a movement that is like none in training.

use ndarray::ArrayView2;
use nnksc_associate::{Cylinder, Solver};
use nnksc_core::Result;

use crate::anomaly::Anomaly;
use crate::model::{Inference, Model};

/// The novelty score's components explain this share of the variance.
const NOVELTY_VARIANCE_SHARE: f64 = 0.95;
/// The novelty score has no more components than this, which bounds its time and its stored size.
const MAX_NOVELTY_COMPONENTS: usize = 100;

impl Model {
    /// Fits the subspace that the novelty score is measured from. `kernel` is the references' K₊.
    pub fn fit_novelty(kernel: ArrayView2<f64>) -> Result<Cylinder> {
        let components = MAX_NOVELTY_COMPONENTS.min(kernel.nrows() / 2);
        let cylinder = Cylinder::fit(kernel, components, Solver::Lanczos)?;
        let too_few = cylinder.explained.partition_point(|&share| share < NOVELTY_VARIANCE_SHARE);
        Ok(cylinder.truncated(too_few + 1))
    }

    /// The residual that about this share of real recordings exceeds. With too few training samples
    /// to tell, it is the largest of theirs.
    pub fn threshold(&self, share: f64) -> Option<f64> {
        let residuals = &self.unseen_residuals;
        let rank = ((residuals.len() + 1) as f64 * (1.0 - share)).ceil() as usize;
        residuals.get(rank.min(residuals.len()).saturating_sub(1)).copied()
    }

    /// Flags a code that is empty, or whose residual is above the [`Self::threshold`] for `share`.
    pub fn doubt(&self, inference: &Inference, share: f64) -> Option<Anomaly> {
        let code = &inference.code;
        let is_above = self.threshold(share).is_some_and(|threshold| code.residual > threshold);
        (is_above || code.weights.is_empty()).then_some(Anomaly::Unexplained)
    }
}
