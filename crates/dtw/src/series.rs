//! A series as the kernel reads it, and the rounding bound that guards the kernel's fast form.

use std::ops::Range;

use ndarray::ArrayView2;
use nnksc_core::Cost;

use crate::real::Real;

/// Frames are stored in groups of this many, the height of the kernel's tallest strip.
pub(crate) const GROUP: usize = 8;
/// Sums of squares from here on come too near the largest f32, which is about 3e38.
const MAX_SQUARES: f64 = 1e36;
/// A cost up to this may be made of terms too small for a normal f32.
const MIN_COST: f64 = 1e-24;

pub(crate) struct Series<R> {
    /// Group by group, and within a group channel by channel, so that one pointer reaches all of
    /// a strip's rows.
    values: Vec<[R; GROUP]>,
    pub channels: usize,
    /// Half of each frame's squared length.
    pub half_squares: Vec<R>,
    largest_square: f64,
}

impl<R: Real> Series<R> {
    pub fn new(frames: ArrayView2<f64>) -> Self {
        let (length, channels) = frames.dim();
        let mut values = vec![[R::of(0.0); GROUP]; length.div_ceil(GROUP) * channels];
        let mut largest_square = 0.0;
        let frames = frames.as_standard_layout();
        let frames = frames.as_slice().expect("it is row-major").chunks_exact(channels);
        let half_squares = frames.enumerate().map(|(frame, frame_values)| {
            let mut half_square = 0.0;
            for (slot, &value) in values[frame / GROUP * channels..].iter_mut().zip(frame_values) {
                slot[frame % GROUP] = R::of(value);
                half_square += value * value / 2.0;
            }
            if 2.0 * half_square > largest_square {
                largest_square = 2.0 * half_square;
            }
            R::of(half_square)
        });
        let half_squares = half_squares.collect();
        Self { values, channels, half_squares, largest_square }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.half_squares.len()
    }

    /// Some channels of the group that holds a frame. The frame is at `frame % GROUP` in each.
    #[inline(always)]
    pub fn group(&self, frame: usize, channels: Range<usize>) -> &[[R; GROUP]] {
        &self.values[frame / GROUP * self.channels..][channels]
    }

    /// Whether a `cost` against `other`, summed from `|a|² + |b|² - 2a·b`, can be trusted.
    ///
    /// With u the unit roundoff, each such step is off by at most `(3·channels + 4)·u·(|a|² + |b|²)`,
    /// and no path has more steps than both series have frames. The test fails for near copies,
    /// and for series that lie far from 0 compared with their distance.
    #[inline(always)]
    pub fn is_accurate(&self, other: &Self, cost: Cost) -> bool {
        let step_error = (3 * self.channels + 4) as f64 * R::ROUNDOFF;
        let steps = (self.len() + other.len()) as f64;
        steps * step_error * (self.largest_square + other.largest_square)
            <= R::PROVEN_WITHIN * cost.0
    }

    /// Whether neither rounding the values to `R` nor its range has spoiled a `cost`. Moving each value
    /// by u moves d by at most u·√(2·steps·(|a|² + |b|²)).
    pub fn is_representable(&self, other: &Self, cost: Cost) -> bool {
        let squares =
            2.0 * (self.len() + other.len()) as f64 * (self.largest_square + other.largest_square);
        let moved = R::ROUNDOFF * squares.sqrt();
        squares < MAX_SQUARES
            && cost.0 > MIN_COST
            && 2.0 * moved <= R::PROVEN_WITHIN * cost.0.sqrt()
    }
}
