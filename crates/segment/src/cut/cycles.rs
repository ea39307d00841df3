//! Finds the single periods of a repeated movement.
//!
//! The period is the first lag at which the signal comes back to itself nearly as well as at any.
//! Each cycle is then centred on one peak of the movement's main direction, so that all start in
//! the same phase, and pauses between them are left out.

use std::ops::{Range, RangeInclusive};

use ndarray::{Array1, Array2, Axis, s};

use super::signal::{Signal, block_means, centred, changes_over, mean_square, memory, variance};
use super::{changes, shifted};

/// The signal is thinned to this many blocks in each of its memories.
const BLOCKS_PER_MEMORY: f64 = 8.0;
/// Where a rough period is given, the signal is thinned to this many blocks in it.
const BLOCKS_PER_ROUGH_PERIOD: f64 = 50.0;
/// The period may be these multiples of a rough one.
const NEAR_THE_ROUGH_PERIOD: RangeInclusive<f64> = 0.7..=1.4;
/// No period of more blocks is looked for, which keeps the time linear.
const MAX_LAG: usize = 600;
/// A period of fewer blocks cannot be told from noise.
const MIN_LAG: usize = 4;
/// The correlation must rise again from its dip by this much to show a period.
const LEAST_RISE: f64 = 0.3;
/// Noise alone rises by up to this many times one over the root of its length.
const RISE_BY_CHANCE: f64 = 6.0;
/// A rise by this much shows a period however short the signal is.
const SURE_RISE: f64 = 1.2;
/// The correlation must rise this high to show a period.
const LEAST_CORRELATION: f64 = 0.1;
/// Above this correlation, one movement fills the whole span.
const CLEAR_CORRELATION: f64 = 0.7;
/// The first lag with this share of the best lag's rise is the period, since multiples of the
/// period rise as far as the period itself.
const NEARLY_AS_WELL: f64 = 0.75;
/// Peaks that are fewer periods apart than this belong to one cycle.
const LEAST_SPACING: f64 = 0.6;
/// Peaks that are more periods apart than this have a pause between them.
const MOST_SPACING: f64 = 1.5;
/// A peak below this share of a typical one's height is no repetition.
const LEAST_HEIGHT: f64 = 0.35;
/// A cycle may lose this share of a period at the span's end.
const MAY_LOSE: f64 = 0.2;
/// A cycle whose cosine with the mean of the others is below this is some other movement.
const LEAST_LIKENESS: f64 = 0.3;
/// A period that shows only once slower movement is taken out must correlate by this much over the
/// root of its repetitions, which chance could give.
const RIPPLE_CORRELATION_BY_CHANCE: f64 = 1.2;
/// Such a period must correlate by this much however often it repeats.
const LEAST_RIPPLE_CORRELATION: f64 = 0.25;
/// Quick movement is looked for under these shares of the signal's memory.
const RIPPLE_LENGTHS: [f64; 3] = [1.0, 0.5, 0.25];
/// A stretch with less than this share of the mean power is still, and is not made louder.
const LEAST_POWER: f64 = 1e-6;
/// A movement with this much skew is an excursion from rest.
const LOPSIDED: f64 = 0.5;
/// So many frames of each period are enough to find the main direction.
const SAMPLES_PER_PERIOD: usize = 32;
/// The main direction needs to be only roughly right.
const POWER_ITERATIONS: usize = 30;
/// A channel with this share of the largest one's weight takes a large part in the main direction.
const LARGE_PART: f64 = 0.6;

struct Cycle {
    frames: Range<usize>,
    /// The correlation of its movement with itself one period on.
    correlation: f64,
}

/// A lag, in blocks, at which the signal's correlation with itself has a peak.
struct CorrelationPeak {
    lag: usize,
    correlation: f64,
    /// How far the correlation has risen from its dip, discounted for a long lag.
    rise: f64,
}

/// `period` is a rough one, in frames.
pub(super) fn find(signal: &Signal, period: Option<usize>, rate: Option<f64>) -> Vec<Range<usize>> {
    let mut cycles = of_one_movement(&signal.values, period);
    if cycles.first().is_none_or(|cycle| cycle.correlation < CLEAR_CORRELATION) {
        // The frames may hold several movements, each with a different period.
        let in_parts = changes::find(signal, None, rate).into_iter().flat_map(|part| {
            let values = centred(signal.values.slice(s![part.clone(), ..]));
            let cycles = of_one_movement(&values, period).into_iter();
            cycles.map(move |cycle| Cycle { frames: shifted(cycle.frames, part.start), ..cycle })
        });
        cycles = better(cycles, in_parts.collect());
    }
    cycles.into_iter().map(|cycle| cycle.frames).collect()
}

/// The cycles that explain more frames, and better.
fn better(first: Vec<Cycle>, second: Vec<Cycle>) -> Vec<Cycle> {
    let explained = |cycles: &[Cycle]| {
        cycles.iter().map(|cycle| cycle.frames.len() as f64 * cycle.correlation).sum::<f64>()
    };
    if explained(&second) > explained(&first) { second } else { first }
}

/// A small, quick repetition such as clapping can hide under one large change of posture.
fn of_one_movement(values: &Array2<f64>, rough: Option<usize>) -> Vec<Cycle> {
    let cycles = of_strongest_period(values, rough);
    if cycles.first().is_some_and(|cycle| cycle.correlation >= CLEAR_CORRELATION) {
        return cycles;
    }
    let lengths = match rough {
        Some(period) => vec![period as f64],
        None => RIPPLE_LENGTHS.map(|share| share * memory(values)).to_vec(),
    };
    let ripples = lengths
        .into_iter()
        .filter(|&length| length >= 2.0 * MIN_LAG as f64)
        .map(|length| of_strongest_period(&ripple(values, length), rough));
    let is_real = |cycles: &Vec<Cycle>| {
        let by_chance = RIPPLE_CORRELATION_BY_CHANCE / (cycles.len() as f64).sqrt();
        let least = by_chance.max(LEAST_RIPPLE_CORRELATION);
        cycles.first().is_some_and(|cycle| cycle.correlation >= least)
    };
    ripples.filter(is_real).fold(cycles, better)
}

/// What is quicker than `length` frames, at one loudness throughout.
fn ripple(values: &Array2<f64>, length: f64) -> Array2<f64> {
    let quick = values - moving_mean(&moving_mean(values, length), length);
    let power = moving_mean(&quick.map_axis(Axis(1), mean_square).insert_axis(Axis(1)), length);
    let floor = LEAST_POWER * power.mean().unwrap_or_default() + f64::MIN_POSITIVE;
    centred((quick / power.mapv(|power| (power.max(0.0) + floor).sqrt())).view())
}

fn of_strongest_period(values: &Array2<f64>, rough: Option<usize>) -> Vec<Cycle> {
    let Some((period, correlation)) = find_period(values, rough) else { return Vec::new() };
    // This takes out both the noise and all that is slower than the period.
    let swings = moving_mean(values, period / 8.0) - moving_mean(values, period);
    let peaks = alike(peaks(&main_direction(&swings, period), period), &swings, period);
    let frames = values.nrows() as f64;
    let may_lose = MAY_LOSE * period;
    let cycles = peaks.iter().enumerate().filter_map(|(position, &peak)| {
        let half_way = |other: Option<&usize>| {
            other
                .map(|&other| other.abs_diff(peak) as f64 / 2.0)
                .filter(|half| 2.0 * half <= MOST_SPACING * period)
        };
        let before = half_way(peaks.get(position.wrapping_sub(1)));
        let after = half_way(peaks.get(position + 1));
        let start = peak as f64 - before.unwrap_or(after.unwrap_or(period).min(period / 2.0));
        let end = peak as f64 + after.unwrap_or(before.unwrap_or(period).min(period / 2.0));
        (start >= -may_lose && end <= frames + may_lose)
            .then(|| start.ceil() as usize..end.ceil().min(frames) as usize)
    });
    cycles.map(|frames| Cycle { frames, correlation }).collect()
}

/// The period in frames, and the correlation at that lag.
fn find_period(values: &Array2<f64>, rough: Option<usize>) -> Option<(f64, f64)> {
    let size = match rough {
        Some(period) => period as f64 / BLOCKS_PER_ROUGH_PERIOD,
        None => memory(values) / BLOCKS_PER_MEMORY,
    };
    let size = size.floor().max(1.0);
    let blocks = block_means(values.view(), size);
    let count = blocks.nrows();
    let variance = variance(&blocks);
    if count < 2 * MIN_LAG || variance == 0.0 {
        return None;
    }
    let changes = changes_over(&blocks, (count * 3 / 5).min(MAX_LAG));
    let correlations: Vec<_> =
        changes.into_iter().map(|change| 1.0 - change / (2.0 * variance)).collect();
    let is_near_rough = |lag: usize| {
        rough.is_none_or(|period| {
            NEAR_THE_ROUGH_PERIOD.contains(&(lag as f64 * size / period as f64))
        })
    };
    let least_rise = LEAST_RISE.max(RISE_BY_CHANCE / (count as f64).sqrt()).min(SURE_RISE);
    let mut peaks = correlation_peaks(&correlations, count);
    peaks.retain(|peak| {
        peak.lag >= MIN_LAG
            && is_near_rough(peak.lag)
            && peak.correlation >= LEAST_CORRELATION
            && peak.rise >= least_rise
    });
    let best = peaks.iter().max_by(|a, b| a.rise.total_cmp(&b.rise))?;
    // A drift deepens the later dips, and so the later rises.
    let first = peaks.iter().find(|peak| {
        peak.rise >= NEARLY_AS_WELL * best.rise || peak.correlation >= best.correlation
    })?;
    Some((first.lag as f64 * size, first.correlation))
}

/// `correlations` has one for each lag from 0, of a signal with `count` blocks.
fn correlation_peaks(correlations: &[f64], count: usize) -> Vec<CorrelationPeak> {
    let mut dip = 1.0_f64;
    let peaks = (1..correlations.len().saturating_sub(1)).filter_map(|lag| {
        let correlation = correlations[lag];
        dip = dip.min(correlation);
        // A ripple on the way up is no peak.
        let around = &correlations[lag - lag / 5..correlations.len().min(lag + lag / 5 + 2)];
        let is_peak =
            correlation > correlations[lag - 1] && around.iter().all(|&other| other <= correlation);
        // Few pairs stand behind a long lag.
        let trust = (1.0 - lag as f64 / count as f64).sqrt();
        is_peak.then_some(CorrelationPeak { lag, correlation, rise: trust * (correlation - dip) })
    });
    peaks.collect()
}

/// The first principal component of what swings within a period. It points away from rest or,
/// where there is none, up the first channel that takes a large part.
fn main_direction(swings: &Array2<f64>, period: f64) -> Array1<f64> {
    let thinned = swings.slice(s![..;(period as usize / SAMPLES_PER_PERIOD).max(1), ..]).to_owned();
    let energies = thinned.map_axis(Axis(0), mean_square);
    let largest = energies.fold(0.0, |largest: f64, &energy| largest.max(energy));
    let mut direction = energies.mapv(|energy| f64::from(energy == largest));
    for _ in 0..POWER_ITERATIONS {
        let along = thinned.dot(&direction);
        direction.fill(0.0);
        for (frame, score) in thinned.rows().into_iter().zip(along) {
            direction.scaled_add(score, &frame);
        }
        direction /= direction.fold(f64::MIN_POSITIVE, |largest, weight| largest.max(weight.abs()));
    }
    let along = swings.dot(&direction);
    let spread = mean_square(along.view()).sqrt();
    let skew = along.fold(0.0, |sum, score| sum + (score / spread).powi(3)) / along.len() as f64;
    let leading = direction.iter().find(|weight| weight.abs() >= LARGE_PART).unwrap_or(&1.0);
    along * if skew.abs() >= LOPSIDED { skew.signum() } else { leading.signum() }
}

/// The mean over about `length` frames, which near an end are the nearest there are.
fn moving_mean(values: &Array2<f64>, length: f64) -> Array2<f64> {
    let frames = values.nrows();
    let mut sums = Array2::zeros((frames + 1, values.ncols()));
    sums.slice_mut(s![1.., ..]).assign(values);
    sums.accumulate_axis_inplace(Axis(0), |before, sum| *sum += before);
    let length = (length as usize | 1).min(frames);
    Array2::from_shape_fn(values.dim(), |(frame, channel)| {
        let start = frame.saturating_sub(length / 2).min(frames - length);
        (sums[[start + length, channel]] - sums[[start, channel]]) / length as f64
    })
}

/// The frames of the peaks, in order. The highest are taken first, and keep the lower ones at a distance.
fn peaks(along: &Array1<f64>, period: f64) -> Vec<usize> {
    let is_peak = |&frame: &usize| {
        along[frame] > 0.0 && along[frame] > along[frame - 1] && along[frame] >= along[frame + 1]
    };
    let mut candidates: Vec<_> = (1..along.len() - 1).filter(is_peak).collect();
    candidates.sort_by(|&a, &b| along[b].total_cmp(&along[a]));
    let mut is_near = vec![false; along.len()];
    let reach = (LEAST_SPACING * period) as usize;
    candidates.retain(|&peak| {
        let is_free = !is_near[peak];
        if is_free {
            is_near[peak.saturating_sub(reach)..along.len().min(peak + reach + 1)].fill(true);
        }
        is_free
    });
    let typical = candidates.get(candidates.len() / 4).map_or(0.0, |&peak| along[peak]);
    candidates.retain(|&peak| along[peak] >= LEAST_HEIGHT * typical);
    candidates.sort_unstable();
    candidates
}

/// The peaks around which the movement is much as around the others. One alone is no repetition.
fn alike(mut peaks: Vec<usize>, swings: &Array2<f64>, period: f64) -> Vec<usize> {
    let half = period as usize / 2;
    let around = |peak: usize| {
        let frames = (peak..=peak + 2 * half)
            .map(|frame| frame.saturating_sub(half).min(swings.nrows() - 1));
        let rows = frames.map(|frame| swings.row(frame).to_slice().expect("it is row-major"));
        let shape = Array1::from(Vec::from_iter(rows).concat());
        &shape / shape.dot(&shape).sqrt()
    };
    let Some(total) = peaks.iter().map(|&peak| around(peak)).reduce(|total, shape| total + shape)
    else {
        return peaks;
    };
    peaks.retain(|&peak| {
        let shape = around(peak);
        let others = &total - &shape;
        shape.dot(&others) > LEAST_LIKENESS * others.dot(&others).sqrt()
    });
    peaks
}
