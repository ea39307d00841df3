//! A series as the kernel reads it, and the rounding bound that guards the kernel's fast form.

use std::ops::Range;

use ndarray::ArrayView2;
use nnksc_core::Cost;

/// A cost from inner products is kept only if its relative error is provably below this.
const PROVEN_WITHIN: f64 = 1e-9;

/// Frames are stored in groups of this many, the height of the kernel's tallest strip.
pub(crate) const GROUP: usize = 8;

pub(crate) struct Series {
    /// Group by group, and within a group channel by channel, so that one pointer reaches all of
    /// a strip's rows.
    values: Vec<[f64; GROUP]>,
    pub channels: usize,
    /// Half of each frame's squared length.
    pub half_squares: Vec<f64>,
    largest_square: f64,
}

impl Series {
    pub fn new(frames: ArrayView2<f64>) -> Self {
        let (length, channels) = frames.dim();
        let mut values = vec![[0.0; GROUP]; length.div_ceil(GROUP) * channels];
        let mut half_squares = vec![0.0; length];
        for (frame, half_square) in half_squares.iter_mut().enumerate() {
            for (slot, &value) in
                values[frame / GROUP * channels..].iter_mut().zip(frames.row(frame))
            {
                slot[frame % GROUP] = value;
                *half_square += value * value / 2.0;
            }
        }
        let largest_square = 2.0 * half_squares.iter().copied().fold(0.0, f64::max);
        Self { values, channels, half_squares, largest_square }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.half_squares.len()
    }

    /// Some channels of the group that holds a frame. The frame is at `frame % GROUP` in each.
    #[inline(always)]
    pub fn group(&self, frame: usize, channels: Range<usize>) -> &[[f64; GROUP]] {
        &self.values[frame / GROUP * self.channels..][channels]
    }

    /// Whether a `cost` against `other`, summed from `|a|² + |b|² - 2a·b`, can be trusted.
    ///
    /// With u the unit roundoff, each such step is off by at most `(3·channels + 4)·u·(|a|² + |b|²)`,
    /// and no path has more steps than both series have frames. The test fails for near copies,
    /// and for series that lie far from 0 compared with their distance.
    #[inline(always)]
    pub fn is_accurate(&self, other: &Self, cost: Cost) -> bool {
        let step_error = (3 * self.channels + 4) as f64 * (f64::EPSILON / 2.0);
        let steps = (self.len() + other.len()) as f64;
        steps * step_error * (self.largest_square + other.largest_square) <= PROVEN_WITHIN * cost.0
    }
}
