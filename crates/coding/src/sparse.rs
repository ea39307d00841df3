//! Sparse vectors, and their products with dense rows.

use ndarray::{Array2, ArrayView2};

/// The entries of a vector that are not 0, as (index, weight).
pub type Sparse = Vec<(usize, f64)>;

#[inline]
pub fn dot(sparse: &[(usize, f64)], dense: &[f64]) -> f64 {
    sparse.iter().map(|&(index, weight)| weight * dense[index]).sum()
}

/// `target += factor · values`
pub(crate) fn add_scaled(target: &mut [f64], factor: f64, values: &[f64]) {
    for (target, value) in target.iter_mut().zip(values) {
        *target += factor * value;
    }
}

/// `target += Σ weight · matrix[index]`: the product of a sparse vector and a matrix.
pub(crate) fn add_rows(target: &mut [f64], weights: &[(usize, f64)], matrix: ArrayView2<f64>) {
    // Four rows at a time, so that `target` is read and written a quarter as often.
    let (fours, rest) = weights.as_chunks::<4>();
    for &[(i, wi), (j, wj), (k, wk), (l, wl)] in fours {
        let rows =
            row(matrix, i).iter().zip(row(matrix, j)).zip(row(matrix, k)).zip(row(matrix, l));
        for (target, (((a, b), c), d)) in target.iter_mut().zip(rows) {
            *target += (wi * a + wj * b) + (wk * c + wl * d);
        }
    }
    for &(index, weight) in rest {
        add_scaled(target, weight, row(matrix, index));
    }
}

#[inline]
pub fn row(matrix: ArrayView2<'_, f64>, index: usize) -> &[f64] {
    let width = matrix.ncols();
    &matrix.to_slice().expect("matrices are row-major")[index * width..][..width]
}

#[inline]
pub fn row_mut(matrix: &mut Array2<f64>, index: usize) -> &mut [f64] {
    matrix.row_mut(index).into_slice().expect("matrices are row-major")
}

/// The largest score with its index. Of equal scores, the first wins.
pub fn argmax(scores: impl IntoIterator<Item = (usize, f64)>) -> Option<(usize, f64)> {
    scores
        .into_iter()
        .reduce(|best @ (_, highest), next @ (_, score)| if score > highest { next } else { best })
}
