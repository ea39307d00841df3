//! Filters that take slow movement out.

use ndarray::{Array2, Axis, s};

/// A stretch with less than this share of the mean power is still, and is not made louder.
const LEAST_POWER: f64 = 1e-6;

/// What is quicker than `length` frames.
pub(crate) fn quick_part(values: &Array2<f64>, length: usize) -> Array2<f64> {
    values - moving_mean(&moving_mean(values, length), length)
}

/// The same at one loudness throughout.
pub(crate) fn levelled(quick: Array2<f64>, length: usize) -> Array2<f64> {
    let power = moving_mean(
        &quick.map_axis(Axis(1), |frame| frame.dot(&frame)).insert_axis(Axis(1)),
        length,
    );
    let floor = LEAST_POWER * power.mean().unwrap_or_default() + f64::MIN_POSITIVE;
    quick / power.mapv(|power| (power.max(0.0) + floor).sqrt())
}

/// The mean over about `length` frames, which near an end are the nearest there are.
fn moving_mean(values: &Array2<f64>, length: usize) -> Array2<f64> {
    let frames = values.nrows();
    let mut sums = Array2::zeros((frames + 1, values.ncols()));
    sums.slice_mut(s![1.., ..]).assign(values);
    sums.accumulate_axis_inplace(Axis(0), |before, sum| *sum += before);
    let length = (length | 1).min(frames);
    Array2::from_shape_fn(values.dim(), |(frame, channel)| {
        let start = frame.saturating_sub(length / 2).min(frames - length);
        (sums[[start + length, channel]] - sums[[start, channel]]) / length as f64
    })
}
