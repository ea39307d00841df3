//! What cycles and changes are looked for in.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, s};
use nnksc_core::{Channel, Kind};

use crate::Treatment;

/// Of markers. With so many, their shape moves even when their middle is held still.
const CLUSTER: usize = 3;
const STRETCH: usize = 1024;

/// Frames × channels, each with mean 0.
pub(super) struct Signal {
    pub values: Array2<f64>,
    /// Whether all channels state one unit, so that their sizes can be compared.
    pub has_one_unit: bool,
}

/// The series without the way through the room, which neither repeats nor stays as it is.
pub(super) fn pose(values: ArrayView2<f64>, channels: &[Channel]) -> Signal {
    let travels = |own: &Channel| own.kind.is_position() || own.kind == Kind::Heading;
    let travelling = channels.iter().filter(|own| travels(own)).count();
    let is_cluster = travelling >= 3 * CLUSTER;
    let kept = (0..channels.len())
        .filter(|&c| is_cluster || 2 * travelling >= channels.len() || !travels(&channels[c]));
    let kept: Vec<_> = kept.collect();
    let mut values =
        Array2::from_shape_fn((values.nrows(), kept.len()), |(f, c)| values[[f, kept[c]]]);
    let channels: Vec<_> = kept.iter().map(|&column| channels[column].clone()).collect();
    for axis in (0..3).filter(|_| is_cluster) {
        let own: Vec<_> =
            (0..channels.len()).filter(|&c| channels[c].kind == Kind::Position(axis)).collect();
        let shapes = values
            .rows()
            .into_iter()
            .map(|frame| own.iter().map(|&c| frame[c]).sum::<f64>() / own.len() as f64);
        let middles: Vec<_> = shapes.collect();
        for (mut frame, middle) in values.rows_mut().into_iter().zip(middles) {
            own.iter().for_each(|&column| frame[column] -= middle);
        }
    }
    let values = Treatment::default().apply(values.view(), &channels);
    let has_one_unit =
        channels.iter().all(|own| !own.unit.is_empty() && own.unit == channels[0].unit);
    Signal { values: centred(values.view()), has_one_unit }
}

/// Measured from the first frame, a constant channel is exactly 0.
pub(super) fn centred(values: ArrayView2<f64>) -> Array2<f64> {
    let mut values = &values - &values.row(0);
    values -= &(values.sum_axis(Axis(0)) / values.nrows() as f64);
    values
}

/// The means of blocks of `size` frames, which is at least 1 and need not be whole.
pub(super) fn block_means(values: ArrayView2<f64>, size: f64) -> Array2<f64> {
    let mut means = Array2::zeros(((values.nrows() as f64 / size) as usize, values.ncols()));
    for (block, mut mean) in means.rows_mut().into_iter().enumerate() {
        let [start, end] = [block, block + 1]
            .map(|own| ((own as f64 * size).round() as usize).min(values.nrows()));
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

/// [`change_over`] for every lag below `count`, a stretch at a time so that it stays in the cache.
pub(super) fn changes_over(values: &Array2<f64>, count: usize) -> Vec<f64> {
    let (flat, mut sums) =
        (values.as_slice().expect("signals are stored by frame"), vec![0.0; count]);
    nnksc_core::vectorized(
        #[inline(always)]
        || {
            for (start, stretch) in (0..).step_by(STRETCH).zip(flat.chunks(STRETCH)) {
                for (lag, sum) in sums.iter_mut().enumerate() {
                    *sum += squared_distance(
                        flat.get(start + lag * values.ncols()..).unwrap_or_default(),
                        stretch,
                    );
                }
            }
        },
    );
    sums.into_iter().enumerate().map(|(lag, sum)| sum / (values.nrows() - lag) as f64).collect()
}

/// Over the length of the shorter. Sums side by side let the compiler use vectors.
#[inline(always)]
fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<16>(), b[..length].as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        (0..16).for_each(|lane| sums[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]));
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

/// The frames after which a signal has lost half its likeness to itself. It is the signal's own
/// measure of time.
pub(super) fn memory(values: &Array2<f64>) -> f64 {
    let (variance, mut before) = (variance(values), (0.0, 0.0));
    let lags = std::iter::successors(Some(1), |lag| Some(lag + 1 + lag / 4));
    for lag in lags.take_while(|lag| 2 * lag < values.nrows()) {
        let change = change_over(values, lag);
        if change > variance {
            return before.0
                + (lag as f64 - before.0) * (variance - before.1) / (change - before.1);
        }
        before = (lag as f64, change);
    }
    before.0.max(1.0)
}

/// The median of [`memory`] over short stretches, in which a change of activity does not count.
pub(super) fn local_memory(values: &Array2<f64>) -> f64 {
    (0..3).fold(memory(values), |guess, _| {
        let length = ((20.0 * guess) as usize).max(40).min(values.nrows());
        let stretches = values.exact_chunks((length, values.ncols())).into_iter();
        let mut all: Vec<_> = stretches.map(|own| memory(&centred(own))).collect();
        all.sort_by(f64::total_cmp);
        (all[(all.len() - 1) / 2] + all[all.len() / 2]) / 2.0
    })
}
