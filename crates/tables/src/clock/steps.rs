//! Measures the steps of a clock in ways that skips and late rows do not disturb.

/// The pace is taken over so many frames, which evens out bursts and stamps that repeat.
const PACE_FRAMES: usize = 32;
/// A time within this share of a step from an even grid is on it, up to rounding.
pub(super) const GRID_TOLERANCE: f64 = 0.25;
/// A step of this many usual ones has skipped a frame.
pub(super) const SKIP_IN_STEPS: f64 = 1.75;

pub(super) fn steps(times: &[f64]) -> impl Iterator<Item = f64> + Clone {
    times.array_windows().map(|[earlier, later]| later - earlier)
}

/// The lower median.
pub(crate) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// The step by which a clock usually goes on, when it goes on at all.
pub(super) fn usual_rise(times: &[f64]) -> Option<f64> {
    median(steps(times).filter(|&step| step > 0.0))
}

/// The usual time from one frame to the next, among at least two.
pub(crate) fn pace(times: &[f64]) -> f64 {
    let frames = (times.len() / 4).clamp(1, PACE_FRAMES);
    let paces = times.iter().zip(&times[frames..]).map(|(from, to)| (to - from) / frames as f64);
    let mean = || steps(times).map(f64::abs).sum::<f64>() / (times.len() - 1) as f64;
    median(paces).filter(|&pace| pace > 0.0).unwrap_or_else(mean)
}

/// The share of the steps for which something holds.
pub(super) fn share(times: &[f64], holds: impl Fn(f64) -> bool) -> f64 {
    steps(times).filter(|&step| holds(step)).count() as f64 / (times.len() - 1) as f64
}

/// Whether a step is one or more whole `unit`s.
pub(super) fn is_multiple(step: f64, unit: f64) -> bool {
    let count = step / unit;
    (count - count.round().max(1.0)).abs() < GRID_TOLERANCE
}
