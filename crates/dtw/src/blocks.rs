//! Cuts a block of pairs into tasks for the kernel and runs them on all cores.

use std::marker::PhantomData;

use ndarray::ArrayView2;
use nnksc_core::{Block, Distance, Progress, Result, Silent};
use rayon::prelude::*;

use crate::level::Level;
use crate::pairwise::{self, Pairwise};
use crate::real::Real;
use crate::series::Series;
use crate::settings::{Precision, Settings};
use crate::task::{BatchWidth, Costs, Task};

/// Cells × channels in one task: a few milliseconds, so that cores finish together.
const TASK_WORK: usize = 1 << 27;
/// Rows with fewer frames than this in all would not repay interleaving the batch.
const MIN_TASK_FRAMES: usize = 4096;
/// Beside its channels, a cell's recurrence takes about as long as this many more.
const RECURRENCE_CHANNELS: u64 = 2;
/// Cells × channels that take about as long as waking another thread.
const WAKING_WORK: u64 = 1 << 21;

/// The distances of a block's pairs, in the block's order.
///
/// Each series is frames × channels. All must be finite, have at least one frame, and have the
/// same channels. Lanes finish together when the block's columns are sorted by length.
/// `progress` advances by [`work`] in all, and only it can make this fail.
pub fn distances(
    series: &[ArrayView2<f64>],
    block: &Block,
    settings: Settings,
    level: Level,
    progress: &dyn Progress,
) -> Result<Vec<Distance>> {
    if settings.precision == Precision::F64 {
        return in_precision::<f64>(series, block, settings, level, progress);
    }
    let mut distances = in_precision::<f32>(series, block, settings, level, progress)?;
    // The pairs that f32 cannot hold are computed again in f64.
    for (position, &row) in block.rows().iter().enumerate() {
        let of_row = &mut distances[block.row_start(position)..][..block.row_width(position)];
        let pairs = of_row.iter_mut().zip(block.columns());
        let (slots, columns): (Vec<_>, Vec<_>) =
            pairs.filter(|(distance, _)| distance.0.is_nan()).unzip();
        if !columns.is_empty() {
            let failed = Block::Rectangle { rows: vec![row], columns };
            let redone = in_precision::<f64>(series, &failed, settings, level, &Silent)?;
            slots.into_iter().zip(redone).for_each(|(slot, distance)| *slot = distance);
        }
    }
    Ok(distances)
}

/// The distances computed in `R`, with NaN for a pair whose values `R` cannot hold.
fn in_precision<R: Real>(
    series: &[ArrayView2<f64>],
    block: &Block,
    settings: Settings,
    level: Level,
    progress: &dyn Progress,
) -> Result<Vec<Distance>> {
    let lanes_per_f64 = size_of::<f64>() / size_of::<R>();
    let is_small = is_quick(work(series, block), series.first().map_or(0, |first| first.ncols()));
    let min_per_thread = if is_small { usize::MAX } else { 1 };
    let prepare = |side: &[usize]| {
        side.par_iter()
            .with_min_len(min_per_thread)
            .map(|&index| Series::<R>::new(series[index].view()))
            .collect::<Vec<_>>()
    };
    let rows = &prepare(block.rows());
    let columns = match block {
        Block::Rectangle { columns, .. } => &prepare(columns),
        Block::Triangle(_) => rows,
    };
    let width = level.dispatch(BatchWidth::<R>(PhantomData));
    let tasks = cut(block, rows, columns, width);
    let costs = tasks
        .par_iter()
        .with_min_len(min_per_thread)
        .with_max_len(1)
        .map(|task| {
            progress.check()?;
            let costs = Costs { block, rows, columns, task, settings };
            let costs = match pairwise::is_faster(&costs, width) {
                true => level.dispatch(Pairwise(costs)),
                false => level.dispatch(costs),
            };
            progress.advance(task_work(series, block, task));
            Ok(costs)
        })
        .collect::<Result<Vec<_>>>()?;

    let mut distances = vec![Distance(0.0); block.pair_count()];
    for (task, costs) in tasks.iter().zip(costs) {
        for (row, costs) in task.rows.clone().zip(costs.chunks_exact(task.columns.len())) {
            let slots = &mut distances[block.row_start(row)..][task.columns_of(block, row)];
            for ((slot, &cost), column) in
                slots.iter_mut().zip(costs).zip(&columns[task.columns.clone()])
            {
                let is_representable =
                    lanes_per_f64 == 1 || rows[row].is_representable(column, cost);
                *slot = if is_representable { cost.distance() } else { Distance(f64::NAN) };
            }
        }
    }
    Ok(distances)
}

/// Whether so many cells take no longer than waking another thread, so that the caller's does them alone.
pub fn is_quick(cells: u64, channels: usize) -> bool {
    cells.saturating_mul(channels as u64 + RECURRENCE_CHANNELS) < WAKING_WORK
}

/// The number of cells in a block's cost matrices, with no band: the unit of progress.
pub fn work(series: &[ArrayView2<f64>], block: &Block) -> u64 {
    let whole = Task { rows: 0..block.rows().len(), columns: 0..block.columns().len() };
    task_work(series, block, &whole)
}

fn task_work(series: &[ArrayView2<f64>], block: &Block, task: &Task) -> u64 {
    let mut work = 0;
    let mut column_frames = 0;
    let mut next = task.columns.start;
    for row in task.rows.clone() {
        while next < task.columns_of(block, row).end {
            column_frames += series[block.columns()[next]].nrows() as u64;
            next += 1;
        }
        work += series[block.rows()[row]].nrows() as u64 * column_frames;
    }
    work
}

/// Cuts a block into tasks of at most `width` columns.
fn cut<R: Real>(
    block: &Block,
    rows: &[Series<R>],
    columns: &[Series<R>],
    width: usize,
) -> Vec<Task> {
    let longest_row = rows.iter().map(Series::len).max().unwrap_or(1);
    let mut tasks = Vec::new();
    let mut first_row = 0;
    for (first, batch) in (0..).step_by(width).zip(columns.chunks(width)) {
        while first_row < rows.len() && block.row_width(first_row) <= first {
            first_row += 1;
        }
        let row_work =
            longest_row * batch.iter().map(|column| column.len() * column.channels).sum::<usize>();
        let height = (TASK_WORK / row_work).max(MIN_TASK_FRAMES.div_ceil(longest_row));
        tasks.extend((first_row..rows.len()).step_by(height).map(|row| Task {
            rows: row..rows.len().min(row + height),
            columns: first..first + batch.len(),
        }));
    }
    tasks
}
