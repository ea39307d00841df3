//! Seeded property tests: each solver is held against its own optimality conditions.

mod learning;
mod signed;
mod solvers;

use ndarray::Array2;
use nnksc_core::Generator;
use rand::RngExt;

fn random_matrix(random: &mut Generator, shape: (usize, usize), low: f64) -> Array2<f64> {
    Array2::from_shape_simple_fn(shape, || random.random_range(low..1.0))
}

/// The Gaussian kernel between the rows of `a` and those of `b`.
fn gaussian(a: &Array2<f64>, b: &Array2<f64>, sigma: f64) -> Array2<f64> {
    Array2::from_shape_fn((a.nrows(), b.nrows()), |(i, j)| {
        (-(&a.row(i) - &b.row(j)).pow2().sum() / sigma).exp()
    })
}
