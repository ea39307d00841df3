//! Finds the single periods of a repeated movement.
//!
//! The period is the first lag at which the signal comes back to itself nearly as well as at any.
//! Each cycle is then centred on one peak of the movement's main direction, so that all start in
//! the same phase, and pauses between them are left out.

use std::ops::Range;

use ndarray::{Array1, Array2, Axis, s};

use super::changes;
use super::signal::{Signal, block_means, centred, changes_over, mean_square, memory, variance};

/// The signal is thinned to this many blocks in its own measure of time.
const BLOCKS_PER_MEMORY: f64 = 8.0;
const MAX_LAG: usize = 600;
const MIN_LAG: usize = 4;
/// How far the correlation must rise again from its dip, and how high, to show a period.
const LEAST_RISE: f64 = 0.3;
const LEAST_CORRELATION: f64 = 0.1;
/// Above this, one movement fills the whole span.
const CLEAR_CORRELATION: f64 = 0.7;
/// Of the best lag's rise. Multiples of the period rise as far as the period itself.
const NEARLY_AS_WELL: f64 = 0.75;
/// In periods: the least and the most between the peaks of two cycles that follow each other.
const SPACING: (f64, f64) = (0.6, 1.5);
/// Of a typical peak. Lower ones are no repetitions.
const LEAST_HEIGHT: f64 = 0.35;
/// Of a period: what a cycle may lose at the span's end.
const MAY_LOSE: f64 = 0.2;
/// The cosine between a cycle and the mean of all. Below it, the cycle is some other movement.
const LEAST_LIKENESS: f64 = 0.3;
/// A period that shows only once slower movement is taken out must correlate by the first of these
/// over the root of its repetitions, and always by the second.
const RIPPLE_CORRELATION: (f64, f64) = (1.2, 0.25);
/// A movement that is this lopsided is an excursion from rest.
const LOPSIDED: f64 = 0.5;

/// A cycle's frames, and its movement's correlation with itself one period on.
type Cycle = (Range<usize>, f64);

/// `period` is a rough one, in frames.
pub(super) fn find(signal: &Signal, period: Option<usize>, rate: Option<f64>) -> Vec<Range<usize>> {
    let mut cycles = of_one_movement(&signal.values, period);
    if cycles.first().is_none_or(|own| own.1 < CLEAR_CORRELATION) {
        // The frames may hold several movements, each with a period of its own.
        let parts = changes::find(signal, None, rate).into_iter().flat_map(|part| {
            let own = of_one_movement(&centred(signal.values.slice(s![part.clone(), ..])), period);
            own.into_iter().map(move |(own, correlation)| {
                (part.start + own.start..part.start + own.end, correlation)
            })
        });
        cycles = better(cycles, parts.collect());
    }
    cycles.into_iter().map(|own| own.0).collect()
}

/// Those that explain more frames, and better.
fn better(first: Vec<Cycle>, second: Vec<Cycle>) -> Vec<Cycle> {
    let explained =
        |cycles: &[Cycle]| cycles.iter().map(|own| own.0.len() as f64 * own.1).sum::<f64>();
    if explained(&second) > explained(&first) { second } else { first }
}

/// A small, quick repetition such as clapping can hide under one large change of posture.
fn of_one_movement(values: &Array2<f64>, rough: Option<usize>) -> Vec<Cycle> {
    let cycles = of_strongest_period(values, rough);
    if cycles.first().is_some_and(|own| own.1 >= CLEAR_CORRELATION) {
        return cycles;
    }
    let lengths = rough.map_or_else(
        || [1.0, 0.5, 0.25].map(|share| share * memory(values)).to_vec(),
        |own| vec![own as f64],
    );
    let ripples = lengths
        .into_iter()
        .filter(|&own| own >= 2.0 * MIN_LAG as f64)
        .map(|length| of_strongest_period(&ripple(values, length), rough));
    let (by_chance, least) = RIPPLE_CORRELATION;
    let is_real = |all: &Vec<Cycle>| {
        all.first().is_some_and(|own| own.1 >= (by_chance / (all.len() as f64).sqrt()).max(least))
    };
    ripples.filter(is_real).fold(cycles, better)
}

/// What is quicker than `length` frames, at one loudness throughout.
fn ripple(values: &Array2<f64>, length: f64) -> Array2<f64> {
    let quick = values - moving_mean(&moving_mean(values, length), length);
    let power = moving_mean(&quick.map_axis(Axis(1), mean_square).insert_axis(Axis(1)), length);
    let floor = 1e-6 * power.mean().unwrap_or_default() + f64::MIN_POSITIVE;
    centred((quick / power.mapv(|own| (own.max(0.0) + floor).sqrt())).view())
}

fn of_strongest_period(values: &Array2<f64>, rough: Option<usize>) -> Vec<Cycle> {
    let Some((period, correlation)) = find_period(values, rough) else { return Vec::new() };
    let swings = moving_mean(values, period / 8.0) - moving_mean(values, period);
    let peaks = alike(peaks(&main_direction(&swings, period), period), &swings, period);
    let (frames, may_lose) = (values.nrows() as f64, MAY_LOSE * period);
    let cycles = peaks.iter().enumerate().filter_map(|(position, &peak)| {
        let half_way = |other: Option<&usize>| {
            other
                .map(|&other| other.abs_diff(peak) as f64 / 2.0)
                .filter(|half| 2.0 * half <= SPACING.1 * period)
        };
        let (before, after) =
            (half_way(peaks.get(position.wrapping_sub(1))), half_way(peaks.get(position + 1)));
        let start = peak as f64 - before.unwrap_or(after.unwrap_or(period).min(period / 2.0));
        let end = peak as f64 + after.unwrap_or(before.unwrap_or(period).min(period / 2.0));
        (start >= -may_lose && end <= frames + may_lose)
            .then(|| start.ceil() as usize..end.ceil().min(frames) as usize)
    });
    cycles.map(|frames| (frames, correlation)).collect()
}

/// In frames, with the correlation there.
fn find_period(values: &Array2<f64>, rough: Option<usize>) -> Option<(f64, f64)> {
    let size =
        rough.map_or(memory(values) / BLOCKS_PER_MEMORY, |own| own as f64 / 50.0).floor().max(1.0);
    let blocks = block_means(values.view(), size);
    let (count, variance) = (blocks.nrows(), variance(&blocks));
    if count < 2 * MIN_LAG || variance == 0.0 {
        return None;
    }
    let changes = changes_over(&blocks, (count * 3 / 5).min(MAX_LAG));
    let correlations: Vec<_> =
        changes.into_iter().map(|own| 1.0 - own / (2.0 * variance)).collect();
    let is_allowed = |lag: usize| {
        rough.is_none_or(|own| (0.7..=1.4).contains(&(lag as f64 * size / own as f64)))
    };
    let mut dip = 1.0_f64;
    let peaks = (1..).zip(correlations.windows(3)).filter_map(|(lag, near)| {
        dip = dip.min(near[1]);
        // A ripple on the way up is no peak.
        let around = &correlations[lag - lag / 5..correlations.len().min(lag + lag / 5 + 2)];
        let is_peak = near[1] > near[0] && around.iter().all(|&own| own <= near[1]);
        // Few pairs stand behind a long lag.
        let trust = (1.0 - lag as f64 / count as f64).sqrt();
        (is_peak && lag >= MIN_LAG && is_allowed(lag))
            .then(|| (lag, near[1], trust * (near[1] - dip)))
    });
    // Noise alone correlates by a few times one over the root of its length.
    let least_rise = LEAST_RISE.max(6.0 / (count as f64).sqrt()).min(1.2);
    let peaks: Vec<_> =
        peaks.filter(|own| own.1 >= LEAST_CORRELATION && own.2 >= least_rise).collect();
    let best = peaks.iter().max_by(|a, b| a.2.total_cmp(&b.2))?;
    // A drift deepens the later dips, and so the later rises.
    let first = peaks.iter().find(|own| own.2 >= NEARLY_AS_WELL * best.2 || own.1 >= best.1)?;
    Some((first.0 as f64 * size, first.1))
}

/// The first principal component of what swings within a period. It points away from rest or,
/// where there is none, up the first channel that takes a large part.
fn main_direction(swings: &Array2<f64>, period: f64) -> Array1<f64> {
    let thinned = swings.slice(s![..;(period as usize / 32).max(1), ..]).to_owned();
    let energies = thinned.map_axis(Axis(0), mean_square);
    let largest = energies.fold(0.0, |a: f64, &b| a.max(b));
    let mut direction = energies.mapv(|own| f64::from(own == largest));
    for _ in 0..30 {
        let along = thinned.dot(&direction);
        direction.fill(0.0);
        thinned
            .rows()
            .into_iter()
            .zip(along)
            .for_each(|(frame, own)| direction.scaled_add(own, &frame));
        direction /= direction.fold(f64::MIN_POSITIVE, |a, b| a.max(b.abs()));
    }
    let along = swings.dot(&direction);
    let spread = mean_square(along.view()).sqrt();
    let skew = along.fold(0.0, |sum, own| sum + (own / spread).powi(3)) / along.len() as f64;
    let leading = direction.iter().find(|own| own.abs() >= 0.6).unwrap_or(&1.0);
    along * if skew.abs() >= LOPSIDED { skew.signum() } else { leading.signum() }
}

/// Over about `length` frames, which near an end are the nearest there are.
fn moving_mean(values: &Array2<f64>, length: f64) -> Array2<f64> {
    let (frames, mut sums) = (values.nrows(), Array2::zeros((values.nrows() + 1, values.ncols())));
    sums.slice_mut(s![1.., ..]).assign(values);
    sums.accumulate_axis_inplace(Axis(0), |before, own| *own += before);
    let length = (length as usize | 1).min(frames);
    Array2::from_shape_fn(values.dim(), |(frame, channel)| {
        let start = frame.saturating_sub(length / 2).min(frames - length);
        (sums[[start + length, channel]] - sums[[start, channel]]) / length as f64
    })
}

/// In order. The highest are taken first, and keep the lower ones at a distance.
fn peaks(along: &Array1<f64>, period: f64) -> Vec<usize> {
    let is_peak = |&frame: &usize| {
        along[frame] > 0.0 && along[frame] > along[frame - 1] && along[frame] >= along[frame + 1]
    };
    let mut candidates: Vec<_> = (1..along.len() - 1).filter(is_peak).collect();
    candidates.sort_by(|&a, &b| along[b].total_cmp(&along[a]));
    let (mut is_near, reach) = (vec![false; along.len()], (SPACING.0 * period) as usize);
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
        let frames =
            (peak..=peak + 2 * half).map(|own| own.saturating_sub(half).min(swings.nrows() - 1));
        let rows = frames.map(|frame| swings.row(frame).to_slice().expect("it is row-major"));
        let own = Array1::from(Vec::from_iter(rows).concat());
        &own / own.dot(&own).sqrt()
    };
    let Some(all) = peaks.iter().map(|&peak| around(peak)).reduce(|all, own| all + own) else {
        return peaks;
    };
    peaks.retain(|&peak| {
        let own = around(peak);
        let others = &all - &own;
        own.dot(&others) > LEAST_LIKENESS * others.dot(&others).sqrt()
    });
    peaks
}
