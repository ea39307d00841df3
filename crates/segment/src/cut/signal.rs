//! What cycles and changes are looked for in.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, CowArray, Ix2, s};
use nnksc_core::{Channel, Kind};

use crate::Treatment;
use crate::prepare::is_way_through_room;

/// With so many markers, their shape moves even when their middle is held still.
const CLUSTER: usize = 3;
/// So many sums side by side let the compiler use vectors.
const LANES: usize = 16;
/// [`local_memory`] refines its guess this many times.
const REFINEMENTS: usize = 3;
/// A stretch in which memory is measured lasts this many of the memories guessed so far.
const MEMORIES_PER_STRETCH: f64 = 20.0;
/// A stretch of fewer frames has too few lags to measure memory by.
const SHORTEST_STRETCH: usize = 40;

pub(super) struct Signal<'a> {
    /// Frames × columns. An angle has two columns.
    pub values: CowArray<'a, f64, Ix2>,
    pub channels: Vec<Channel>,
}

impl Signal<'_> {
    /// Whether all channels state one unit, so that their sizes can be compared.
    pub fn has_one_unit(&self) -> bool {
        let unit = &self.channels[0].unit;
        !unit.is_empty() && self.channels.iter().all(|channel| channel.unit == *unit)
    }
}

/// The series without the way through the room, which neither repeats nor stays as it is.
pub(super) fn pose<'a>(values: ArrayView2<'a, f64>, channels: &[Channel]) -> Signal<'a> {
    if channels.iter().all(|channel| channel.kind == Kind::Plain) {
        return Signal { values: values.into(), channels: channels.to_vec() };
    }
    let travelling = channels.iter().filter(|channel| is_way_through_room(channel)).count();
    let is_cluster = travelling >= 3 * CLUSTER;
    let keeps_all = is_cluster || 2 * travelling >= channels.len();
    let kept: Vec<_> = (0..channels.len())
        .filter(|&column| keeps_all || !is_way_through_room(&channels[column]))
        .collect();
    let mut values = Array2::from_shape_fn((values.nrows(), kept.len()), |(frame, column)| {
        values[[frame, kept[column]]]
    });
    let channels: Vec<_> = kept.iter().map(|&column| channels[column].clone()).collect();
    if is_cluster {
        hold_middle_still(&mut values, &channels);
    }
    let values = Treatment::default().apply(values.view(), &channels).into_owned();
    Signal { values: values.into(), channels }
}

/// Measures the positions in each frame from their middle.
fn hold_middle_still(values: &mut Array2<f64>, channels: &[Channel]) {
    for axis in 0..3 {
        let is_along_axis = |&column: &usize| channels[column].kind == Kind::Position(axis);
        let columns: Vec<_> = (0..channels.len()).filter(is_along_axis).collect();
        for mut frame in values.rows_mut() {
            let middle =
                columns.iter().map(|&column| frame[column]).sum::<f64>() / columns.len() as f64;
            columns.iter().for_each(|&column| frame[column] -= middle);
        }
    }
}

/// Gives each channel mean 0. Measured from the first frame, a constant channel is exactly 0.
pub(super) fn centred(values: ArrayView2<f64>) -> Array2<f64> {
    let mut values = &values.as_standard_layout() - &values.row(0);
    values -= &(values.sum_axis(Axis(0)) / values.nrows() as f64);
    values
}

/// The means of blocks of `size` frames, which is at least 1 and need not be whole.
pub(super) fn block_means(values: ArrayView2<f64>, size: f64) -> Array2<f64> {
    let mut means = Array2::zeros(((values.nrows() as f64 / size) as usize, values.ncols()));
    for (block, mut mean) in means.rows_mut().into_iter().enumerate() {
        let [start, end] = [block, block + 1]
            .map(|bound| ((bound as f64 * size).round() as usize).min(values.nrows()));
        values.slice(s![start..end, ..]).rows().into_iter().for_each(|frame| mean += &frame);
        mean /= (end - start) as f64;
    }
    means
}

/// The mean squared distance between frames that are `lag` apart.
fn change_over(values: &Array2<f64>, lag: usize) -> f64 {
    let flat = values.as_slice().expect("signals are stored by frame");
    squared_distance(&flat[lag * values.ncols()..], flat) / (values.nrows() - lag) as f64
}

/// The squared distance over the length of the shorter slice.
fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let (a, a_rest) = a[..length].as_chunks::<LANES>();
    let (b, b_rest) = b[..length].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|lane| sums[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]));
    }
    sums.iter().sum::<f64>()
        + a_rest.iter().zip(b_rest).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()
}

pub(super) fn mean_square(values: ArrayView1<f64>) -> f64 {
    values.dot(&values) / values.len() as f64
}

/// The sum of the channels' variances, of values with mean 0.
pub(super) fn variance(values: &Array2<f64>) -> f64 {
    values.fold(0.0, |sum, value| sum + value * value) / values.nrows() as f64
}

/// The frames after which a signal has lost half its likeness to itself. It is the signal's
/// natural measure of time.
fn memory(values: &Array2<f64>) -> f64 {
    let variance = variance(values);
    let mut last_lag = 0.0;
    let mut last_change = 0.0;
    let lags = std::iter::successors(Some(1), |lag| Some(lag + 1 + lag / 4));
    for lag in lags.take_while(|lag| 2 * lag < values.nrows()) {
        let change = change_over(values, lag);
        if change > variance {
            return last_lag
                + (lag as f64 - last_lag) * (variance - last_change) / (change - last_change);
        }
        last_lag = lag as f64;
        last_change = change;
    }
    last_lag.max(1.0)
}

/// The median of [`memory`] over short stretches, in which a change of activity does not count.
pub(super) fn local_memory(values: &Array2<f64>) -> f64 {
    (0..REFINEMENTS).fold(memory(values), |guess, _| {
        let length =
            ((MEMORIES_PER_STRETCH * guess) as usize).max(SHORTEST_STRETCH).min(values.nrows());
        let stretches = values.exact_chunks((length, values.ncols())).into_iter();
        let mut memories: Vec<_> = stretches.map(|stretch| memory(&centred(stretch))).collect();
        memories.sort_by(f64::total_cmp);
        (memories[(memories.len() - 1) / 2] + memories[memories.len() / 2]) / 2.0
    })
}
