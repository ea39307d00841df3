//! Kernel PCA within the span of some centres, for patterns too many for their kernel matrix.
//! Memory grows with neither their number nor its square.

use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate, s};
use nnksc_core::{Result, Seed};
use nnksc_gram::dense::{add_product, largest_eigenpairs, product};

use crate::cylinder::{Cylinder, no_convergence, running_shares};
use crate::expansion::Centres;
use crate::kernel::Kernel;
use crate::kmeans;

const LANDMARKS: usize = 1500;
const ROWS_AT_ONCE: usize = 2048;

pub(crate) fn fit(
    patterns: ArrayView2<f64>,
    kernel: Kernel,
    components: usize,
    seed: Seed,
) -> Result<(Centres, Cylinder)> {
    let centres = Centres::new(kernel, kmeans::centres(patterns, LANDMARKS, seed));
    let (values, vectors) = largest_eigenpairs(centres.rows(centres.points.view()), LANDMARKS)
        .ok_or_else(no_convergence)?;
    // The basis is orthonormal in feature space.
    let basis = vectors / values.sqrt().insert_axis(Axis(1));
    let mut mean = Array1::zeros(basis.nrows());
    let mut scatter = Array2::zeros((basis.nrows(), basis.nrows()));
    let share = (patterns.nrows() as f64).recip();
    for chunk in patterns.axis_chunks_iter(Axis(0), ROWS_AT_ONCE) {
        let features = product(basis.view(), centres.rows(chunk).t());
        mean.scaled_add(share, &features.sum_axis(Axis(1)));
        add_product(scatter.view_mut(), share, features.view(), features.t());
    }
    let row = mean.view().insert_axis(Axis(0));
    let (variances, axes) = largest_eigenpairs(scatter - product(row.t(), row), components)
        .ok_or_else(no_convergence)?;
    let vectors =
        concatenate![Axis(0), row, axes.slice(s![.., ..])].as_standard_layout().into_owned();
    let cylinder = Cylinder {
        coefficients: product(vectors.view(), basis.view()),
        constants: vectors.dot(&mean),
        explained: running_shares(variances.into_iter(), kernel.diagonal() - mean.dot(&mean)),
    };
    Ok((centres, cylinder))
}
