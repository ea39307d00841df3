//! Filters that take slow movement out.

use std::iter::repeat;

use ndarray::{Array2, Axis};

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
    let (frames, width) = values.dim();
    let length = (length | 1).min(frames);
    let values = values.as_slice().expect("it is row-major");
    let (first, later) = values.split_at(length * width);
    let share = (length as f64).recip();
    let mean_of = |channel: usize| first[channel..].iter().step_by(width).sum::<f64>() * share;
    let mut means = Vec::from_iter((0..width).map(mean_of)).repeat(length / 2 + 1);
    means.reserve_exact(values.len() - means.len());
    let changes = later.iter().zip(values).map(|(entering, leaving)| (entering - leaving) * share);
    for change in changes.chain(repeat(0.0)).take(values.len() - means.len()) {
        means.push(means[means.len() - width] + change);
    }
    Array2::from_shape_vec((frames, width), means).expect("each value has a mean")
}
