//! The power method with deflation, as in Hoffmann's thesis. It is slow where eigenvalues lie close.

use ndarray::{Array1, Array2, Axis};
use nnksc_core::Seed;
use rand::RngExt;

use crate::dense::{KEPT_ABOVE, add_product, product};
use crate::leading::Eigenpairs;

/// A vector has settled when no entry changes by more than this. The eigenvalue settles long
/// before, and stopping on it leaves the next ones wrong.
const TOLERANCE: f64 = 1e-6;
/// The most rounds for one eigenpair.
const MAX_ROUNDS: usize = 5000;

/// The `count` largest eigenpairs. Those beyond the matrix's rank are 0.
pub(crate) fn leading(mut matrix: Array2<f64>, count: usize) -> Eigenpairs {
    let size = matrix.nrows();
    let mut random = Seed(0).generator();
    let mut values = Array1::zeros(count);
    let mut vectors = Array2::zeros((count, size));
    for pair in 0..count {
        let mut vector = Array2::from_shape_simple_fn((1, size), || random.random_range(-1.0..1.0));
        for _ in 0..MAX_ROUNDS {
            let next = product(vector.view(), matrix.view());
            values[pair] = next.fold(0.0, |largest: f64, entry| largest.max(entry.abs()));
            if values[pair] <= KEPT_ABOVE * values[0] {
                return Eigenpairs { values, vectors };
            }
            let before = std::mem::replace(&mut vector, next / values[pair]);
            if before.iter().zip(&vector).all(|(a, b)| (a - b).abs() <= TOLERANCE) {
                break;
            }
        }
        vector /= vector.pow2().sum().sqrt();
        add_product(matrix.view_mut(), -values[pair], vector.t(), vector.view());
        vectors.row_mut(pair).assign(&vector.remove_axis(Axis(0)));
    }
    Eigenpairs { values, vectors }
}
