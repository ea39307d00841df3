//! The exact pass, in which each cell also knows where its path began.

use ndarray::{ArrayView2, s};
use nnksc_core::Result;
use pulp::{Simd, WithSimd};

use super::Pair;
use super::zones::{Minima, Zone};
use crate::form::DIFFERENCES;
use crate::wavefront::holds::TOTAL_AND_START;
use crate::wavefront::{Side, Start, Wavefront};

impl Pair<'_> {
    /// Finds the best match of some zones that follow each other.
    ///
    /// If matches may `start` earlier than the zones, their way so far counts as free. A path that is
    /// the cheapest even against those is the true one. Any other gives only a bound.
    pub(super) fn compute(self, zones: &mut [Zone], start: Start) -> Result<()> {
        let origin = zones[0].frames.start;
        let minima = self.level.dispatch(ExactPass { pair: self, zones, start })?;
        for (zone, (last, [cost, column])) in zones.iter_mut().zip(minima) {
            if column >= 0.0 {
                (zone.cost, zone.best) = (cost, Some(origin + column as usize..last + 1));
            } else {
                zone.cost = zone.cost.max(cost);
            }
        }
        Ok(())
    }
}

struct ExactPass<'a, 'z> {
    pair: Pair<'a>,
    zones: &'z [Zone],
    start: Start,
}

impl WithSimd for ExactPass<'_, '_> {
    type Output = Result<Vec<(usize, [f64; TOTAL_AND_START])>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { pair: Pair { query, take, progress, .. }, zones, start } = self;
        let frames = zones[0].frames.start..zones[zones.len() - 1].frames.end;
        let columns = take.slice_move(s![frames.clone(), ..]);
        // Matches are near copies, whose products would lose digits.
        let mut wavefront = Wavefront::<S, f64, _, DIFFERENCES, TOTAL_AND_START>::new(
            simd, &query, &columns, start,
        );
        let mut minima = Minima::new(zones);
        while let Some((column, cells)) = wavefront.next_tile() {
            progress.check()?;
            minima.add(frames.start + column, cells);
        }
        Ok(minima.found)
    }
}

impl Side<f64> for ArrayView2<'_, f64> {
    #[inline(always)]
    fn frames(&self) -> usize {
        self.nrows()
    }

    #[inline(always)]
    fn channels(&self) -> usize {
        self.ncols()
    }

    #[inline(always)]
    fn write<'s>(&self, frame: usize, slots: impl Iterator<Item = &'s mut f64>) -> f64 {
        let mut half_square = 0.0;
        for (channel, slot) in slots.enumerate() {
            *slot = self[[frame, channel]];
            half_square += *slot * *slot / 2.0;
        }
        half_square
    }
}
