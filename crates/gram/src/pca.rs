//! Kernel PCA, after Schölkopf, Smola and Müller (1998).

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::dense::{self, KEPT_ABOVE};
use crate::leading::{Eigenpairs, centred, leading};
use crate::power;

/// Projects onto the leading principal axes in a kernel's feature space.
#[derive(Clone, Debug, PartialEq)]
pub struct KernelPca {
    /// Components × training samples: each eigenvector over the root of its eigenvalue.
    pub axes: Array2<f64>,
    /// Where the training samples' mean lies on each axis.
    pub centre: Array1<f64>,
    /// The eigenvalues of the centred kernel, with 0 for those that are rounding noise.
    pub variances: Array1<f64>,
    /// The trace of the centred kernel.
    pub total_variance: f64,
    /// The mean's kernel value with itself.
    pub mean_square: f64,
}

/// How the leading eigenpairs are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Solver {
    #[default]
    Lanczos,
    Power,
}

impl KernelPca {
    /// Fits the axes, and gives the training samples' projections, or `None` when the solver fails.
    ///
    /// `kernel` must be positive semi-definite. A component with no variance is 0 for every sample.
    pub fn fit(kernel: ArrayView2<f64>, components: usize) -> Option<(Self, Array2<f64>)> {
        Self::fit_by(Solver::Lanczos, kernel, components)
    }

    pub fn fit_by(
        solver: Solver,
        kernel: ArrayView2<f64>,
        components: usize,
    ) -> Option<(Self, Array2<f64>)> {
        let count = components.min(kernel.nrows());
        let Eigenpairs { values, mut vectors } = match solver {
            Solver::Lanczos => leading(kernel, count)?,
            Solver::Power => power::leading(centred(kernel), count),
        };
        dense::fix_signs(&mut vectors);
        // Where all samples are alike, even the largest eigenvalue is rounding noise.
        let noise = (KEPT_ABOVE * values[0]).max(8.0 * f64::EPSILON * kernel.diag().sum());
        let deviations = values.mapv(|value| if value > noise { value.sqrt() } else { 0.0 });
        let projections = &vectors.t() * &deviations;
        for (mut axis, &deviation) in vectors.rows_mut().into_iter().zip(&deviations) {
            // With weights that sum to 0, a new sample's row needs no centring of its own.
            let mean = axis.mean()?;
            axis -= mean;
            axis *= if deviation > 0.0 { deviation.recip() } else { 0.0 };
        }
        let means = kernel.mean_axis(Axis(0))?;
        let pca = Self {
            centre: vectors.dot(&means),
            axes: vectors,
            variances: deviations.pow2(),
            total_variance: kernel.diag().sum() - means.sum(),
            mean_square: means.mean()?,
        };
        Some((pca, projections))
    }

    /// Samples × components, from a kernel of training samples × samples.
    pub fn project(&self, kernel: ArrayView2<f64>) -> Array2<f64> {
        dense::thin_product(self.axes.view(), kernel).reversed_axes() - &self.centre
    }
}
