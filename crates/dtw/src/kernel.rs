//! The main DTW kernel, generic over the instruction set.
//!
//! The columns of the cost matrix are a batch of series, one in each lane. The rows are a single
//! series, whose values are broadcast. A strip of rows moves along the columns with its running
//! totals in registers, so only the strip's last row touches memory.
//!
//! Everything here must inline into `WithSimd::with_simd`, which is where the instruction set is
//! switched on. That rules out closures around vector operations.
use std::ops::Range;

use aligned_vec::{AVec, avec};
use nnksc_core::Cost;
use pulp::Simd;

use crate::batch::{Bands, Batch, Lanes, batch_vectors, lanes, splat};
use crate::level::adders_find_minima;
use crate::real::Real;
use crate::series::{GROUP, Series};
use crate::settings::Radius;
use crate::{form, narrow};

/// A batch's cost matrices against one series, of which only the latest row is kept.
/// The alignment makes the compiler align its register spills too.
#[repr(align(64))]
pub(crate) struct Kernel<'a, S: Simd, R: Real, const V: usize> {
    simd: S,
    columns: &'a [Series<R>],
    radius: Option<Radius>,
    batch: Batch<S, R, V>,
    bands: Bands<S, R, V>,
    totals: AVec<Lanes<S, R, V>>,
    /// The number 1, hidden from the compiler, where the adders also find minima. `a - 1·b` has the
    /// bits of `a - b`, and leaves them to that.
    one: Option<R::Vector<S>>,
}

/// What a strip carries from one column to the next.
struct Strip<'a, S: Simd, R: Real, const V: usize, const ROWS: usize> {
    series: &'a Series<R>,
    first_row: usize,
    one: Option<R::Vector<S>>,
    left: [Lanes<S, R, V>; ROWS],
    above_left: Lanes<S, R, V>,
}

impl<'a, S: Simd, R: Real, const V: usize> Kernel<'a, S, R, V> {
    /// A kernel in which one path warps the given `channels` together.
    #[inline(always)]
    pub fn new(
        simd: S,
        columns: &'a [Series<R>],
        channels: Range<usize>,
        radius: Option<Radius>,
    ) -> Self {
        let batch = Batch::new(simd, columns, channels);
        let totals = avec![splat::<S, R, V>(simd, 0.0); batch.half_squares.len()];
        Self {
            simd,
            columns,
            radius,
            batch,
            bands: Bands::new(simd, 0, columns, None),
            totals,
            one: adders_find_minima().then_some(std::hint::black_box(R::of(1.0)).splat(simd)),
        }
    }

    /// The cost of the series last filled against the one in `lane`.
    #[inline(always)]
    pub fn cost<const FORM: u8>(&self, lane: usize) -> Cost {
        form::cost::<R, FORM>(lanes::<S, R>(&self.totals[self.columns[lane].len() - 1])[lane])
    }

    #[inline(always)]
    pub fn fill<const FORM: u8>(&mut self, series: &Series<R>) {
        if series.len() != self.bands.rows {
            self.bands = Bands::new(self.simd, series.len(), self.columns, self.radius);
        }
        // The other cases are too rare to repay the time that they would take to compile.
        if const { FORM != form::DIFFERENCES && S::F64_LANES > 1 && V == batch_vectors::<S>() }
            && let Some(last_cells) = self.in_narrow_band::<FORM>(series)
        {
            self.totals[series.len() - 1] = last_cells;
            return;
        }
        // Each branch gets loops of its own, which need not ask again.
        if const { FORM == form::ONE_CHANNEL && S::F64_LANES > 1 }
            && let Some(one) = self.one
        {
            self.fill_strips::<FORM>(series, Some(one));
        } else {
            self.fill_strips::<FORM>(series, None);
        }
    }

    #[inline(always)]
    fn fill_strips<const FORM: u8>(&mut self, series: &Series<R>, one: Option<R::Vector<S>>) {
        self.totals.fill(splat::<S, R, V>(self.simd, f64::INFINITY));
        let mut row = 0;
        while row < series.len() {
            // Eight vectors of sums keep two FMA units busy, and still fit in 16 registers.
            row += match series.len() - row {
                8.. if V == 1 => self.fill_strip::<FORM, 8>(series, row, one),
                4.. => self.fill_strip::<FORM, 4>(series, row, one),
                2.. => self.fill_strip::<FORM, 2>(series, row, one),
                _ => self.fill_strip::<FORM, 1>(series, row, one),
            };
        }
    }

    /// The last cells, if all the series have one length and the band is narrow.
    #[inline(always)]
    fn in_narrow_band<const FORM: u8>(&self, series: &Series<R>) -> Option<Lanes<S, R, V>> {
        let (simd, batch) = (self.simd, &self.batch);
        let radius = self.radius?.frames(series.len());
        if self.columns.iter().any(|column| column.len() != series.len()) {
            return None;
        }
        Some(match radius {
            0 => narrow::last_cells::<S, R, V, FORM, 1>(simd, batch, series),
            1 => narrow::last_cells::<S, R, V, FORM, 3>(simd, batch, series),
            2 => narrow::last_cells::<S, R, V, FORM, 5>(simd, batch, series),
            3 => narrow::last_cells::<S, R, V, FORM, 7>(simd, batch, series),
            4 => narrow::last_cells::<S, R, V, FORM, 9>(simd, batch, series),
            _ => return None,
        })
    }

    /// Returns the number of rows filled.
    #[inline(always)]
    fn fill_strip<const FORM: u8, const ROWS: usize>(
        &mut self,
        series: &Series<R>,
        row: usize,
        one: Option<R::Vector<S>>,
    ) -> usize {
        let last_row = row + ROWS - 1;
        let width = self.totals.len();
        let Bands { outer, inner, .. } = self.bands;
        let start = outer.columns(row, width).start;
        let end = outer.columns(last_row, width).end;
        let free_start = inner.columns(last_row, width).start;
        let free_end = inner.columns(row, width).end.max(free_start);

        let unreachable = splat::<S, R, V>(self.simd, f64::INFINITY);
        let above_left = match (row, start) {
            (0, _) => splat::<S, R, V>(self.simd, 0.0),
            (_, 0) => unreachable,
            _ => self.totals[start - 1],
        };
        let mut strip =
            Strip { series, first_row: row, one, left: [unreachable; ROWS], above_left };
        self.advance::<FORM, ROWS, true>(&mut strip, start..free_start);
        self.advance::<FORM, ROWS, false>(&mut strip, free_start..free_end);
        self.advance::<FORM, ROWS, true>(&mut strip, free_end..end);
        ROWS
    }

    /// Moves a strip over `columns`. At the band's `EDGE` some cells are out of bounds.
    #[inline(always)]
    fn advance<const FORM: u8, const ROWS: usize, const EDGE: bool>(
        &mut self,
        strip: &mut Strip<S, R, V, ROWS>,
        columns: Range<usize>,
    ) {
        if columns.is_empty() {
            return;
        }
        let (simd, batch) = (self.simd, &self.batch);
        let channels = if FORM == form::ONE_CHANNEL { 1 } else { batch.channels.len() };
        let group = &strip.series.group(strip.first_row, batch.channels.clone())[..channels];
        // Strips only get shorter, so none straddles two groups; the `min` tells the compiler.
        let offset = (strip.first_row % GROUP).min(GROUP - ROWS);
        let half_squares = &strip.series.half_squares[strip.first_row..][..ROWS];

        let frames =
            batch.frames[columns.start * channels..columns.end * channels].chunks_exact(channels);
        let inputs = frames.zip(&batch.half_squares[columns.clone()]).zip(columns.clone());
        for (total, ((frame, half_square), column)) in self.totals[columns].iter_mut().zip(inputs) {
            // With one channel these are only the rows' values; `step` does the rest.
            let mut steps = [splat::<S, R, V>(simd, 0.0); ROWS];
            for r in 0..ROWS {
                for v in 0..V {
                    if FORM == form::ONE_CHANNEL {
                        steps[r][v] = group[0][offset + r].splat(simd);
                    } else if FORM == form::PRODUCTS {
                        steps[r][v] = R::add(simd, half_square[v], half_squares[r].splat(simd));
                    }
                }
            }
            if FORM != form::ONE_CHANNEL {
                add_channels::<S, R, V, FORM, ROWS>(simd, &mut steps, group, offset, frame);
            }
            if EDGE {
                let diagonal = column + self.bands.rows - strip.first_row;
                let penalties = &self.bands.penalties[diagonal + 1 - ROWS..][..ROWS];
                for r in 0..ROWS {
                    for v in 0..V {
                        steps[r][v] = R::add(simd, steps[r][v], penalties[ROWS - 1 - r][v]);
                    }
                }
            }
            strip.step::<FORM>(simd, &steps, &frame[0], total);
        }
    }
}

impl<S: Simd, R: Real, const V: usize, const ROWS: usize> Strip<'_, S, R, V, ROWS> {
    /// The recurrence, down one column. `total` is the cell above the strip, and becomes its last.
    #[inline(always)]
    fn step<const FORM: u8>(
        &mut self,
        simd: S,
        steps: &[Lanes<S, R, V>; ROWS],
        first_channel: &Lanes<S, R, V>,
        total: &mut Lanes<S, R, V>,
    ) {
        let mut above = *total;
        let mut above_left = std::mem::replace(&mut self.above_left, above);
        // Row by row, so that neighbouring instructions do not wait on each other.
        for r in 0..ROWS {
            for v in 0..V {
                let (left, step) = (self.left[r][v], steps[r][v]);
                // `above` was computed last, so it joins last.
                let cheapest = R::min(simd, R::min(simd, left, above_left[v]), above[v]);
                above[v] = match FORM {
                    form::ONE_CHANNEL => {
                        let gap = match self.one {
                            Some(one) => R::sub_product(simd, one, first_channel[v], step),
                            None => R::sub(simd, step, first_channel[v]),
                        };
                        R::add_product(simd, gap, gap, cheapest)
                    }
                    _ => R::add(simd, step, cheapest),
                };
                (self.left[r][v], above_left[v]) = (above[v], left);
            }
        }
        *total = above;
    }
}

#[inline(always)]
fn add_channels<S: Simd, R: Real, const V: usize, const FORM: u8, const ROWS: usize>(
    simd: S,
    steps: &mut [Lanes<S, R, V>; ROWS],
    group: &[[R; GROUP]],
    offset: usize,
    frame: &[Lanes<S, R, V>],
) {
    for (values, frame) in group.iter().zip(frame) {
        for r in 0..ROWS {
            let a = values[offset + r].splat(simd);
            for v in 0..V {
                steps[r][v] = form::add_channel::<S, R, FORM>(simd, steps[r][v], a, frame[v]);
            }
        }
    }
}
