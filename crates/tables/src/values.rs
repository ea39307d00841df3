//! Lays out a recording's values as frames × channels.

use ndarray::{Array2, ArrayView2, Axis};
use nnksc_core::{Error, Result};

/// Few enough rows to stay in the processor's cache while their columns are copied.
pub const ROWS_AT_ONCE: usize = 64;

/// Brings values into row-major order, as recordings are stored frame by frame.
pub fn by_rows(values: Array2<f64>) -> Array2<f64> {
    if values.is_standard_layout() { values } else { copied_by_rows(values.view()) }
}

/// Copies values into row-major order, a block of rows at a time.
pub fn copied_by_rows(values: ArrayView2<f64>) -> Array2<f64> {
    let mut copy = Vec::with_capacity(values.len());
    for block in values.axis_chunks_iter(Axis(0), ROWS_AT_ONCE) {
        let start = copy.len();
        copy.resize(start + block.len(), 0.0);
        for (column, cells) in block.columns().into_iter().enumerate() {
            let rows = copy[start..].chunks_exact_mut(block.ncols());
            rows.zip(cells).for_each(|(row, &cell)| row[column] = cell);
        }
    }
    Array2::from_shape_vec(values.dim(), copy).expect("every value was copied")
}

/// Counts the frames of a recording that was brought to a common length with missing values.
pub fn unpadded_length(values: ArrayView2<f64>) -> Result<usize> {
    let has_value = |&frame: &usize| values.row(frame).iter().any(|value| !value.is_nan());
    let last = (0..values.nrows()).rfind(has_value);
    last.map(|last| last + 1).ok_or_else(|| {
        Error::new("the recording is empty: all its values are missing", "fill it in, or remove it")
    })
}
