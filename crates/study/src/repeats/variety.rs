//! Judges whether equal frames are too many and too varied to be equal by chance.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use ndarray::{ArrayView1, ArrayView2};

/// Ten million frames have 2⁴⁶ pairs of places, so a stretch of this many bits does not recur.
const ENOUGH_BITS: f64 = 64.0;
/// No value counts for more, so that a few jumps are never enough.
const MAX_BITS_OF_VALUE: f64 = 4.0;
/// A frame is no news if it ends so many frames that the stretch has had before.
const CONTEXT_FRAMES: usize = 8;
/// The same for the steps of a coarse sensor, which says less in each frame.
const TIMING_CONTEXT_FRAMES: usize = 16;
/// A value is foretold from so many before it.
const PREDICTOR_FRAMES: usize = 3;
/// Rounding alone can put a forecast this many steps of the resolution off.
const ROUNDING_STEPS: f64 = 4.0;
/// Values are compared in single precision, whose last few bits are not relied on.
const FINEST_SHARE: f64 = 1e-6;
/// A coarse sensor's values mostly lie within so many steps of the next larger one.
const NEAR_STEPS: f64 = 8.5;
/// Its steps are written with few digits, and so differ by up to this share.
const STEP_TOLERANCE: f64 = 0.1;
/// A whole sample is more than chance with so many further values in its channels,
const WHOLE_LEVELS: usize = 5;
/// or with so many changes between a few.
const WHOLE_CHANGES: usize = 32;

/// Whether chance could not give some `frames` twice. `hashes` stand for all the frames of `values`.
pub(super) fn is_varied_stretch(
    values: ArrayView2<f64>,
    columns: &[usize],
    hashes: &[u64],
    frames: Range<usize>,
) -> bool {
    let hashes = &hashes[frames.clone()];
    let changes =
        (PREDICTOR_FRAMES..hashes.len()).filter(|&frame| hashes[frame] != hashes[frame - 1]);
    if ((changes.clone().count() * columns.len()) as f64) * MAX_BITS_OF_VALUE < ENOUGH_BITS {
        return false;
    }
    let mut seen = HashSet::default();
    let is_news =
        |&frame: &usize| seen.insert(&hashes[(frame + 1).saturating_sub(CONTEXT_FRAMES)..=frame]);
    let news: Vec<_> = changes.filter(is_news).collect();
    let mut bits = 0.0;
    columns.iter().any(|&column| {
        bits += surprise(&values.slice(ndarray::s![frames.clone(), column]).to_vec(), &news);
        bits >= ENOUGH_BITS
    })
}

/// Whether another sample with the same values is a copy. That takes less than a stretch does,
/// as the two also agree in where they start and end. An idle sensor's samples are no copies.
pub(crate) fn is_varied_sample(values: ArrayView2<f64>) -> bool {
    let (mut levels, mut changes) = (0, 0);
    values.columns().into_iter().any(|channel| {
        levels += gaps_between_levels(channel).len();
        changes += channel.iter().zip(channel.iter().skip(1)).filter(|(a, b)| a != b).count();
        levels >= WHOLE_LEVELS || changes >= WHOLE_CHANGES
    })
}

/// The bits that it takes to state a channel's values at the frames of `news`, given those before.
/// A straight line, a sine and a decay take none.
fn surprise(channel: &[f64], news: &[usize]) -> f64 {
    let sizes = channel.iter().map(|value| value.abs()).filter(|size| size.is_finite());
    let finest = FINEST_SHARE * sizes.fold(f64::from(f32::MIN_POSITIVE), f64::max);
    let level_step = level_step(channel, finest);
    let resolution = level_step.unwrap_or_else(|| last_digit(channel, finest));
    let steps: Vec<_> = channel.array_windows().map(|[from, to]| to - from).collect();
    let [of_earlier, of_last] = fit_recurrence(&steps);
    let bits = news.iter().map(|&frame| {
        let [earlier, last, step] = [3, 2, 1].map(|back| steps[frame - back]);
        let off_line = (step - last).abs();
        let off_curve = (step - of_earlier * earlier - of_last * last).abs() / ROUNDING_STEPS;
        let miss = off_line.min(off_curve) / resolution;
        if miss > 1.0 { miss.log2().min(MAX_BITS_OF_VALUE) } else { 0.0 }
    });
    bits.sum::<f64>().max(level_step.map_or(0.0, |step| timing_bits(&steps, step)))
}

/// The weights of the two steps before each that foretell it best, by least squares.
fn fit_recurrence(steps: &[f64]) -> [f64; 2] {
    let whole = steps.array_windows::<3>().filter(|run| run.iter().all(|step| step.is_finite()));
    let product = |a: usize, b: usize| whole.clone().map(|run| run[a] * run[b]).sum::<f64>();
    // The steps of a decay are proportional, and would leave the weights open.
    let ridge = 1e-12 * product(1, 1) + f64::MIN_POSITIVE.sqrt();
    let [earlier, last, both] = [product(0, 0) + ridge, product(1, 1) + ridge, product(0, 1)];
    let [with_earlier, with_last] = [product(0, 2), product(1, 2)];
    let determinant = earlier * last - both * both;
    [
        (with_earlier * last - with_last * both) / determinant,
        (with_last * earlier - with_earlier * both) / determinant,
    ]
}

/// The bits in when and which way a coarse sensor moves, given its two steps before. Its steps are
/// too small to miss a forecast by much.
fn timing_bits(steps: &[f64], level_step: f64) -> f64 {
    let steps: Vec<_> = steps.iter().map(|step| (step / level_step).round() as i64).collect();
    let mut counts = HashMap::<&[i64], f64>::default();
    for run in steps.windows(PREDICTOR_FRAMES) {
        *counts.entry(run).or_default() += 1.0;
        *counts.entry(&run[..PREDICTOR_FRAMES - 1]).or_default() += 1.0;
    }
    let mut seen = HashSet::default();
    let news = steps.windows(TIMING_CONTEXT_FRAMES).filter(|&context| seen.insert(context));
    let runs = news.map(|context| &context[TIMING_CONTEXT_FRAMES - PREDICTOR_FRAMES..]);
    runs.map(|run| (counts[&run[..PREDICTOR_FRAMES - 1]] / counts[run]).log2()).sum()
}

/// The step between a channel's levels, if it is a coarse sensor's.
fn level_step(channel: &[f64], finest: f64) -> Option<f64> {
    let mut gaps = gaps_between_levels(channel.into());
    gaps.retain(|&gap| gap > finest);
    let least = gaps.iter().copied().reduce(f64::min)?;
    let is_step = |step: &f64| {
        let mut near = gaps.iter().map(|gap| gap / step).filter(|&steps| steps < NEAR_STEPS);
        2 * near.clone().count() >= gaps.len()
            && near.all(|steps| (steps - steps.round()).abs() < STEP_TOLERANCE)
    };
    // No two of the values need be on neighbouring levels.
    [least, least / 2.0, least / 3.0].into_iter().find(is_step)
}

/// The last decimal place that a channel is written to.
fn last_digit(channel: &[f64], finest: f64) -> f64 {
    let digits = std::iter::successors(Some(1.0), |digit| Some(digit / 10.0));
    let is_last = |digit: &f64| {
        let mut finite = channel.iter().filter(|value| value.is_finite());
        finite.all(|value| (value - digit * (value / digit).round()).abs() < finest / 8.0)
    };
    digits.take_while(|&digit| digit > finest).find(is_last).unwrap_or(finest)
}

/// The distance from each of a channel's values to the next larger one.
fn gaps_between_levels(channel: ArrayView1<f64>) -> Vec<f64> {
    let mut levels: Vec<_> = channel.iter().copied().filter(|value| value.is_finite()).collect();
    levels.sort_unstable_by(f64::total_cmp);
    levels.array_windows().map(|[low, high]| high - low).filter(|&gap| gap > 0.0).collect()
}
