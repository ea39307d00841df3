//! The step of kernel K-SVD, for signed dictionaries: the best rank-one fit to what the other
//! atoms leave unexplained of an atom's users.

use ndarray::{Array2, ArrayView2};

use crate::coder::{Code, Products, Usage};
use crate::sparse::{add_scaled, dot, row, row_mut};

/// The fit is found when a step raises what it explains by less than this share.
const SETTLED_BELOW: f64 = 1e-9;
/// Power iteration is slow where the two largest eigenvalues lie close, so it gets many steps.
const MAX_STEPS: usize = 10_000;

/// Sets the atom's weight in each user's code to the leading eigenvector of EᵀKE, with E the
/// users' residuals without the atom. Returns whether that was found.
pub(crate) fn align_codes(
    kernel: ArrayView2<f64>,
    products: &Products,
    codes: &mut [Code],
    users: &[Usage],
) -> bool {
    let take = |user: &Usage| std::mem::take(user.weight_mut(codes));
    let mut weights: Vec<f64> = users.iter().map(take).collect();
    let residuals = residual_products(kernel, products, codes, users);
    let settled = power_iteration(residuals.view(), &mut weights);
    for (user, weight) in users.iter().zip(weights) {
        *user.weight_mut(codes) = weight;
    }
    settled
}

/// EᵀKE. With x and y two users' codes, and b their products with the atoms, an entry is
/// `K - x·(b_y - Gy/2) - y·(b_x - Gx/2)`.
fn residual_products(
    kernel: ArrayView2<f64>,
    Products { responses, gram }: &Products,
    codes: &[Code],
    users: &[Usage],
) -> Array2<f64> {
    let mut halves = Array2::zeros((users.len(), gram.nrows()));
    for (user, &Usage { sample, .. }) in users.iter().enumerate() {
        halves.row_mut(user).assign(&responses.column(sample));
        for &(atom, weight) in &codes[sample].weights {
            add_scaled(row_mut(&mut halves, user), -weight / 2.0, row(gram.view(), atom));
        }
    }
    let cross = |a: usize, b: usize| dot(&codes[users[a].sample].weights, row(halves.view(), b));
    Array2::from_shape_fn((users.len(), users.len()), |(a, b)| {
        kernel[[users[a].sample, users[b].sample]] - (cross(a, b) + cross(b, a))
    })
}

/// Starting from the present weights keeps the atom's sign, and takes few steps.
fn power_iteration(matrix: ArrayView2<f64>, vector: &mut Vec<f64>) -> bool {
    let mut previous = 0.0;
    for step in 0..MAX_STEPS {
        let mut next = vec![0.0; vector.len()];
        for (index, &weight) in vector.iter().enumerate() {
            add_scaled(&mut next, weight, row(matrix, index));
        }
        let length = next.iter().map(|value| value * value).sum::<f64>().sqrt();
        if length == 0.0 {
            return true;
        }
        next.iter_mut().for_each(|value| *value /= length);
        *vector = next;
        // The first step's length also holds that of the start.
        if step > 1 && length - previous <= SETTLED_BELOW * length {
            return true;
        }
        previous = length;
    }
    false
}
