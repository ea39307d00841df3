//! The fast pass, which works in f32 and from products, and so gives only lower bounds.
//!
//! With u the unit roundoff, rounding moves a step by at most `(2·channels + 5)·u·(|a|² + |b|²)/2`.
//! The squares are made smaller by more than that, so no step costs more than it truly does.
//! Adding up a path of n steps then gives at most `(1 + u)ⁿ` times its true cost.

use std::ops::Range;

use ndarray::Axis;
use nnksc_core::Result;
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::Pair;
use super::frames::Frames;
use super::zones::{Minima, USUAL_STRETCH, Zone, frames_of};
use crate::form::{self, PRODUCTS};
use crate::real::Real;
use crate::wavefront::holds::TOTAL;
use crate::wavefront::{Side, Start, Wavefront};

/// A take is screened in parts of about so many frames, which keeps paths short enough for f32.
const PART_FRAMES: usize = 1 << 15;
/// A part is at least so many times as long as the frames before it that it has to go through.
const PART_RATIO: usize = 16;
/// The query lies within ±1. A value beyond this is moved in, so that no total overflows.
const MAX_VALUE: f64 = 1e12;
/// A query that moves less is scaled as if it moved so much.
const MIN_SIZE: f64 = 1e-100;
/// A smaller total may be made of terms too small for a normal f32.
const MIN_TOTAL: f64 = 1e-24;

/// Centres and scales values by the query, which keeps the products of a good match small.
struct Scaling {
    centre: Vec<f64>,
    factor: f64,
    /// The factor from a frame's squared length to a safe half of it.
    half: f64,
}

impl Scaling {
    fn of(query: Frames) -> Self {
        let query = query.view();
        let centre = query.mean_axis(Axis(0)).expect("the query has a frame");
        let size = (&query - &centre).fold(MIN_SIZE, |size, value| size.max(value.abs()));
        let margin = (2 * query.ncols() + 8) as f64 * f32::ROUNDOFF;
        Self { centre: centre.to_vec(), factor: size.recip(), half: (1.0 - margin) / 2.0 }
    }

    /// The least that a path of at most so many `steps` can cost, if its scaled `total` is this.
    fn bound(&self, total: f32, steps: usize) -> f64 {
        let growth = ((steps + 1) as f64 * f32::ROUNDOFF).exp();
        let scaled = form::cost::<f32, PRODUCTS>(total).0 / growth;
        if scaled > MIN_TOTAL { scaled / self.factor / self.factor } else { 0.0 }
    }
}

impl Pair<'_> {
    /// Gives each zone of a whole take its bound.
    pub(super) fn screen(self, zones: &mut [Zone]) -> Result<()> {
        let lead = USUAL_STRETCH * self.query.frames();
        let zones_per_part = PART_FRAMES.max(PART_RATIO * lead).div_ceil(zones[0].frames.len());
        let screen_part = |zones: &mut [Zone]| {
            let frames = frames_of(zones);
            self.screen_part(zones, lead.min(frames.start))?;
            self.progress.advance(frames.len() as u64);
            Ok(())
        };
        let cells = self.take.frames().saturating_mul(self.query.frames()) as u64;
        let is_quick = crate::is_quick(cells, self.query.channels());
        let parts = zones.par_chunks_mut(zones_per_part);
        parts.with_min_len(if is_quick { usize::MAX } else { 1 }).try_for_each(screen_part)
    }

    /// Raises the bounds of some zones that follow each other. The pass begins so many frames of `lead`
    /// before them. With none, no match may start before them.
    pub(super) fn screen_part(self, zones: &mut [Zone], lead: usize) -> Result<()> {
        let scaling = &Scaling::of(self.query);
        let Range { start: first, end } = frames_of(zones);
        let frames = first - lead..end;
        let steps = frames.len() + self.query.frames();
        let start = if lead == 0 { Start::AnyColumn } else { Start::AnyColumnOrEarlier };
        let pass = ScreeningPass { pair: self, scaling, frames, start, zones };
        let minima = self.level.dispatch(pass)?;
        for (zone, (_, [total])) in zones.iter_mut().zip(minima) {
            zone.cost = zone.cost.max(scaling.bound(total, steps));
        }
        Ok(())
    }
}

struct ScreeningPass<'a, 'z> {
    pair: Pair<'a>,
    scaling: &'z Scaling,
    frames: Range<usize>,
    start: Start,
    zones: &'z [Zone],
}

impl WithSimd for ScreeningPass<'_, '_> {
    type Output = Result<Vec<(usize, [f32; TOTAL])>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { pair: Pair { query, take, progress, .. }, scaling, frames, start, zones } = self;
        let rows = Scaled { values: query, scaling };
        let columns = Scaled { values: take.part(frames.clone()), scaling };
        let mut wavefront =
            Wavefront::<S, f32, _, PRODUCTS, TOTAL>::new(simd, &rows, &columns, start);
        let mut minima = Minima::new(zones);
        while let Some((column, cells)) = wavefront.next_tile() {
            progress.check()?;
            minima.add(frames.start + column, cells);
        }
        Ok(minima.found)
    }
}

struct Scaled<'a> {
    values: Frames<'a>,
    scaling: &'a Scaling,
}

impl Side<f32> for Scaled<'_> {
    #[inline(always)]
    fn frames(&self) -> usize {
        self.values.frames()
    }

    #[inline(always)]
    fn channels(&self) -> usize {
        self.values.channels()
    }

    #[inline(always)]
    fn write<'s>(&self, frame: usize, slots: impl Iterator<Item = &'s mut f32>) -> f32 {
        let Scaling { centre, factor, half } = self.scaling;
        let mut square = 0.0;
        for ((slot, value), centre) in slots.zip(self.values.frame(frame)).zip(centre) {
            let value = (value - centre) * factor;
            let value = value.clamp(-MAX_VALUE, MAX_VALUE);
            square += value * value;
            *slot = value as f32;
        }
        (half * square) as f32
    }
}
