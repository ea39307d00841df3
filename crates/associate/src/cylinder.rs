//! The potential, for samples that are known only by their kernel values.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use nnksc_core::{Error, Result};
use nnksc_gram::dense::product;
use nnksc_gram::{KernelPca, Solver};

/// The principal subspace in a kernel's feature space.
#[derive(Clone, Debug, PartialEq)]
pub struct Cylinder {
    /// On the centres: the mean, and then each component.
    pub coefficients: Array2<f64>,
    /// The product of each of those with the mean.
    pub constants: Array1<f64>,
    /// The share of the variance that the first component explains, the first two, and so on.
    pub explained: Vec<f64>,
}

impl Cylinder {
    /// With up to `components`, as many as there is variance for. `kernel` is positive semi-definite.
    pub fn fit(kernel: ArrayView2<f64>, components: usize, solver: Solver) -> Result<Self> {
        let failure = || {
            Error::new(
                "the eigenvalues of the kernel matrix did not converge",
                "try a slightly different σ",
            )
        };
        let (pca, _) = KernelPca::fit_by(solver, kernel, components.max(1)).ok_or_else(failure)?;
        let count = pca.variances.iter().take(components).take_while(|&&own| own > 0.0).count();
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

    /// With its first components alone. With none, its potential is the spherical one.
    pub fn truncated(&self, components: usize) -> Self {
        let count = components.min(self.components());
        Self {
            coefficients: self.coefficients.slice_axis(Axis(0), (..=count).into()).to_owned(),
            constants: self.constants.slice(s![..=count]).to_owned(),
            explained: self.explained[..count].to_vec(),
        }
    }

    /// The squared distance of each sample from the subspace, at least 0. `rows` are the samples'
    /// kernel values with the centres, and `own` is that of a sample with itself.
    pub fn potentials(&self, rows: ArrayView2<f64>, own: f64) -> Vec<f64> {
        self.project(rows, own).0.into_iter().map(|own| own.max(0.0)).collect()
    }

    /// The potentials, and for each sample a 1 and then its projections.
    pub(crate) fn project(&self, rows: ArrayView2<f64>, own: f64) -> (Vec<f64>, Array2<f64>) {
        let mut projections = product(rows, self.coefficients.t());
        let potentials = projections.rows_mut().into_iter().map(|mut row| {
            let spherical = own - 2.0 * row[0] + self.constants[0];
            row -= &self.constants;
            row[0] = 0.0;
            let potential = spherical - row.dot(&row);
            row[0] = 1.0;
            potential
        });
        (potentials.collect(), projections)
    }
}

pub(crate) fn running_shares(parts: impl Iterator<Item = f64>, whole: f64) -> Vec<f64> {
    let sums = parts.scan(0.0, |sum, own| {
        *sum += own;
        Some((*sum / whole).min(1.0))
    });
    sums.collect()
}
