//! A task whose pairs are too few to fill the lanes, done one pair at a time.

use std::ops::Range;

use nnksc_core::Cost;
use pulp::{Simd, WithSimd};

use crate::form;
use crate::level::apart;
use crate::real::Real;
use crate::series::{GROUP, Series};
use crate::task::Costs;
use crate::wavefront::{Side, Start, Wavefront, holds};

/// Setting up and passing tiles between lanes cost as much as so many more frames on each side, for
/// each lane of a batch.
const EXTRA_FRAMES_PER_LANE: f64 = 6.0;
/// A cell takes so many times as long as in a full batch.
const SLOWDOWN: f64 = 1.1;

/// Gives what [`Costs`] gives, bit for bit.
pub(crate) struct Pairwise<'a, R>(pub Costs<'a, R>);

/// Whether one pair at a time is faster than a batch of up to `width` series.
pub(crate) fn is_faster<R: Real>(costs: &Costs<R>, width: usize) -> bool {
    let Costs { block, rows, columns, task, settings } = *costs;
    if settings.radius.is_some() {
        return false;
    }
    let extra = EXTRA_FRAMES_PER_LANE * width as f64;
    let longest = columns[task.columns.clone()].iter().map(Series::len).max().unwrap_or(0);
    let batch_frames = (longest * task.columns.len().next_multiple_of(width.div_ceil(2))) as f64;
    let saving = |row: usize| {
        let paired = columns[task.columns_of(block, row)].iter();
        let paired_frames: f64 = paired.map(|column| column.len() as f64 + extra).sum();
        let frames = rows[row].len() as f64;
        frames * batch_frames - SLOWDOWN * (frames + extra) * paired_frames
    };
    task.rows.clone().map(saving).sum::<f64>() > 0.0
}

impl<R: Real> WithSimd for Pairwise<'_, R> {
    type Output = Vec<Cost>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Cost> {
        let Self(costs) = self;
        let is_by_channel = costs.is_by_channel();
        let Costs { block, rows, columns, task, .. } = costs;
        let mut costs = vec![Cost(0.0); task.rows.len() * task.columns.len()];
        for (row, costs) in task.rows.clone().zip(costs.chunks_exact_mut(task.columns.len())) {
            let series = &rows[row];
            let all = 0..series.channels;
            for (cost, other) in costs.iter_mut().zip(&columns[task.columns_of(block, row)]) {
                if is_by_channel {
                    for channel in all.clone() {
                        let one = channel..channel + 1;
                        cost.0 +=
                            cost_of::<S, R, { form::ONE_CHANNEL }>(simd, series, other, one).0;
                    }
                    continue;
                }
                *cost = cost_of::<S, R, { form::PRODUCTS }>(simd, series, other, all.clone());
                if !series.is_accurate(other, *cost) {
                    *cost =
                        cost_of::<S, R, { form::DIFFERENCES }>(simd, series, other, all.clone());
                }
            }
        }
        costs
    }
}

#[inline(always)]
fn cost_of<S: Simd, R: Real, const FORM: u8>(
    simd: S,
    a: &Series<R>,
    b: &Series<R>,
    channels: Range<usize>,
) -> Cost {
    let rows = SomeChannels { series: a, channels: channels.clone() };
    let columns = SomeChannels { series: b, channels };
    apart(
        simd,
        #[inline(always)]
        || {
            let mut wavefront = Wavefront::<S, R, _, FORM, { holds::TOTAL }>::new(
                simd,
                &rows,
                &columns,
                Start::Corner,
            );
            let mut total = R::of(0.0);
            while let Some((_, &[.., [last]])) = wavefront.next_tile() {
                total = last;
            }
            form::cost::<R, FORM>(total)
        },
    )
}

struct SomeChannels<'a, R> {
    series: &'a Series<R>,
    channels: Range<usize>,
}

impl<R: Real> Side<R> for SomeChannels<'_, R> {
    #[inline(always)]
    fn frames(&self) -> usize {
        self.series.len()
    }

    #[inline(always)]
    fn channels(&self) -> usize {
        self.channels.len()
    }

    #[inline(always)]
    fn write<'s>(&self, frame: usize, slots: impl Iterator<Item = &'s mut R>) -> R {
        for (slot, values) in slots.zip(self.series.group(frame, self.channels.clone())) {
            *slot = values[frame % GROUP];
        }
        self.series.half_squares[frame]
    }
}
