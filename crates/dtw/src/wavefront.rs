//! The kernel for a single cost matrix, which has no other pairs to fill the lanes with.
//!
//! Each lane takes a share of the rows, and the columns are cut into tiles. A lane works on the
//! tile that the lane before it has just finished, so all are busy but at the very start and end:
//!
//! ```text
//!           tile 0  tile 1  tile 2  tile 3
//! lane 0    done    done    done    now
//! lane 1    done    done    now
//! lane 2    done    now
//! lane 3    now
//! ```
//!
//! Only one column and one row of each lane's tile are kept. As in the other kernels, everything
//! must inline into `WithSimd::with_simd`.

use std::ops::Range;

use aligned_vec::{AVec, avec};
use pulp::Simd;

use crate::form;
use crate::real::Real;

/// A tile has about so many vectors of values, which stay in the processor's first cache.
const TILE_VECTORS: usize = 512;
/// A narrower tile would not repay starting each strip, and a wider one leaves lanes waiting.
const TILE_WIDTHS: Range<usize> = 8..64;
/// A short matrix gets narrower tiles, so that each lane has about so many.
const TILES_PER_LANE: usize = 4;

/// The frames along one side of a cost matrix.
pub(crate) trait Side<R: Real> {
    fn frames(&self) -> usize;
    fn channels(&self) -> usize;
    /// Writes a frame's values into a slot for each channel, and gives half of its squared length.
    fn write<'s>(&self, frame: usize, slots: impl Iterator<Item = &'s mut R>) -> R;
}

/// Where a path may start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    /// In the first cell.
    Corner,
    /// Anywhere in the first row.
    AnyColumn,
    /// There, or anywhere left of the matrix at no cost. Such a path's column is -1.
    AnyColumnOrEarlier,
}

/// What a cell holds, as a constant parameter: how many numbers.
pub(crate) mod holds {
    /// The total of the cheapest path.
    pub const TOTAL: usize = 1;
    /// That total, and then the column in which the path starts.
    pub const TOTAL_AND_START: usize = 2;
}

/// One cell in each lane.
type Cells<S, R, const HOLDS: usize> = [<R as Real>::Vector<S>; HOLDS];

/// Frames in lanes: for each position, the channels and then the half square.
type Interleaved<S, R> = AVec<<R as Real>::Vector<S>>;

pub(crate) struct Wavefront<'a, S: Simd, R: Real, C, const FORM: u8, const HOLDS: usize> {
    simd: S,
    columns: &'a C,
    start: Start,
    /// Each lane's share of the rows. The last shares are made up with zeros.
    rows: Interleaved<S, R>,
    /// Each lane's tile of the columns.
    tile: Interleaved<S, R>,
    /// The cells above each lane's tile, which become those of its last row.
    above: AVec<Cells<S, R, HOLDS>>,
    /// The cells left of each lane's tile, which become those of its last column.
    left: AVec<Cells<S, R, HOLDS>>,
    above_left: Cells<S, R, HOLDS>,
    /// The lane that has the matrix's last row, and how many of its rows are real.
    last_lane: usize,
    last_height: usize,
    /// How many tiles the first lane has begun.
    begun: usize,
    /// The cells of the matrix's last row in the latest tile.
    finished: Vec<[R; HOLDS]>,
}

impl<'a, S: Simd, R: Real, C: Side<R>, const FORM: u8, const HOLDS: usize>
    Wavefront<'a, S, R, C, FORM, HOLDS>
{
    /// Both sides must have a frame, and the same channels.
    #[inline(always)]
    pub fn new(simd: S, rows: &C, columns: &'a C, start: Start) -> Self {
        let lanes = R::lanes::<S>();
        let stride = Self::stride(rows);
        let height = rows.frames().div_ceil(lanes);
        let width = (TILE_VECTORS / stride).min(columns.frames() / (TILES_PER_LANE * lanes));
        let width = width.clamp(TILE_WIDTHS.start, TILE_WIDTHS.end);

        let zero = R::of(0.0).splat(simd);
        let mut shares = avec![zero; height * stride];
        for row in 0..rows.frames() {
            Self::put(&mut shares[row % height * stride..][..stride], row / height, rows, row);
        }
        let unreachable = [R::of(f64::INFINITY).splat(simd); HOLDS];
        let mut above_left = unreachable;
        set_lane::<S, R, HOLDS>(&mut above_left, 0, 0.0, 0.0);
        Self {
            simd,
            columns,
            start,
            rows: shares,
            tile: avec![zero; width * stride],
            above: avec![unreachable; width],
            left: avec![unreachable; height],
            above_left,
            last_lane: (rows.frames() - 1) / height,
            last_height: (rows.frames() - 1) % height + 1,
            begun: 0,
            finished: Vec::with_capacity(width),
        }
    }

    /// The next cells of the last row, with the column of the first. There are none past its end.
    #[inline(always)]
    pub fn next_tile(&mut self) -> Option<(usize, &[[R; HOLDS]])> {
        let width = self.above.len();
        let tile = self.begun.saturating_sub(self.last_lane);
        let remaining = self.columns.frames().checked_sub(tile * width).filter(|&left| left > 0)?;
        while self.begun <= tile + self.last_lane {
            self.pass_on();
            self.fill_tiles();
        }
        Some((tile * width, &self.finished[..remaining.min(width)]))
    }

    /// The number of vectors that a frame takes.
    #[inline(always)]
    fn stride(side: &C) -> usize {
        match FORM {
            form::ONE_CHANNEL => 1,
            form::PRODUCTS => side.channels() + 1,
            _ => side.channels(),
        }
    }

    /// Writes a frame into one lane of its vectors.
    #[inline(always)]
    fn put(vectors: &mut [R::Vector<S>], lane: usize, side: &C, frame: usize) {
        let channels = if FORM == form::PRODUCTS { vectors.len() - 1 } else { vectors.len() };
        let (values, rest) = vectors.split_at_mut(channels);
        let slots = values.iter_mut().map(|vector| &mut lanes_of::<S, R>(vector)[lane]);
        let half_square = side.write(frame, slots);
        if FORM == form::PRODUCTS {
            lanes_of::<S, R>(&mut rest[0])[lane] = half_square;
        }
    }

    /// Hands each lane's tile and last row to the next lane, and gives the first lane a new tile.
    #[inline(always)]
    fn pass_on(&mut self) {
        shift::<S, R>(&mut self.tile);
        shift::<S, R>(self.above.as_flattened_mut());
        let border = if self.start == Start::Corner { f64::INFINITY } else { 0.0 };
        let first = self.begun * self.above.len();
        let frames = self.tile.chunks_exact_mut(Self::stride(self.columns));
        for ((column, frame), above) in (first..).zip(frames).zip(self.above.iter_mut()) {
            // No cell depends on those after it, so it does not matter what lies past the end.
            Self::put(frame, 0, self.columns, column.min(self.columns.frames() - 1));
            // The first row is entered by a diagonal step, so a path from here starts one later.
            set_lane::<S, R, HOLDS>(above, 0, border, (column + 1) as f64);
        }
        // One lane after another comes to the first tile.
        if self.start == Start::AnyColumnOrEarlier && self.begun <= self.last_lane {
            let corner = (self.begun > 0).then_some(&mut self.above_left);
            for cells in self.left.iter_mut().chain(corner) {
                set_lane::<S, R, HOLDS>(cells, self.begun, 0.0, -1.0);
            }
        }
        self.begun += 1;
    }

    #[inline(always)]
    fn fill_tiles(&mut self) {
        let mut above_left =
            std::mem::replace(&mut self.above_left, self.above[self.above.len() - 1]);
        let mut row = 0;
        while row < self.left.len() {
            // A strip ends at the matrix's last row, since only a strip's last row is kept.
            let end = if row < self.last_height { self.last_height } else { self.left.len() };
            row += match end - row {
                8.. if HOLDS == holds::TOTAL => self.fill_strip::<8>(row, &mut above_left),
                4.. => self.fill_strip::<4>(row, &mut above_left),
                2.. => self.fill_strip::<2>(row, &mut above_left),
                _ => self.fill_strip::<1>(row, &mut above_left),
            };
            if row == self.last_height {
                let in_lane = |cells: &mut Cells<S, R, HOLDS>| {
                    cells.each_mut().map(|part| lanes_of::<S, R>(part)[self.last_lane])
                };
                self.finished.clear();
                self.finished.extend(self.above.iter_mut().map(in_lane));
            }
        }
    }

    /// Moves some rows across the tiles, and returns their number. `corner` is the cell above and
    /// left of the strip, and becomes that of the next.
    #[inline(always)]
    fn fill_strip<const ROWS: usize>(
        &mut self,
        first_row: usize,
        corner: &mut Cells<S, R, HOLDS>,
    ) -> usize {
        let simd = self.simd;
        let stride = Self::stride(self.columns);
        let channels = if FORM == form::PRODUCTS { stride - 1 } else { stride };
        let rows: [_; ROWS] =
            std::array::from_fn(|r| &self.rows[(first_row + r) * stride..][..stride]);
        let kept = self.left[first_row..].first_chunk_mut::<ROWS>().expect("the strip fits");
        let mut left = *kept;
        let mut above_left = std::mem::replace(corner, left[ROWS - 1]);

        for (frame, last) in self.tile.chunks_exact(stride).zip(self.above.iter_mut()) {
            let mut steps = [frame[0]; ROWS];
            for r in 0..ROWS {
                steps[r] = form::begin::<S, R, FORM>(simd, rows[r][stride - 1], frame[stride - 1]);
            }
            for channel in 0..channels {
                for r in 0..ROWS {
                    let (a, b) = (rows[r][channel], frame[channel]);
                    steps[r] = form::add_channel::<S, R, FORM>(simd, steps[r], a, b);
                }
            }
            let mut above = *last;
            let mut diagonal = std::mem::replace(&mut above_left, above);
            for r in 0..ROWS {
                above = cheapest::<S, R, HOLDS>(simd, diagonal, above, left[r]);
                above[0] = form::total::<S, R, FORM>(simd, steps[r], above[0]);
                diagonal = std::mem::replace(&mut left[r], above);
            }
            *last = above;
        }
        *kept = left;
        ROWS
    }
}

/// The cell with the least total. Of equal ones, the first is taken.
#[inline(always)]
fn cheapest<S: Simd, R: Real, const HOLDS: usize>(
    simd: S,
    diagonal: Cells<S, R, HOLDS>,
    above: Cells<S, R, HOLDS>,
    left: Cells<S, R, HOLDS>,
) -> Cells<S, R, HOLDS> {
    let mut best = diagonal;
    // Where the order does not matter, `above` joins last, as it was computed last.
    for other in if HOLDS == holds::TOTAL { [left, above] } else { [above, left] } {
        for part in 1..HOLDS {
            best[part] = R::if_less(simd, other[0], best[0], other[part], best[part]);
        }
        best[0] = R::min(simd, best[0], other[0]);
    }
    best
}

#[inline(always)]
fn lanes_of<S: Simd, R: Real>(vector: &mut R::Vector<S>) -> &mut [R] {
    bytemuck::cast_slice_mut(std::slice::from_mut(vector))
}

#[inline(always)]
fn set_lane<S: Simd, R: Real, const HOLDS: usize>(
    cells: &mut Cells<S, R, HOLDS>,
    lane: usize,
    total: f64,
    start: f64,
) {
    for (vector, part) in cells.iter_mut().zip([total, start]) {
        lanes_of::<S, R>(vector)[lane] = R::of(part);
    }
}

/// Moves each number to the next lane. The first lanes are left to be overwritten.
#[inline(always)]
fn shift<S: Simd, R: Real>(vectors: &mut [R::Vector<S>]) {
    let numbers: &mut [R] = bytemuck::cast_slice_mut(vectors);
    numbers.copy_within(..numbers.len() - 1, 1);
}
