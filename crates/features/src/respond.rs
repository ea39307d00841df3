//! Slides a bank over a recording. A shapelet's response is its distance, negated.

use pulp::Simd;

use crate::bank::{Bank, FLAT_BELOW, Kind};
use crate::lanes::{Lanes, PerKernel};
use crate::signal::Signal;

/// So many positions are computed together, which hides the wait for each sum.
const BLOCK: usize = 8;

/// Its buffers are reused from one bank to the next.
#[derive(Default)]
pub(crate) struct Slider {
    /// Each series that the bank sees, with room on both sides.
    points: Vec<f32>,
    series_length: usize,
    /// The points of room before each series.
    lead: usize,
    positions: usize,
    responses: Vec<PerKernel>,
}

impl Slider {
    /// The bank's responses at each of its positions, of which there is at least one.
    #[inline(always)]
    pub fn respond<S: Simd, const N: usize>(
        &mut self,
        zero: Lanes<S, N>,
        bank: &Bank,
        signal: &Signal,
    ) -> &[PerKernel] {
        self.lay_out(bank, signal);
        let length = bank.length();
        let mut squares = zero;
        for tap in &bank.taps {
            squares = zero.load(tap).times_plus(zero.load(tap), squares);
        }
        self.responses.resize(self.positions.next_multiple_of(BLOCK), PerKernel::default());
        let (blocks, _) = self.responses.as_chunks_mut::<BLOCK>();
        for (block, responses) in blocks.iter_mut().enumerate() {
            let windows = Windows {
                points: &self.points[block * BLOCK..],
                series_length: self.series_length,
                gap: bank.grid.gap,
            };
            let mut products = [zero; BLOCK];
            for (series, taps) in bank.taps.chunks_exact(length).enumerate() {
                for (tap, weights) in taps.iter().enumerate() {
                    let (weights, points) = (zero.load(weights), windows.at(series, tap));
                    for position in 0..BLOCK {
                        products[position] =
                            zero.splat(points[position]).times_plus(weights, products[position]);
                    }
                }
            }
            if let Kind::Shapelet { is_normalised } = bank.kind {
                let sizes = windows.sizes(zero, bank, is_normalised);
                for (position, product) in products.iter_mut().enumerate() {
                    let both = squares.plus(zero.splat(sizes.squares[position]));
                    let square = product.times_plus(zero.splat(sizes.factors[position]), both);
                    *product = zero.minus(square.max(zero).sqrt());
                }
            }
            for position in 0..BLOCK {
                responses[position] = products[position].values();
            }
        }
        &self.responses[..self.positions]
    }

    /// Smooths the channels that the bank sees, and gives the number of its positions.
    #[inline(always)]
    pub fn lay_out(&mut self, bank: &Bank, signal: &Signal) -> usize {
        let (count, span) = (signal.points(bank.grid), bank.span());
        self.positions = if bank.is_padded { count } else { count.saturating_sub(span).max(1) };
        self.lead = (self.positions + span - count) / 2;
        self.series_length = self.positions.next_multiple_of(BLOCK) + span;
        self.points.clear();
        self.points.resize(self.series_length * bank.series_count(), 0.0);
        let (lead, end) = (self.lead, self.lead + count);
        for (slot, &channel) in bank.channels.iter().enumerate() {
            let (series, factor) = match &bank.kind {
                Kind::Convolution { signs } => (0, signs[slot]),
                Kind::Shapelet { .. } => (slot, 1.0),
            };
            let points = &mut self.points[series * self.series_length..][lead..end];
            signal.add_smoothed(channel, bank.grid, factor, points);
        }
        // Past the ends a padded convolution sees the training mean, and so learns of posture.
        if !(bank.is_convolution() && bank.is_padded) {
            for points in self.points.chunks_exact_mut(self.series_length) {
                let (first, last) = (points[lead], points[end - 1]);
                points[..lead].fill(first);
                points[end..].fill(last);
            }
        }
        self.positions
    }

    /// The points under the taps at a position, after [`Self::lay_out`], and the first of them
    /// that lies in the recording.
    pub fn window(&self, bank: &Bank, position: usize) -> (Vec<f32>, usize) {
        let series = self.points.chunks_exact(self.series_length);
        let points = series.flat_map(|points| {
            points[position..].iter().step_by(bank.grid.gap).take(bank.length())
        });
        (points.copied().collect(), position.saturating_sub(self.lead))
    }
}

/// The windows at a block's positions.
#[derive(Clone, Copy)]
struct Windows<'a> {
    points: &'a [f32],
    series_length: usize,
    gap: usize,
}

/// The squared distance to a shapelet is its own square, plus `squares`, plus `factors` times the
/// product with it.
struct Sizes {
    squares: [f32; BLOCK],
    factors: [f32; BLOCK],
}

impl<'a> Windows<'a> {
    #[inline(always)]
    fn at(self, series: usize, tap: usize) -> &'a [f32; BLOCK] {
        let points = &self.points[series * self.series_length + tap * self.gap..];
        points.first_chunk().expect("each series has room for a whole last block")
    }

    /// Here a lane holds a position.
    #[inline(always)]
    fn sizes<S: Simd, const N: usize>(
        self,
        zero: Lanes<S, N>,
        bank: &Bank,
        is_normalised: bool,
    ) -> Sizes {
        let length = bank.length();
        let mut total = zero;
        for series in 0..bank.channels.len() {
            let (mut sums, mut squares) = (zero, zero);
            for tap in 0..length {
                let points = zero.load(self.at(series, tap));
                sums = sums.plus(points);
                squares = points.times_plus(points, squares);
            }
            if is_normalised {
                let means = sums.times(zero.splat(1.0 / length as f32));
                squares = squares.minus(sums.times(means)).max(zero);
            }
            total = total.plus(squares);
        }
        let mut sizes = Sizes { squares: total.values(), factors: [-2.0; BLOCK] };
        if is_normalised {
            for position in 0..BLOCK {
                let factor = normalising_factor(sizes.squares[position], bank.taps.len());
                sizes.squares[position] *= factor * factor;
                sizes.factors[position] *= factor;
            }
        }
        sizes
    }
}

/// Takes centred points with this sum of squares to length 1, or towards 0 if they are flat.
#[inline(always)]
pub(crate) fn normalising_factor(squares: f32, points: usize) -> f32 {
    1.0 / (squares + FLAT_BELOW * points as f32).sqrt()
}
