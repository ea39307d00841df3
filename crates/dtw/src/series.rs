//! A series as the kernel reads it, and the rounding bound that guards the kernel's fast form.

use ndarray::ArrayView2;
use nnksc_core::Cost;

/// A cost from inner products is kept only if its relative error is provably below this.
const PROVEN_WITHIN: f64 = 1e-9;

pub(crate) struct Series<'a> {
    values: std::borrow::Cow<'a, [f64]>,
    pub channels: usize,
    /// Half of each frame's squared length.
    pub half_squares: Vec<f64>,
    largest_square: f64,
}

impl<'a> Series<'a> {
    pub fn new(frames: ArrayView2<'a, f64>) -> Self {
        let values = frames.to_slice().map_or_else(|| frames.iter().copied().collect(), Into::into);
        let mut series = Self {
            values,
            channels: frames.ncols(),
            half_squares: Vec::new(),
            largest_square: 0.0,
        };
        for frame in series.values.chunks_exact(series.channels) {
            let square: f64 = frame.iter().map(|value| value * value).sum();
            series.half_squares.push(square / 2.0);
            series.largest_square = series.largest_square.max(square);
        }
        series
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.half_squares.len()
    }

    /// The values from the start of a frame onwards.
    #[inline(always)]
    pub fn values_from(&self, frame: usize) -> &[f64] {
        &self.values[frame * self.channels..]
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
