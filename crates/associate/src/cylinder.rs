//! The potential, for samples that are known only by their kernel values.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use nnksc_core::{Error, Result};
use nnksc_gram::dense::product;
use nnksc_gram::{KernelPca, Solver};

/// The principal subspace in a kernel's feature space.
#[derive(Clone, Debug, PartialEq)]
pub struct Cylinder {
    /// The centres' coefficients in the mean, and then in each component.
    pub coefficients: Array2<f64>,
    /// The inner product of each of those vectors with the mean.
    pub constants: Array1<f64>,
    /// The share of the variance that the first component explains, the first two, and so on.
    pub explained: Vec<f64>,
}

impl Cylinder {
    /// Fits up to `components`, as many as there is variance for. `kernel` must be positive
    /// semi-definite.
    pub fn fit(kernel: ArrayView2<f64>, components: usize, solver: Solver) -> Result<Self> {
        let (pca, _) =
            KernelPca::fit_by(solver, kernel, components.max(1)).ok_or_else(no_convergence)?;
        let wanted = pca.variances.iter().take(components);
        let count = wanted.take_while(|&&variance| variance > 0.0).count();
        let mut coefficients =
            Array2::from_elem((count + 1, kernel.nrows()), (kernel.nrows() as f64).recip());
        coefficients.slice_mut(s![1.., ..]).assign(&pca.axes.slice(s![..count, ..]));
        let constants =
            [pca.mean_square].into_iter().chain(pca.centre.into_iter().take(count)).collect();
        Ok(Self {
            coefficients,
            constants,
            explained: running_shares(pca.variances.into_iter().take(count), pca.total_variance),
        })
    }

    pub fn components(&self) -> usize {
        self.coefficients.nrows() - 1
    }

    /// Keeps the first components alone. With none, the potential is the spherical one.
    pub fn truncated(&self, components: usize) -> Self {
        let count = components.min(self.components());
        Self {
            coefficients: self.coefficients.slice_axis(Axis(0), (..=count).into()).to_owned(),
            constants: self.constants.slice(s![..=count]).to_owned(),
            explained: self.explained[..count].to_vec(),
        }
    }

    /// The squared distance of each sample from the subspace, at least 0. `rows` are the samples'
    /// kernel values with the centres, and `diagonal` is that of a sample with itself.
    pub fn potentials(&self, rows: ArrayView2<f64>, diagonal: f64) -> Vec<f64> {
        let (potentials, _) = self.project(rows, diagonal);
        potentials.into_iter().map(|potential| potential.max(0.0)).collect()
    }

    /// Returns the potentials, and for each sample a 1 and then its projections.
    pub(crate) fn project(&self, rows: ArrayView2<f64>, diagonal: f64) -> (Vec<f64>, Array2<f64>) {
        let mut projections = product(rows, self.coefficients.t());
        let potentials = projections.rows_mut().into_iter().map(|mut row| {
            let spherical = diagonal - 2.0 * row[0] + self.constants[0];
            row -= &self.constants;
            row[0] = 0.0;
            let potential = spherical - row.dot(&row);
            row[0] = 1.0;
            potential
        });
        (potentials.collect(), projections)
    }
}

pub(crate) fn no_convergence() -> Error {
    Error::new(
        "the eigenvalues of the kernel matrix did not converge",
        "try a slightly different σ",
    )
}

pub(crate) fn running_shares(parts: impl Iterator<Item = f64>, whole: f64) -> Vec<f64> {
    let sums = parts.scan(0.0, |sum, part| {
        *sum += part;
        Some((*sum / whole).min(1.0))
    });
    sums.collect()
}
