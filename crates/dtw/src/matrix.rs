//! Whole matrices, in the caller's order.

use ndarray::{Array2, ArrayView2};
use nnksc_core::{Block, Distance, DistanceRows, Progress, Result};

use crate::{Level, Settings, distances};

/// Bounds what is held beside the result.
const ROWS_AT_ONCE: usize = 512;
/// So many short series stay in the processor's cache.
const COLUMNS_AT_ONCE: usize = 2048;

/// From each of the first `rows` series to each of the others or, without `rows`, among them all.
pub fn matrix(
    series: &[ArrayView2<f64>],
    rows: Option<usize>,
    settings: Settings,
    level: Level,
    progress: &dyn Progress,
) -> Result<DistanceRows> {
    let sorted = |range: std::ops::Range<usize>| {
        let mut order = Vec::from_iter(range);
        order.sort_by_key(|&own| series[own].nrows());
        order
    };
    let (height, width) =
        rows.map_or((series.len(), series.len()), |rows| (rows, series.len() - rows));
    let mut values = Array2::zeros((height, width));
    let mut fill = |block: Block| {
        for ((a, b), Distance(own)) in
            block.pairs().zip(distances(series, &block, settings, level, progress)?)
        {
            match rows {
                Some(rows) => values[[a.min(b), a.max(b) - rows]] = own,
                None => (values[[a, b]], values[[b, a]]) = (own, own),
            }
        }
        Ok(())
    };
    if rows.is_some() {
        // Columns fill the SIMD lanes, so they are the longer side.
        let (a, b) = (sorted(0..height), sorted(height..series.len()));
        let (few, many) = if height <= width { (a, b) } else { (b, a) };
        for rows in few.chunks(ROWS_AT_ONCE) {
            for columns in many.chunks(COLUMNS_AT_ONCE) {
                fill(Block::Rectangle { rows: rows.to_vec(), columns: columns.to_vec() })?;
            }
        }
    } else {
        let order = sorted(0..height);
        for (start, own) in (0..).step_by(ROWS_AT_ONCE).zip(order.chunks(ROWS_AT_ONCE)) {
            fill(Block::Triangle(own.to_vec()))?;
            if start > 0 {
                fill(Block::Rectangle { rows: own.to_vec(), columns: order[..start].to_vec() })?;
            }
        }
    }
    Ok(DistanceRows::new(values))
}
