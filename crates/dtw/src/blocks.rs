//! Cuts a block of pairs into tasks for the kernel and runs them on all cores.

use ndarray::ArrayView2;
use nnksc_core::{Block, Distance, Progress, Result, Silent};
use rayon::prelude::*;

use crate::real::Real;
use crate::series::Series;
use crate::task::{BatchWidth, Costs, Task};
use crate::{Level, Precision, Settings};

/// Cells × channels in one task: a few milliseconds, so that cores finish together.
const TASK_WORK: usize = 1 << 27;
/// Rows with fewer frames than this in all would not repay interleaving the batch.
const MIN_TASK_FRAMES: usize = 4096;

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
    for (at, &row) in block.rows().iter().enumerate() {
        let own = &mut distances[block.row_start(at)..][..block.row_width(at)];
        let (slots, columns): (Vec<_>, Vec<_>) =
            own.iter_mut().zip(block.columns()).filter(|own| own.0.0.is_nan()).unzip();
        if !columns.is_empty() {
            let redone = in_precision::<f64>(
                series,
                &Block::Rectangle { rows: vec![row], columns },
                settings,
                level,
                &Silent,
            )?;
            slots.into_iter().zip(redone).for_each(|(slot, own)| *slot = own);
        }
    }
    Ok(distances)
}

/// NaN for a pair whose values `R` cannot hold.
fn in_precision<R: Real>(
    series: &[ArrayView2<f64>],
    block: &Block,
    settings: Settings,
    level: Level,
    progress: &dyn Progress,
) -> Result<Vec<Distance>> {
    let narrower = size_of::<f64>() / size_of::<R>();
    let is_small = is_quick(work(series, block), series.first().map_or(0, |own| own.ncols()));
    let together = if is_small { usize::MAX } else { 1 };
    let prepare = |side: &[usize]| {
        side.par_iter()
            .with_min_len(together)
            .map(|&i| Series::<R>::new(series[i].view()))
            .collect::<Vec<_>>()
    };
    let rows = &prepare(block.rows());
    let columns = match block {
        Block::Rectangle { columns, .. } => &prepare(columns),
        Block::Triangle(_) => rows,
    };
    let tasks = cut(block, rows, columns, narrower * level.dispatch(BatchWidth));
    let costs = tasks
        .par_iter()
        .with_min_len(together)
        .with_max_len(1)
        .map(|task| {
            progress.check()?;
            let costs = level.dispatch(Costs { block, rows, columns, task, settings });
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
                let is_held = narrower == 1 || rows[row].is_held(column, cost);
                *slot = if is_held { cost.distance() } else { Distance(f64::NAN) };
            }
        }
    }
    Ok(distances)
}

/// Whether so many cells take no longer than waking another thread, so that the caller's does them alone.
pub fn is_quick(cells: u64, channels: usize) -> bool {
    cells.saturating_mul(channels as u64 + 2) < 1 << 21
}

/// The number of cells in a block's cost matrices, with no band: the unit of progress.
pub fn work(series: &[ArrayView2<f64>], block: &Block) -> u64 {
    let whole = Task { rows: 0..block.rows().len(), columns: 0..block.columns().len() };
    task_work(series, block, &whole)
}

fn task_work(series: &[ArrayView2<f64>], block: &Block, task: &Task) -> u64 {
    let (mut work, mut column_frames, mut next) = (0, 0, task.columns.start);
    for row in task.rows.clone() {
        while next < task.columns_of(block, row).end {
            column_frames += series[block.columns()[next]].nrows() as u64;
            next += 1;
        }
        work += series[block.rows()[row]].nrows() as u64 * column_frames;
    }
    work
}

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
            longest_row * batch.iter().map(|one| one.len() * one.channels).sum::<usize>();
        let height = (TASK_WORK / row_work).max(MIN_TASK_FRAMES.div_ceil(longest_row));
        tasks.extend((first_row..rows.len()).step_by(height).map(|row| Task {
            rows: row..rows.len().min(row + height),
            columns: first..first + batch.len(),
        }));
    }
    tasks
}
