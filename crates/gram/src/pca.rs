//! Kernel PCA, after Schölkopf, Smola and Müller (1998).

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::leading::{Eigenpairs, leading};
use crate::{KEPT_ABOVE, dense};

/// Projects onto the leading principal axes in a kernel's feature space.
#[derive(Clone, Debug, PartialEq)]
pub struct KernelPca {
    /// Components × training samples: each eigenvector over the root of its eigenvalue.
    axes: Array2<f64>,
    /// Where the training samples' mean lies on each axis.
    centre: Array1<f64>,
}

impl KernelPca {
    /// `kernel` is positive semi-definite. A component with no variance is 0 for every sample.
    /// `None` when the eigenvalues do not converge.
    pub fn fit(kernel: ArrayView2<f64>, components: usize) -> Option<Self> {
        let means = kernel.mean_axis(Axis(0))?;
        let mut centred = &kernel - &(&means - means.mean()?);
        centred -= &means.view().insert_axis(Axis(1));
        let Eigenpairs { values, vectors: mut axes } =
            leading(centred, components.min(kernel.nrows()))?;
        dense::fix_signs(&mut axes);
        for (mut axis, &value) in axes.rows_mut().into_iter().zip(&values) {
            // With weights that sum to 0, a new sample's row needs no centring of its own.
            let mean = axis.mean()?;
            axis -= mean;
            axis *= if value > KEPT_ABOVE * values[0] { value.sqrt().recip() } else { 0.0 };
        }
        Some(Self { centre: axes.dot(&means), axes })
    }

    /// Samples × components, from a kernel of training samples × samples.
    pub fn project(&self, kernel: ArrayView2<f64>) -> Array2<f64> {
        dense::product(kernel.t(), self.axes.t()) - &self.centre
    }
}
