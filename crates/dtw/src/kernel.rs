//! The one DTW kernel, generic over the instruction set.
//!
//! The columns of the cost matrix are a batch of series, one in each lane. The rows are a single
//! series, whose values are broadcast. A strip of rows moves along the columns with its running
//! totals in registers, so only the strip's last row touches memory.
//!
//! Everything here must inline into [`WithSimd::with_simd`], which is where the instruction set
//! is switched on. That rules out closures around vector operations.
#![expect(clippy::needless_range_loop, reason = "constant bounds unroll into registers")]

use std::ops::Range;

use ndarray::ArrayView2;
use nnksc_core::Cost;
use pulp::{Simd, WithSimd};

use crate::batch::{Bands, Lanes, VECTORS, interleave, lanes, splat};
use crate::{Settings, Warping};

/// Stands for a channel count that is not known at compile time.
const ANY: usize = 0;

/// The costs of every row series against every series of one batch, row by row.
pub(crate) struct RowsAgainstBatch<'a> {
    pub rows: &'a [ArrayView2<'a, f64>],
    pub batch: &'a [ArrayView2<'a, f64>],
    pub settings: Settings,
}

impl WithSimd for RowsAgainstBatch<'_> {
    type Output = Vec<Cost>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Cost> {
        let channels = self.batch[0].ncols();
        let per_path = match self.settings.warping {
            Warping::Dependent => channels,
            Warping::Independent => 1,
        };
        let mut costs = vec![Cost(0.0); self.rows.len() * self.batch.len()];
        for first in (0..channels).step_by(per_path) {
            let path = first..first + per_path;
            // With few channels the loop over them costs as much as the work inside it.
            match per_path {
                1 => self.add_costs::<S, 1>(simd, path, &mut costs),
                2 => self.add_costs::<S, 2>(simd, path, &mut costs),
                3 => self.add_costs::<S, 3>(simd, path, &mut costs),
                _ => self.add_costs::<S, ANY>(simd, path, &mut costs),
            }
        }
        costs
    }
}

impl RowsAgainstBatch<'_> {
    #[inline(always)]
    fn add_costs<S: Simd, const CHANNELS: usize>(
        &self,
        simd: S,
        channels: Range<usize>,
        costs: &mut [Cost],
    ) {
        let frames = interleave(simd, self.batch, channels.clone());
        let mut matrix = Matrix::<S, CHANNELS> {
            simd,
            bands: Bands::new(simd, self.rows[0].nrows(), self.batch, self.settings.radius),
            totals: vec![splat(simd, 0.0); frames.len() / channels.len()],
            strip_values: Vec::new(),
            frames,
            channels,
        };
        for (series, costs) in self.rows.iter().zip(costs.chunks_exact_mut(self.batch.len())) {
            if series.nrows() != matrix.bands.rows {
                matrix.bands = Bands::new(simd, series.nrows(), self.batch, self.settings.radius);
            }
            matrix.fill(series);
            for (lane, (cost, column)) in costs.iter_mut().zip(self.batch).enumerate() {
                cost.0 += lanes::<S>(&matrix.totals[column.nrows() - 1])[lane];
            }
        }
    }
}

/// A batch's cost matrices, of which only the latest row is kept.
struct Matrix<S: Simd, const CHANNELS: usize> {
    simd: S,
    channels: Range<usize>,
    frames: Vec<Lanes<S>>,
    bands: Bands<S>,
    totals: Vec<Lanes<S>>,
    /// The current strip's rows, channel by channel.
    strip_values: Vec<f64>,
}

/// What a strip carries from one column to the next.
struct Strip<S: Simd, const ROWS: usize> {
    first_row: usize,
    left: [Lanes<S>; ROWS],
    above_left: Lanes<S>,
}

impl<S: Simd, const CHANNELS: usize> Matrix<S, CHANNELS> {
    #[inline(always)]
    fn fill(&mut self, series: &ArrayView2<f64>) {
        self.totals.fill(splat(self.simd, f64::INFINITY));
        let mut row = 0;
        while row < series.nrows() {
            row += match series.nrows() - row {
                4.. => self.fill_strip::<4>(series, row),
                _ => self.fill_strip::<1>(series, row),
            };
        }
    }

    /// Returns the number of rows filled.
    #[inline(always)]
    fn fill_strip<const ROWS: usize>(&mut self, series: &ArrayView2<f64>, row: usize) -> usize {
        self.strip_values.resize(ROWS * self.channels.len(), 0.0);
        let (values, _) = self.strip_values.as_chunks_mut::<ROWS>();
        for (values, channel) in values.iter_mut().zip(self.channels.clone()) {
            for r in 0..ROWS {
                values[r] = series[[row + r, channel]];
            }
        }

        let (last_row, width) = (row + ROWS - 1, self.totals.len());
        let Bands { outer, inner, .. } = self.bands;
        let (start, end) = (outer.columns(row, width).start, outer.columns(last_row, width).end);
        let free_start = inner.columns(last_row, width).start;
        let free_end = inner.columns(row, width).end.max(free_start);

        let unreachable = splat(self.simd, f64::INFINITY);
        let above_left = match (row, start) {
            (0, _) => splat(self.simd, 0.0),
            (_, 0) => unreachable,
            _ => self.totals[start - 1],
        };
        let mut strip = Strip { first_row: row, left: [unreachable; ROWS], above_left };
        self.advance::<ROWS, true>(&mut strip, start..free_start);
        self.advance::<ROWS, false>(&mut strip, free_start..free_end);
        self.advance::<ROWS, true>(&mut strip, free_end..end);
        ROWS
    }

    /// Moves a strip over `columns`. At the band's `EDGE` some cells are out of bounds.
    #[inline(always)]
    fn advance<const ROWS: usize, const EDGE: bool>(
        &mut self,
        strip: &mut Strip<S, ROWS>,
        columns: Range<usize>,
    ) {
        let simd = self.simd;
        let channels = if CHANNELS == ANY { self.channels.len() } else { CHANNELS };
        let values = &self.strip_values.as_chunks::<ROWS>().0[..channels];
        let mut frames = &self.frames[columns.start * channels..columns.end * channels];
        for (total, column) in self.totals[columns.clone()].iter_mut().zip(columns) {
            let frame;
            (frame, frames) = frames.split_at(channels);
            let penalties = if EDGE {
                let diagonal = column + self.bands.rows - strip.first_row;
                &self.bands.penalties[diagonal + 1 - ROWS..][..ROWS]
            } else {
                &[]
            };
            let steps = if CHANNELS == 1 { None } else { Some(step_costs(simd, values, frame)) };
            for v in 0..VECTORS {
                let mut above = total[v];
                let mut above_left = std::mem::replace(&mut strip.above_left[v], above);
                for r in 0..ROWS {
                    let left = strip.left[r][v];
                    // `above` was computed last, so it joins last.
                    let cheapest = simd.min_f64s(simd.min_f64s(left, above_left), above);
                    above = match &steps {
                        Some(steps) => simd.add_f64s(steps[r][v], cheapest),
                        None => {
                            let gap = simd.sub_f64s(simd.splat_f64s(values[0][r]), frame[0][v]);
                            simd.mul_add_f64s(gap, gap, cheapest)
                        }
                    };
                    if EDGE {
                        above = simd.max_f64s(above, penalties[ROWS - 1 - r][v]);
                    }
                    strip.left[r][v] = above;
                    above_left = left;
                }
                total[v] = above;
            }
        }
    }
}

/// The squared distances from a strip's rows to one frame of the batch.
#[inline(always)]
fn step_costs<S: Simd, const ROWS: usize>(
    simd: S,
    values: &[[f64; ROWS]],
    frame: &[Lanes<S>],
) -> [Lanes<S>; ROWS] {
    let mut sums = [splat(simd, 0.0); ROWS];
    for (values, frame) in values.iter().zip(frame) {
        for r in 0..ROWS {
            let value = simd.splat_f64s(values[r]);
            for v in 0..VECTORS {
                let gap = simd.sub_f64s(value, frame[v]);
                sums[r][v] = simd.mul_add_f64s(gap, gap, sums[r][v]);
            }
        }
    }
    sums
}
