//! The calls into faer. Each runs on one thread over a fixed share of the work, because faer's
//! own partitions, and so the last bits of its results, follow the number of threads.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis};
use rayon::prelude::*;

const ROWS_PER_TASK: usize = 256;

/// The ascending eigenvalues of a symmetric matrix, and its eigenvectors, one in each row.
pub(crate) fn eigen(matrix: ArrayView2<f64>) -> Option<(Array1<f64>, Array2<f64>)> {
    let size = matrix.nrows();
    let mut values = Diag::<f64>::zeros(size);
    let mut vectors = Array2::zeros((size, size));
    let params = Default::default();
    let scratch = self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, Par::Seq, params);
    self_adjoint_evd(
        as_faer(matrix),
        values.as_mut(),
        Some(as_faer_mut(vectors.view_mut()).transpose_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        params,
    )
    .ok()?;
    Some((values.column_vector().iter().copied().collect(), vectors))
}

/// `target += factor · left · right`
pub(crate) fn add_product(
    mut target: ArrayViewMut2<f64>,
    factor: f64,
    left: ArrayView2<f64>,
    right: ArrayView2<f64>,
) {
    if left.is_empty() || right.is_empty() {
        return;
    }
    let (left, right) = (as_faer(left), as_faer(right));
    let shares: Vec<_> = target.axis_chunks_iter_mut(Axis(0), ROWS_PER_TASK).collect();
    shares.into_par_iter().enumerate().for_each(|(share, target)| {
        let left = left.subrows(share * ROWS_PER_TASK, target.nrows());
        matmul(as_faer_mut(target), Accum::Add, left, right, factor, Par::Seq);
    });
}

fn as_faer(matrix: ArrayView2<'_, f64>) -> MatRef<'_, f64> {
    let (rows, columns) = matrix.dim();
    let values = matrix.to_slice_memory_order().expect("whole arrays are contiguous");
    if matrix.is_standard_layout() {
        MatRef::from_row_major_slice(values, rows, columns)
    } else {
        MatRef::from_column_major_slice(values, rows, columns)
    }
}

fn as_faer_mut(matrix: ArrayViewMut2<'_, f64>) -> MatMut<'_, f64> {
    let (rows, columns) = matrix.dim();
    let values = matrix.into_slice().expect("targets are row-major");
    MatMut::from_row_major_slice_mut(values, rows, columns)
}
