//! Finds where one activity gives way to another.
//!
//! Within an activity each moment has its like some time earlier or later. So a segment scores the
//! likeness of all its pairs of moments, over its length, leaving out pairs that are only alike
//! for being neighbours. The cuts with the largest total are found exactly. A cut loses the pairs
//! across it, so it is only made where those are unlike: that decides the number of cuts.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, Axis};
use rayon::prelude::*;

use super::NOMINAL_RATE;
use super::signal::{Signal, block_means, centred, local_memory, mean_square, variance};

/// The length of the shortest segment, in seconds.
const SHORTEST_SECONDS: f64 = 2.0;
/// With no rate, the shortest segment lasts this many of the signal's memories.
const SHORTEST_MEMORIES: f64 = 14.0;
/// The signal is thinned so that the shortest segment has this many moments.
const SHORTEST_MOMENTS: usize = 20;
/// Moments within this many of each other are alike merely for being close in time.
const NEIGHBOURS: usize = 10;
/// Likeness falls off with the distance to the moment of this rank, so that small movements are
/// told apart as finely as large ones.
const RANK: usize = 25;
/// Differences below this share of the mean squared distance are noise.
const NOISE: f64 = 0.01;
/// A cut must raise the total score by this much.
const COST_OF_A_CUT: f64 = 0.4;
/// Between long segments, the most that pairs across a cut may be alike, as a share of those beside it.
const MOST_ALIKE: f64 = 0.8;
/// Moments further apart are never compared, which keeps the time linear.
const REACH: usize = 600;
/// Among channels in one unit, none is scaled as if it had less than this share of the typical spread.
const LEAST_SPREAD: f64 = 0.1;
/// Among channels in several units, one with less than this share of that spread is constant.
const ROUNDING_SPREAD: f64 = 1e-9;
/// The likenesses of so many moments are worked out in parallel, and held in memory together.
const MOMENTS_AT_ONCE: usize = 512;

struct Moments {
    /// For each channel its blocks, with the first and the last doubled. A moment is three blocks.
    channels: Vec<Vec<f32>>,
    /// One over each moment's width of likeness.
    sharpness: Vec<f32>,
}

/// Some pairs of moments.
struct Pairs {
    /// The sum of their likeness.
    likeness: f64,
    count: f64,
}

/// Segments that cover all the frames. `shortest` is in frames.
pub(super) fn find(
    signal: &Signal,
    shortest: Option<usize>,
    rate: Option<f64>,
) -> Vec<Range<usize>> {
    let values = centred(signal.values.view());
    let frames = values.nrows();
    let guessed = || {
        let memory = local_memory(&standardised(values.clone(), signal));
        (SHORTEST_MEMORIES * memory).min(SHORTEST_SECONDS * NOMINAL_RATE)
    };
    let shortest = match (shortest, rate) {
        (Some(frames), _) => frames as f64,
        (None, Some(rate)) => SHORTEST_SECONDS * rate,
        (None, None) => guessed(),
    };
    let size = (shortest / SHORTEST_MOMENTS as f64).max(1.0);
    // At a low rate a moment is one frame, and the shortest segment has fewer.
    let least = ((shortest / size).round() as usize).max(NEIGHBOURS / 2);
    let blocks = block_means(values.view(), size);
    let cuts = if blocks.nrows() < 2 * least {
        Vec::new()
    } else {
        Moments::new(standardised(blocks, signal)).cuts(least)
    };
    let cuts = cuts.into_iter().map(|cut| (cut as f64 * size).round() as usize);
    let bounds: Vec<_> = [0].into_iter().chain(cuts).chain([frames]).collect();
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

fn standardised(mut values: Array2<f64>, signal: &Signal) -> Array2<f64> {
    let typical = (variance(&values) / values.ncols() as f64).sqrt();
    let least = typical * if signal.has_one_unit() { LEAST_SPREAD } else { ROUNDING_SPREAD };
    for mut channel in values.axis_iter_mut(Axis(1)) {
        channel /= mean_square(channel.view()).sqrt().max(least).max(f64::MIN_POSITIVE);
    }
    values
}

/// Nearly exp(-x), in a form that the compiler can vectorise.
fn decay(x: f32) -> f32 {
    (0..6).fold(1.0 - x.min(16.0) / 64.0, |power, _| power * power)
}

impl Moments {
    fn new(blocks: Array2<f64>) -> Self {
        let count = blocks.nrows();
        // Two moments of three blocks each are six variances apart on average.
        let floor = (NOISE * 6.0 * variance(&blocks)).max(1e-20) as f32;
        let padded = |channel: ArrayView1<f64>| {
            let ends = [channel[0], channel[count - 1]];
            ends[..1].iter().chain(channel).chain(&ends[1..]).map(|&value| value as f32).collect()
        };
        let mut moments = Self {
            channels: blocks.columns().into_iter().map(padded).collect(),
            sharpness: Vec::new(),
        };
        let sharpness = (0..count).into_par_iter().map(|moment| {
            let first = moment.saturating_sub(REACH / 2);
            let mut distances = moments.distances(moment, first..count.min(moment + REACH / 2 + 1));
            let steps = [moment.saturating_sub(1), (moment + 1).min(count - 1)]
                .map(|other| distances[other - first]);
            // Two repetitions can be sampled half a step apart, and must still be alike.
            let half_step = (steps[0] + steps[1]) / 8.0;
            let rank = RANK.min(distances.len() / 2);
            let (_, ranked, _) =
                distances.select_nth_unstable_by_key(rank, |distance| distance.to_bits());
            (ranked.max(half_step) + floor).sqrt().recip()
        });
        moments.sharpness = sharpness.collect();
        moments
    }

    /// The squared distance from one moment to each of the others.
    fn distances(&self, moment: usize, others: Range<usize>) -> Vec<f32> {
        let mut sums = vec![0.0; others.len()];
        for blocks in &self.channels {
            let [a, b, c] = [0, 1, 2].map(|part| blocks[moment + part]);
            let theirs = &blocks[others.start..];
            for (((sum, x), y), z) in
                sums.iter_mut().zip(theirs).zip(&theirs[1..]).zip(&theirs[2..])
            {
                *sum += (x - a) * (x - a) + (y - b) * (y - b) + (z - c) * (z - c);
            }
        }
        sums
    }

    /// The likeness of `last` to each moment from `first` on that is before it and no neighbour.
    fn likeness_to_earlier(&self, last: usize, first: usize) -> Vec<f32> {
        let mut row = self.distances(last, first..last.saturating_sub(NEIGHBOURS).max(first));
        for (distance, sharpness) in row.iter_mut().zip(&self.sharpness[first..]) {
            *distance = decay(*distance * sharpness * self.sharpness[last]);
        }
        row
    }

    /// Sums up all pairs in a stretch that are no neighbours.
    fn pairs(&self, stretch: Range<usize>) -> Pairs {
        let sums = stretch
            .clone()
            .map(|last| self.likeness_to_earlier(last, stretch.start).iter().sum::<f32>());
        let apart = stretch.len().saturating_sub(NEIGHBOURS + 1) as f64;
        Pairs { likeness: sums.map(f64::from).sum(), count: apart * (apart + 1.0) / 2.0 }
    }

    /// In a long activity the least drift pays for a cut, and one that outlasts the reach must have one.
    fn is_change(&self, start: usize, cut: usize, end: usize) -> bool {
        if end - start <= REACH / 2 {
            return true;
        }
        let start = start.max(cut.saturating_sub(REACH / 2));
        let end = end.min(cut + REACH / 2);
        let [before, after, whole] =
            [start..cut, cut..end, start..end].map(|stretch| self.pairs(stretch));
        let within =
            Pairs { likeness: before.likeness + after.likeness, count: before.count + after.count };
        let across =
            Pairs { likeness: whole.likeness - within.likeness, count: whole.count - within.count };
        across.likeness * within.count <= MOST_ALIKE * within.likeness * across.count
    }

    /// The moments at which a new segment starts. No segment has fewer than `shortest`.
    fn cuts(&self, shortest: usize) -> Vec<usize> {
        let count = self.sharpness.len();
        // For each end, the best total up to there and where its last segment starts.
        let mut totals = vec![f64::NEG_INFINITY; count + 1];
        let mut starts = vec![0; count + 1];
        totals[0] = 0.0;
        // The likeness of the pairs in the segment from each start to the present end, in both orders.
        let mut likeness_from = vec![0.0; count];
        let shares: Vec<_> = (0..=REACH).map(|length| 1.0 / length as f64).collect();
        for first in (0..count).step_by(MOMENTS_AT_ONCE) {
            let ends = (first + 1..count.min(first + MOMENTS_AT_ONCE) + 1).into_par_iter();
            let rows: Vec<_> = ends
                .map(|end| self.likeness_to_earlier(end - 1, end.saturating_sub(REACH)))
                .collect();
            for (end, row) in (first + 1..).zip(rows) {
                let earliest = end.saturating_sub(REACH);
                let mut sum = 0.0;
                for (from, &likeness) in likeness_from[earliest..].iter_mut().zip(&row).rev() {
                    sum += 2.0 * f64::from(likeness);
                    *from += sum;
                }
                let mut best_total = f64::NEG_INFINITY;
                let mut best_start = 0;
                for start in earliest..(end + 1).saturating_sub(shortest) {
                    let total = totals[start] + likeness_from[start] * shares[end - start];
                    if total >= best_total {
                        best_total = total;
                        best_start = start;
                    }
                }
                totals[end] = best_total - COST_OF_A_CUT;
                starts[end] = best_start;
            }
        }
        let mut bounds: Vec<_> =
            std::iter::successors(Some(count), |&end| (end > 0).then(|| starts[end])).collect();
        bounds.reverse();
        let changes = bounds.par_windows(3).filter_map(|bounds| {
            let &[start, cut, end] = bounds else { return None };
            self.is_change(start, cut, end).then_some(cut)
        });
        changes.collect()
    }
}
