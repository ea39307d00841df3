//! The calls into faer. Each runs on one thread over a fixed share of the work, because faer's
//! own partitions, and so the last bits of its results, follow the number of threads.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::evd::{self, ComputeEigenvectors, SelfAdjointEvdParams};
use faer::linalg::householder::apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect;
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::traits::ComplexField;
use faer::{Accum, Auto, Conj, Mat, MatMut, MatRef, Par, Spec};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, LinalgScalar};
use rayon::prelude::*;

use crate::tridiagonal;

/// Eigenvalues up to this share of the largest are rounding noise, or negative.
pub(crate) const KEPT_ABOVE: f64 = 1e-10;
/// One thread's share of a product. It is fixed, so that the bits do not follow the thread count.
const ROWS_PER_TASK: usize = 256;
/// A symmetric product is computed in bands of so many rows, each only up to the diagonal.
const ROWS_PER_BAND: usize = 128;
/// A thin product reads so many rows at a time, which are few enough to be prefetched.
const ROWS_PER_STRIP: usize = 12;

/// The ascending eigenvalues of a symmetric matrix, and the eigenvectors of as many of the first
/// as `wanted` asks for, one in each row.
///
/// These are the three steps of faer's `self_adjoint_evd`, with a faster first one, and the last
/// spared the other vectors.
pub(crate) fn eigen(
    mut matrix: Array2<f64>,
    wanted: impl FnOnce(&Array1<f64>) -> usize,
) -> Option<(Array1<f64>, Array2<f64>)> {
    let size = matrix.nrows();
    // Below the default of 128, dividing further still beats the QR algorithm.
    let params = Spec::new(SelfAdjointEvdParams { recursion_threshold: 32, ..Auto::<f64>::auto() });
    let scratch =
        evd::self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, Par::Seq, params);
    let mut scratch = MemBuffer::new(scratch);
    let stack = MemStack::new(&mut scratch);

    let cells = matrix.as_slice_memory_order_mut().expect("whole arrays are contiguous");
    let factors = tridiagonal::reduce(cells, size);
    let reduced = MatRef::from_column_major_slice(cells, size, size);
    let reflectors = reduced.submatrix(1, 0, size - 1, size - 1);

    let mut values = Diag::<f64>::zeros(size);
    let mut vectors = Mat::zeros(size, size);
    let diagonal = reduced.diagonal();
    let subdiagonal = reflectors.diagonal();
    evd::tridiagonal_self_adjoint_evd(
        diagonal,
        subdiagonal,
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        stack,
        params,
    )
    .ok()?;
    let values = values.column_vector().iter().copied().collect();

    let count = wanted(&values);
    if count > 0 {
        let vectors = vectors.submatrix_mut(1, 0, size - 1, count);
        reflect(reflectors, factors.as_ref(), Conj::No, vectors, Par::Seq, stack);
    }
    Some((values, Array2::from_shape_fn((count, size), |(vector, row)| vectors[(row, vector)])))
}

/// Up to `count` of a symmetric matrix's largest eigenvalues in descending order, and their vectors,
/// one in each row. Those that are rounding noise are left out.
pub fn largest_eigenpairs(matrix: Array2<f64>, count: usize) -> Option<(Array1<f64>, Array2<f64>)> {
    let kept = |negated: &Array1<f64>| {
        negated
            .iter()
            .take(count)
            .take_while(|&&value| value < KEPT_ABOVE * negated[0].min(0.0))
            .count()
    };
    let (negated, vectors) = eigen(-matrix, kept)?;
    Some((negated.iter().take(vectors.nrows()).map(|value| -value).collect(), vectors))
}

/// Solves `matrix · x = right`. Gives `None` where the matrix is not positive definite.
pub fn solve_positive(matrix: Array2<f64>, right: Array1<f64>) -> Option<Array1<f64>> {
    let factor = cholesky(matrix, 0.0)?;
    let mut solution = right.insert_axis(Axis(0));
    solve_lower(factor.view(), &mut solution);
    solve_upper(factor.view(), &mut solution);
    Some(solution.remove_axis(Axis(0)))
}

/// The lower factor L with `L·Lᵀ = matrix + ridge · I`, or `None` where that is not positive definite.
pub fn cholesky(mut matrix: Array2<f64>, ridge: f64) -> Option<Array2<f64>> {
    let size = matrix.nrows();
    matrix.diag_mut().mapv_inplace(|value| value + ridge);
    let params = Default::default();
    let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(size, Par::Seq, params));
    // faer works on columns, and a symmetric matrix is its own transpose.
    let mut matrix = if matrix.is_standard_layout() { matrix } else { matrix.reversed_axes() };
    let columns = as_faer_mut(matrix.view_mut()).transpose_mut();
    cholesky_in_place(columns, Default::default(), Par::Seq, MemStack::new(&mut scratch), params)
        .ok()?;
    for (column, mut values) in matrix.rows_mut().into_iter().enumerate() {
        values.slice_mut(ndarray::s![..column]).fill(0.0);
    }
    Some(matrix.reversed_axes())
}

/// Replaces each row b by the x with `L·x = b`.
pub fn solve_lower(factor: ArrayView2<f64>, rows: &mut Array2<f64>) {
    each_share(rows, |right| solve_lower_triangular_in_place(as_faer(factor), right, Par::Seq));
}

/// Replaces each row b by the x with `Lᵀ·x = b`.
pub fn solve_upper(factor: ArrayView2<f64>, rows: &mut Array2<f64>) {
    each_share(rows, |right| solve_upper_triangular_in_place(as_faer(factor.t()), right, Par::Seq));
}

/// Hands fixed shares of the rows to `work`, as columns.
fn each_share(rows: &mut Array2<f64>, work: impl Fn(MatMut<f64>) + Sync) {
    let shares: Vec<_> = rows.axis_chunks_iter_mut(Axis(0), ROWS_PER_TASK).collect();
    shares.into_par_iter().for_each(|share| work(as_faer_mut(share).transpose_mut()));
}

/// The products of the rows with each other.
pub fn gram_matrix(rows: ArrayView2<f64>) -> Array2<f64> {
    symmetric_product(rows)
}

/// As [`gram_matrix`], in single precision.
pub fn single_gram_matrix(rows: ArrayView2<f32>) -> Array2<f32> {
    symmetric_product(rows)
}

fn symmetric_product<T: ComplexField + LinalgScalar>(rows: ArrayView2<T>) -> Array2<T> {
    let size = rows.nrows();
    let mut products = Array2::zeros((size, size));
    let rows = as_faer(rows);
    let bands: Vec<_> = products.axis_chunks_iter_mut(Axis(0), ROWS_PER_BAND).collect();
    // The widest bands go first, so that the threads finish together.
    bands.into_par_iter().enumerate().rev().with_max_len(1).for_each(|(band, target)| {
        let (first, height) = (band * ROWS_PER_BAND, target.nrows());
        let target = as_faer_mut(target).subcols_mut(0, first + height);
        let (left, right) = (rows.subrows(first, height), rows.subrows(0, first + height));
        matmul(target, Accum::Replace, left, right.transpose(), T::one(), Par::Seq);
    });
    for row in 0..size {
        for column in 0..row {
            products[[column, row]] = products[[row, column]];
        }
    }
    products
}

/// The products of each row of `left` with each row of `right`, on the caller's thread.
pub fn single_row_products(left: ArrayView2<f32>, right: ArrayView2<f32>) -> Array2<f32> {
    let mut products = Array2::zeros((left.nrows(), right.nrows()));
    let target = as_faer_mut(products.view_mut());
    matmul(target, Accum::Replace, as_faer(left), as_faer(right.t()), 1.0, Par::Seq);
    products
}

/// Makes the entry of largest magnitude in each row positive, as an eigenvector's sign is free.
pub(crate) fn fix_signs(vectors: &mut Array2<f64>) {
    for mut vector in vectors.rows_mut() {
        let largest = vector.fold(
            0.0,
            |largest: f64, &value| if value.abs() > largest.abs() { value } else { largest },
        );
        vector *= largest.signum();
    }
}

/// Subtracts from each row its part along the orthonormal `basis`, and gives those coordinates.
pub(crate) fn remove_span(mut rows: ArrayViewMut2<f64>, basis: ArrayView2<f64>) -> Array2<f64> {
    let along = product(rows.view(), basis.t());
    add_product(rows.view_mut(), -1.0, along.view(), basis);
    along
}

pub fn product(left: ArrayView2<f64>, right: ArrayView2<f64>) -> Array2<f64> {
    let mut product = Array2::zeros((left.nrows(), right.ncols()));
    add_product(product.view_mut(), 1.0, left, right);
    product
}

/// The product for a `left` of a few rows, where the time goes into loading `right`. Taking a few
/// of its rows at a time keeps those loads in sequence.
pub(crate) fn thin_product(left: ArrayView2<f64>, right: ArrayView2<f64>) -> Array2<f64> {
    let mut product = Array2::zeros((left.nrows(), right.ncols()));
    let (left, right) = (as_faer(left), as_faer(right));
    for first in (0..right.nrows()).step_by(ROWS_PER_STRIP) {
        let rows = ROWS_PER_STRIP.min(right.nrows() - first);
        let left = left.subcols(first, rows);
        let right = right.subrows(first, rows);
        matmul(as_faer_mut(product.view_mut()), Accum::Add, left, right, 1.0, Par::Seq);
    }
    product
}

/// `target += factor · left · right`
pub fn add_product(
    mut target: ArrayViewMut2<f64>,
    factor: f64,
    left: ArrayView2<f64>,
    right: ArrayView2<f64>,
) {
    if left.is_empty() || right.is_empty() {
        return;
    }
    let (left, right) = (as_faer(left), as_faer(right));
    if target.nrows() <= ROWS_PER_TASK {
        return matmul(as_faer_mut(target), Accum::Add, left, right, factor, Par::Seq);
    }
    let shares: Vec<_> = target.axis_chunks_iter_mut(Axis(0), ROWS_PER_TASK).collect();
    shares.into_par_iter().enumerate().for_each(|(share, target)| {
        let left = left.subrows(share * ROWS_PER_TASK, target.nrows());
        matmul(as_faer_mut(target), Accum::Add, left, right, factor, Par::Seq);
    });
}

fn as_faer<T>(matrix: ArrayView2<'_, T>) -> MatRef<'_, T> {
    let (rows, columns) = matrix.dim();
    let values = matrix.to_slice_memory_order().expect("whole arrays are contiguous");
    if matrix.is_standard_layout() {
        MatRef::from_row_major_slice(values, rows, columns)
    } else {
        MatRef::from_column_major_slice(values, rows, columns)
    }
}

fn as_faer_mut<T>(matrix: ArrayViewMut2<'_, T>) -> MatMut<'_, T> {
    let (rows, columns) = matrix.dim();
    let values = matrix.into_slice().expect("targets are row-major");
    MatMut::from_row_major_slice_mut(values, rows, columns)
}
