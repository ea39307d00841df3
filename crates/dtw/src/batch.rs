//! Lays series out so that each SIMD lane holds one of them.

use std::ops::Range;

use ndarray::ArrayView2;
use pulp::Simd;

use crate::band::Band;

/// Vectors worked on side by side. Each broadcast value then serves twice, and twice as many
/// independent chains hide the latency of min-then-add.
pub(crate) const VECTORS: usize = 2;

/// One number for each series of a batch.
pub(crate) type Lanes<S> = [<S as Simd>::f64s; VECTORS];

pub(crate) const fn lane_count<S: Simd>() -> usize {
    VECTORS * S::F64_LANES
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f64) -> Lanes<S> {
    [simd.splat_f64s(value); VECTORS]
}

#[inline(always)]
pub(crate) fn lanes<S: Simd>(vectors: &Lanes<S>) -> &[f64] {
    bytemuck::cast_slice(vectors)
}

#[inline(always)]
fn lanes_mut<S: Simd>(vectors: &mut Lanes<S>) -> &mut [f64] {
    bytemuck::cast_slice_mut(vectors)
}

/// Interleaves some channels of several series, frame by frame.
///
/// Shorter series are padded with zeros. A cell depends only on the cells before it, so what is
/// computed past the end of a series never reaches its result.
#[inline(always)]
pub(crate) fn interleave<S: Simd>(
    simd: S,
    series: &[ArrayView2<f64>],
    channels: Range<usize>,
) -> Vec<Lanes<S>> {
    let longest = series.iter().map(|one| one.nrows()).max().unwrap_or(0);
    let mut frames = vec![splat(simd, 0.0); longest * channels.len()];
    for (lane, one) in series.iter().enumerate() {
        for (frame, slots) in frames.chunks_exact_mut(channels.len()).take(one.nrows()).enumerate()
        {
            for (slot, channel) in slots.iter_mut().zip(channels.clone()) {
                lanes_mut::<S>(slot)[lane] = one[[frame, channel]];
            }
        }
    }
    frames
}

/// The bands of a batch against a series of `rows` frames. They differ where the lengths do.
pub(crate) struct Bands<S: Simd> {
    pub rows: usize,
    /// Holds every lane's band.
    pub outer: Band,
    /// Lies within every lane's band.
    pub inner: Band,
    /// 0 inside a lane's band and infinity outside it, for each diagonal `column - row + rows`.
    /// Empty when there is no band.
    pub penalties: Vec<Lanes<S>>,
}

impl<S: Simd> Bands<S> {
    #[inline(always)]
    pub fn new(simd: S, rows: usize, series: &[ArrayView2<f64>], radius: Option<usize>) -> Self {
        let longest = series.iter().map(|one| one.nrows()).max().unwrap_or(0);
        let whole = Band::new(rows, longest, None);
        if radius.is_none() {
            return Self { rows, outer: whole, inner: whole, penalties: Vec::new() };
        }
        let mut outer = Band { behind: 0, ahead: 0 };
        let mut inner = whole;
        let mut penalties = vec![splat(simd, f64::INFINITY); rows + longest];
        for (lane, one) in series.iter().enumerate() {
            let band = Band::new(rows, one.nrows(), radius);
            outer = outer.union(band);
            inner = inner.intersection(band);
            for diagonal in &mut penalties[band.columns(rows, rows + longest)] {
                lanes_mut::<S>(diagonal)[lane] = 0.0;
            }
        }
        Self { rows, outer, inner, penalties }
    }
}
