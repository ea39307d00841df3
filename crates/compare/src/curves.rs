//! Curves over the phases of a movement, as phases × channels.

use ndarray::{Array1, Array2, ArrayView2, Axis, azip};

/// A movement is measured at 0%, 1%, …, 100%, as is the custom in biomechanics.
pub const PHASES: usize = 101;

/// How much of the movement has passed at a phase.
pub fn share_of(phase: usize) -> f64 {
    phase as f64 / (PHASES - 1) as f64
}

/// So many evenly spaced shares from 0 to 1.
pub(crate) fn even_shares(count: usize) -> Vec<f64> {
    (0..count).map(|index| index as f64 / (count - 1) as f64).collect()
}

/// The two of `count` evenly spaced points around a share, and how far it is from the first.
pub(crate) fn neighbours(share: f64, count: usize) -> (usize, usize, f64) {
    let position = share * (count - 1) as f64;
    let before = (position as usize).min(count - 1);
    (before, (before + 1).min(count - 1), position - before as f64)
}

/// A recording's values at some shares of its length, by linear interpolation.
pub(crate) fn sampled(recording: ArrayView2<f64>, shares: &[f64]) -> Array2<f64> {
    let (frames, width) = recording.dim();
    let recording = recording.as_standard_layout();
    let all = recording.as_slice().expect("it is row-major");
    let frame = |index: usize| &all[index * width..][..width];
    let mut values = Vec::with_capacity(shares.len() * width);
    for &share in shares {
        let (before, after, part) = neighbours(share, frames);
        let pairs = frame(before).iter().zip(frame(after));
        values.extend(pairs.map(|(before, after)| before + part * (after - before)));
    }
    Array2::from_shape_vec((shares.len(), width), values).expect("each share gave one row")
}

/// The mean of some curves, and their standard deviation about it, which is 0 for a single one.
pub(crate) fn mean_and_spread<'a>(
    curves: impl Iterator<Item = &'a Array2<f64>> + Clone,
) -> (Array2<f64>, Array2<f64>) {
    let mean = mean_of(curves.clone());
    let mut squares = Array2::<f64>::zeros(mean.dim());
    let mut count = 0.0_f64;
    for curve in curves {
        azip!((sum in &mut squares, value in curve, mean in &mean) *sum += (value - mean).powi(2));
        count += 1.0;
    }
    (mean, squares.mapv_into(|sum| (sum / (count - 1.0).max(1.0)).sqrt()))
}

/// The mean of at least one curve. Measured from the first, that of equal values is exact.
pub(crate) fn mean_of<'a>(mut curves: impl Iterator<Item = &'a Array2<f64>>) -> Array2<f64> {
    let first = curves.next().expect("there is a curve");
    let mut sums = Array2::<f64>::zeros(first.dim());
    let mut count = 1.0;
    for curve in curves {
        azip!((sum in &mut sums, value in curve, first in first) *sum += value - first);
        count += 1.0;
    }
    sums / count + first
}

/// The mean in each cell, without its `trimmed` lowest values and as many highest.
pub(crate) fn trimmed_mean_of(curves: &[&Array2<f64>], trimmed: usize) -> Array2<f64> {
    if trimmed == 0 {
        return mean_of(curves.iter().copied());
    }
    let mut values = Vec::new();
    Array2::from_shape_fn(curves[0].dim(), |cell| {
        values.clear();
        values.extend(curves.iter().map(|curve| curve[cell]));
        values.sort_unstable_by(f64::total_cmp);
        let kept = &values[trimmed..values.len() - trimmed];
        kept[0] + kept.iter().map(|value| value - kept[0]).sum::<f64>() / kept.len() as f64
    })
}

/// How much curves change from one phase to the next, on average and in either direction.
pub(crate) fn change_per_phase(curves: &[Array2<f64>]) -> Array2<f64> {
    let mut changes = Array2::zeros(curves[0].dim());
    for curve in curves {
        for (phase, changes) in changes.rows_mut().into_iter().enumerate() {
            let (before, after) = (phase.saturating_sub(1), (phase + 1).min(PHASES - 1));
            let share = 1.0 / ((after - before) * curves.len()) as f64;
            azip!((sum in changes, from in curve.row(before), to in curve.row(after)) {
                *sum += share * (to - from).abs();
            });
        }
    }
    changes
}

/// Each channel's mean over the phases.
pub(crate) fn over_phases(curves: &Array2<f64>) -> Array1<f64> {
    curves.mean_axis(Axis(0)).expect("there are phases")
}

/// The middle one of at least one value, or the upper of the two in the middle.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    let middle = values.len() / 2;
    let (_, median, _) = values.select_nth_unstable_by(middle, f64::total_cmp);
    *median
}
