//! The exact pass, in which each cell also knows where its path began.

use nnksc_core::Result;
use pulp::{Simd, WithSimd};

use super::Pair;
use super::zones::{Minima, Zone, frames_of};
use crate::form::DIFFERENCES;
use crate::wavefront::holds::TOTAL_AND_START;
use crate::wavefront::{Start, Wavefront};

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
        let frames = frames_of(zones);
        let columns = take.part(frames.clone());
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
