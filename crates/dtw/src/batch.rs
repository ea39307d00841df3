//! Lays series out so that each SIMD lane holds one of them.

use std::ops::Range;

use aligned_vec::{AVec, avec};
use pulp::Simd;

use crate::band::Band;
use crate::real::Real;
use crate::series::{GROUP, Series};
use crate::settings::Radius;

/// From this many 64-bit lanes on, one vector is a batch. Narrower vectors go in twos, so that each
/// broadcast value serves twice.
const WIDE: usize = 8;

/// The number of vectors in a full batch.
pub(crate) const fn batch_vectors<S: Simd>() -> usize {
    if S::F64_LANES >= WIDE { 1 } else { 2 }
}

/// One number for each series of a batch, in `V` vectors. They are kept in an [`AVec`], since a
/// load that straddles two cache lines costs double.
pub(crate) type Lanes<S, R, const V: usize> = [<R as Real>::Vector<S>; V];

#[inline(always)]
pub(crate) fn splat<S: Simd, R: Real, const V: usize>(simd: S, value: f64) -> Lanes<S, R, V> {
    [R::of(value).splat(simd); V]
}

#[inline(always)]
pub(crate) fn lanes<S: Simd, R: Real>(vectors: &[R::Vector<S>]) -> &[R] {
    bytemuck::cast_slice(vectors)
}

#[inline(always)]
fn lanes_mut<S: Simd, R: Real>(vectors: &mut [R::Vector<S>]) -> &mut [R] {
    bytemuck::cast_slice_mut(vectors)
}

fn longest<R: Real>(series: &[Series<R>]) -> usize {
    series.iter().map(Series::len).max().unwrap_or(0)
}

/// Some channels of several series, interleaved.
///
/// Shorter series are padded with zeros. A cell depends only on the cells before it, so what is
/// computed past the end of a series never reaches its result.
pub(crate) struct Batch<S: Simd, R: Real, const V: usize> {
    pub channels: Range<usize>,
    /// Frame by frame, and within a frame channel by channel.
    pub frames: AVec<Lanes<S, R, V>>,
    pub half_squares: AVec<Lanes<S, R, V>>,
}

impl<S: Simd, R: Real, const V: usize> Batch<S, R, V> {
    #[inline(always)]
    pub fn new(simd: S, series: &[Series<R>], channels: Range<usize>) -> Self {
        let mut frames = avec![splat::<S, R, V>(simd, 0.0); longest(series) * channels.len()];
        let mut half_squares = avec![splat::<S, R, V>(simd, 0.0); longest(series)];
        for (lane, column) in series.iter().enumerate() {
            for (frame, slots) in
                frames.chunks_exact_mut(channels.len()).take(column.len()).enumerate()
            {
                lanes_mut::<S, R>(&mut half_squares[frame])[lane] = column.half_squares[frame];
                for (slot, values) in slots.iter_mut().zip(column.group(frame, channels.clone())) {
                    lanes_mut::<S, R>(slot)[lane] = values[frame % GROUP];
                }
            }
        }
        Self { channels, frames, half_squares }
    }
}

/// The bands of a batch against a series of `rows` frames. They differ where the lengths do.
pub(crate) struct Bands<S: Simd, R: Real, const V: usize> {
    pub rows: usize,
    /// The band that holds every lane's band.
    pub outer: Band,
    /// The band that lies within every lane's band.
    pub inner: Band,
    /// 0 inside a lane's band and infinity outside it, for each diagonal `column - row + rows`.
    /// Empty when there is no band.
    pub penalties: AVec<Lanes<S, R, V>>,
}

impl<S: Simd, R: Real, const V: usize> Bands<S, R, V> {
    #[inline(always)]
    pub fn new(simd: S, rows: usize, series: &[Series<R>], radius: Option<Radius>) -> Self {
        let longest = longest(series);
        let whole = Band::new(rows, longest, None);
        if radius.is_none() {
            return Self { rows, outer: whole, inner: whole, penalties: avec![] };
        }
        let mut outer = Band { behind: 0, ahead: 0 };
        let mut inner = whole;
        let mut penalties = avec![splat::<S, R, V>(simd, f64::INFINITY); rows + longest];
        for (lane, column) in series.iter().enumerate() {
            let band = Band::new(rows, column.len(), radius);
            outer = outer.union(band);
            inner = inner.intersection(band);
            for diagonal in &mut penalties[band.columns(rows, rows + longest)] {
                lanes_mut::<S, R>(diagonal)[lane] = R::of(0.0);
            }
        }
        Self { rows, outer, inner, penalties }
    }
}
