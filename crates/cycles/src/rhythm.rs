//! The lags at which a movement comes back to itself.

use std::ops::Range;

use crate::pose::{Pose, mean_square, moving_mean, variance};

/// No longer period is looked for, which keeps the time linear.
const MAX_LAG: usize = 600;
/// A shorter period cannot be told from noise.
pub(crate) const MIN_LAG: usize = 4;
/// A peak that rises less from the dip before it is not worth trying.
const FAINT_RISE: f32 = 0.15;
/// The correlation must rise by this much to show a period.
const LEAST_RISE: f32 = 0.3;
/// Noise alone rises by up to this many times one over the root of its length.
const RISE_BY_CHANCE: f32 = 6.0;
/// A rise by this much shows a period however short the signal is.
const SURE_RISE: f32 = 1.2;
/// The correlation must rise this high to show a period.
const LEAST_CORRELATION: f32 = 0.1;
/// Multiples of a period rise as far as the period itself, so the first lag with this share of the
/// best rise is the likeliest.
const NEARLY_AS_WELL: f32 = 0.75;
/// A lag with this share of the best rise may still be the period.
const WORTH_TRYING: f32 = 0.35;
/// The likeliest lag may be half the period, as a step is half a stride.
const LONGEST_MULTIPLE: f32 = 2.3;
/// So many lags are tried.
const MOST_RHYTHMS: usize = 4;

/// Above this correlation, one cycle is much like the next.
const EXACT: f32 = 0.9;
/// Thinning alone keeps a correlation below this.
const PERFECT: f32 = 0.98;
/// From this lag on, some lags are passed over.
const LONG_LAG: usize = 48;

/// A peak of the autocorrelation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rhythm {
    pub lag: usize,
    pub correlation: f32,
    /// How far the correlation has risen from its dip, discounted for a long lag.
    rise: f32,
    /// Whether chance would not give it.
    pub is_sure: bool,
}

/// The lags that may be the period, in ascending order.
pub(crate) fn rhythms(poses: &[Pose], is_allowed: impl Fn(usize) -> bool) -> Vec<Rhythm> {
    let mut peaks = peaks(&correlations(poses), poses.len());
    peaks.retain(|peak| peak.rise > FAINT_RISE && is_allowed(peak.lag));
    let best = peaks.iter().map(|peak| peak.rise).fold(0.0, f32::max);
    let likeliest = peaks.iter().find(|peak| peak.rise >= NEARLY_AS_WELL * best);
    let longest = likeliest.map_or(0.0, |peak| LONGEST_MULTIPLE * peak.lag as f32);
    peaks.retain(|peak| peak.rise >= WORTH_TRYING * best && peak.lag as f32 <= longest);
    peaks.truncate(MOST_RHYTHMS);
    peaks
}

/// Whether the first rhythm of so many poses is the period beyond doubt: it repeats closely and
/// several times, and no longer one halves what is left.
pub(crate) fn is_exact(rhythms: &[Rhythm], poses: usize) -> bool {
    rhythms.first().is_some_and(|first| {
        let is_no_better =
            |other: &Rhythm| 2.0 * (1.0 - other.correlation) > PERFECT - first.correlation;
        first.is_sure
            && first.correlation >= EXACT
            && poses >= 4 * first.lag
            && rhythms.iter().all(is_no_better)
    })
}

/// The autocorrelation at each lag from 0. Between long lags it is interpolated.
fn correlations(poses: &[Pose]) -> Vec<f32> {
    let count = (poses.len() * 2 / 3).min(MAX_LAG);
    let variance = variance(poses);
    let mut correlations = vec![1.0];
    nnksc_core::vectorized(
        #[inline(always)]
        || {
            loop {
                let known = correlations.len() - 1;
                let step = 1 + known / LONG_LAG;
                if known + step >= count {
                    break;
                }
                let (before, change) = (correlations[known], change_over(poses, known + step));
                let slope = (1.0 - change / (2.0 * variance) - before) / step as f32;
                correlations.extend((1..=step).map(|ahead| before + slope * ahead as f32));
            }
        },
    );
    correlations
}

/// The mean squared distance between poses that are `lag` apart.
#[inline(always)]
fn change_over(poses: &[Pose], lag: usize) -> f32 {
    // Four sums side by side do not wait for each other.
    let (later, rest) = poses[lag..].as_chunks::<4>();
    let (earlier, _) = poses.as_chunks::<4>();
    let mut sums = [Pose::default(); 4];
    for (later, earlier) in later.iter().zip(earlier) {
        for lane in 0..4 {
            let change = later[lane] - earlier[lane];
            sums[lane] += change.times(change);
        }
    }
    let last = rest.iter().zip(&poses[4 * later.len()..]).map(|(&a, &b)| (a - b).squared());
    (sums.into_iter().sum::<Pose>().total() + last.sum::<f32>()) / (poses.len() - lag) as f32
}

fn peaks(correlations: &[f32], poses: usize) -> Vec<Rhythm> {
    let sure_rise = (RISE_BY_CHANCE / (poses as f32).sqrt()).clamp(LEAST_RISE, SURE_RISE);
    let mut dip = 1.0_f32;
    let peaks = (1..correlations.len().saturating_sub(1)).filter_map(|lag| {
        let correlation = correlations[lag];
        dip = dip.min(correlation);
        // A ripple on the way up is no peak.
        let around = &correlations[lag - lag / 5..correlations.len().min(lag + lag / 5 + 2)];
        let is_peak = correlation > correlations[lag - 1]
            && correlation >= correlations[lag + 1]
            && around.iter().all(|&other| other <= correlation);
        // Few pairs stand behind a long lag.
        let rise = (1.0 - lag as f32 / poses as f32).sqrt() * (correlation - dip);
        let is_sure = correlation >= LEAST_CORRELATION && rise >= sure_rise;
        (is_peak && lag >= MIN_LAG).then_some(Rhythm { lag, correlation, rise, is_sure })
    });
    peaks.collect()
}

/// The stretch of `lag` poses that moves most, and is most like the one after it.
pub(crate) fn best_repeated(poses: &[Pose], lag: usize) -> Range<usize> {
    let levels = moving_mean(poses, lag);
    let swings = Vec::from_iter(poses.iter().zip(levels).map(|(&pose, level)| pose - level));
    let pairs = swings.iter().zip(&swings[lag..]);
    let gains = Vec::from_iter(pairs.map(|(&a, &b)| 4.0 * a.dot(b) - (a - b).squared()));
    let start = best_window(&gains, lag);
    start..start + lag
}

/// The `length` poses that change most over `lag`.
pub(crate) fn liveliest(poses: &[Pose], lag: usize, length: usize) -> Range<usize> {
    let parts = poses.chunks_exact(length / 4);
    let changes =
        parts.map(|part| mean_square(part.iter().zip(&part[lag..]).map(|(&a, &b)| a - b)));
    // Roots keep one violent moment from outweighing steady movement.
    let start = best_window(&Vec::from_iter(changes.map(f32::sqrt)), 4) * (length / 4);
    start..start + length
}

/// The start of the `length` gains with the largest sum.
fn best_window(gains: &[f32], length: usize) -> usize {
    let (mut best_start, mut best, mut sum) = (0, 0.0, 0.0);
    for (start, (leaving, entering)) in (1..).zip(gains.iter().zip(gains.iter().skip(length))) {
        sum += entering - leaving;
        if sum > best {
            (best_start, best) = (start, sum);
        }
    }
    best_start
}
