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
    /// Also gives the training samples' projections. `kernel` is positive semi-definite.
    /// A component with no variance is 0 for every sample. `None` when the solver fails.
    pub fn fit(kernel: ArrayView2<f64>, components: usize) -> Option<(Self, Array2<f64>)> {
        let Eigenpairs { values, mut vectors } = leading(kernel, components.min(kernel.nrows()))?;
        dense::fix_signs(&mut vectors);
        let deviations = values.mapv(|v| if v > KEPT_ABOVE * values[0] { v.sqrt() } else { 0.0 });
        let projections = &vectors.t() * &deviations;
        for (mut axis, &deviation) in vectors.rows_mut().into_iter().zip(&deviations) {
            // With weights that sum to 0, a new sample's row needs no centring of its own.
            let mean = axis.mean()?;
            axis -= mean;
            axis *= if deviation > 0.0 { deviation.recip() } else { 0.0 };
        }
        let centre = vectors.dot(&kernel.mean_axis(Axis(0))?);
        Some((Self { axes: vectors, centre }, projections))
    }

    /// Samples × components, from a kernel of training samples × samples.
    pub fn project(&self, kernel: ArrayView2<f64>) -> Array2<f64> {
        dense::thin_product(self.axes.view(), kernel).reversed_axes() - &self.centre
    }
}
