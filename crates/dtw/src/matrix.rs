//! Whole matrices, in the caller's order.

use ndarray::{Array2, ArrayView2};
use nnksc_core::{Block, Distance, DistanceRows, Progress, Result};

use crate::blocks::distances;
use crate::level::Level;
use crate::settings::Settings;

/// A block has at most so many rows, which bounds the memory held beside the result.
const ROWS_AT_ONCE: usize = 512;
/// So many short series stay in the processor's cache.
const COLUMNS_AT_ONCE: usize = 2048;

/// The distances from each of the first `rows` series to each of the others or, without `rows`,
/// among them all.
pub fn matrix(
    series: &[ArrayView2<f64>],
    rows: Option<usize>,
    settings: Settings,
    level: Level,
    progress: &dyn Progress,
) -> Result<DistanceRows> {
    let sorted = |range: std::ops::Range<usize>| {
        let mut order = Vec::from_iter(range);
        order.sort_by_key(|&index| series[index].nrows());
        order
    };
    let (height, width) =
        rows.map_or((series.len(), series.len()), |rows| (rows, series.len() - rows));
    let mut values = Array2::zeros((height, width));
    let mut fill = |block: Block| {
        let distances = distances(series, &block, settings, level, progress)?;
        for ((a, b), Distance(distance)) in block.pairs().zip(distances) {
            match rows {
                Some(rows) => values[[a.min(b), a.max(b) - rows]] = distance,
                None => {
                    values[[a, b]] = distance;
                    values[[b, a]] = distance;
                }
            }
        }
        Ok(())
    };
    if rows.is_some() {
        // Columns fill the SIMD lanes, so they are the longer side.
        let first = sorted(0..height);
        let rest = sorted(height..series.len());
        let (few, many) = if height <= width { (first, rest) } else { (rest, first) };
        for rows in few.chunks(ROWS_AT_ONCE) {
            for columns in many.chunks(COLUMNS_AT_ONCE) {
                fill(Block::Rectangle { rows: rows.to_vec(), columns: columns.to_vec() })?;
            }
        }
    } else {
        let order = sorted(0..height);
        for (start, chunk) in (0..).step_by(ROWS_AT_ONCE).zip(order.chunks(ROWS_AT_ONCE)) {
            fill(Block::Triangle(chunk.to_vec()))?;
            if start > 0 {
                fill(Block::Rectangle { rows: chunk.to_vec(), columns: order[..start].to_vec() })?;
            }
        }
    }
    Ok(DistanceRows::new(values))
}
