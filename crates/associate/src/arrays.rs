//! Small operations on matrices whose rows are patterns.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

/// Enough points for a matrix product to run at full speed, and few enough to stay in the cache.
pub(crate) const CHUNK_ROWS: usize = 48;

/// Completes the queries on all cores, in chunks that do not depend on the number of cores.
pub(crate) fn by_chunks(
    queries: ArrayView2<f64>,
    complete: impl Fn(ArrayView2<f64>) -> Vec<Array1<f64>> + Sync,
) -> Array2<f64> {
    let chunks: Vec<_> = queries.axis_chunks_iter(Axis(0), CHUNK_ROWS).collect();
    let rows: Vec<_> = chunks.into_par_iter().with_max_len(1).flat_map_iter(&complete).collect();
    stacked(rows, queries.ncols())
}

pub(crate) fn stacked(rows: impl IntoIterator<Item = Array1<f64>>, width: usize) -> Array2<f64> {
    let values: Vec<_> = rows.into_iter().flatten().collect();
    Array2::from_shape_vec((values.len() / width, width), values).expect("the rows have that width")
}

/// Returns the lowest and the highest value.
pub(crate) fn extent(values: ArrayView1<f64>) -> (f64, f64) {
    let empty = (f64::INFINITY, f64::NEG_INFINITY);
    values.fold(empty, |(low, high), &value| (low.min(value), high.max(value)))
}
