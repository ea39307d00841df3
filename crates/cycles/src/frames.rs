//! Thins a recording's frames, and keeps the few directions in which they move most.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};

use crate::pose::{DIRECTIONS, Pose};

/// So many frames are enough to measure the signal's memory, or to find its main directions.
const SAMPLES: usize = 256;
/// Multiples of this fraction spread evenly, and fall in step with no period.
const GOLDEN: f64 = 0.618_033_988_749_895;
/// The directions need to be only roughly right.
const POWER_ITERATIONS: usize = 3;
/// A spread below this share of the values' size comes from rounding.
const ROUNDING: f64 = 1e-12;
/// A group counts as at most so many channels, so that a skeleton does not drown a sensor.
const GROUP_CHANNELS: usize = 3;
/// A channel with this share of the largest one's weight takes a large part in a direction.
const LARGE_PART: f32 = 0.6;

/// Frames × channels, with each channel's mean and variance.
pub(crate) struct Frames<'a> {
    values: &'a [f64],
    means: Vec<f64>,
    variances: Vec<f64>,
}

/// The movement as poses at equal steps.
pub(crate) struct Track {
    pub poses: Vec<Pose>,
    pub frames_per_pose: usize,
    /// For each channel, its part in each direction.
    axes: Vec<Pose>,
}

impl<'a> Frames<'a> {
    /// The values must be stored by frame, and there must be some.
    pub fn new(values: ArrayView2<'a, f64>) -> Self {
        let width = values.ncols();
        let values = values.to_slice().expect("it is row-major");
        let first = &values[..width];
        let count = (values.len() / width) as f64;
        // Several frames side by side let the compiler use vectors, however few the channels are.
        let origins = first.repeat(DIRECTIONS);
        let (mut sums, mut squares) = (vec![0.0; origins.len()], vec![0.0; origins.len()]);
        nnksc_core::vectorized(
            #[inline(always)]
            || {
                for frames in values.chunks(origins.len()) {
                    let totals = sums.iter_mut().zip(&mut squares);
                    for ((sum, square), (value, origin)) in totals.zip(frames.iter().zip(&origins))
                    {
                        *sum += value - origin;
                        *square += (value - origin) * (value - origin);
                    }
                }
            },
        );
        let mean_of =
            |sums: &[f64], channel| sums[channel..].iter().step_by(width).sum::<f64>() / count;
        let means = (0..width).map(|channel| first[channel] + mean_of(&sums, channel));
        let variances = (0..width).map(|channel| {
            let variance = mean_of(&squares, channel) - mean_of(&sums, channel).powi(2);
            let moves = variance.is_normal() && variance.sqrt() > ROUNDING * first[channel].abs();
            if moves { variance } else { 0.0 }
        });
        Self { values, means: means.collect(), variances: variances.collect() }
    }

    pub fn count(&self) -> usize {
        self.values.len() / self.means.len()
    }

    #[inline(always)]
    fn rows(&self, frames: Range<usize>) -> &[f64] {
        &self.values[frames.start * self.means.len()..frames.end * self.means.len()]
    }

    /// For each channel, the factor that makes the groups count alike, and the variance 1 in all.
    /// A channel without a group is left out. There are none if nothing moves.
    pub fn scales(&self, group_of: impl Fn(usize) -> Option<usize>) -> Option<Vec<f64>> {
        let width = self.means.len();
        let moving = |channel: usize| group_of(channel).filter(|_| self.variances[channel] > 0.0);
        let (mut variances, mut sizes) = (vec![0.0; width], vec![0; width]);
        for (channel, variance) in self.variances.iter().enumerate() {
            if let Some(group) = moving(channel) {
                variances[group] += variance;
                sizes[group] = GROUP_CHANNELS.min(sizes[group] + 1);
            }
        }
        let total = sizes.iter().sum::<usize>() as f64;
        let scale = |group: usize| (sizes[group] as f64 / total / variances[group]).sqrt();
        (total > 0.0)
            .then(|| (0..width).map(|channel| moving(channel).map_or(0.0, scale)).collect())
    }

    /// The frames after which the signal has lost half its likeness to itself. It is the signal's
    /// natural measure of time, and a sixth of a sine's period.
    pub fn memory(&self, scales: &[f64]) -> f64 {
        let (mut last_lag, mut last_change) = (0.0, 0.0);
        let lags = std::iter::successors(Some(1), |lag| Some(lag + 1 + lag / 2));
        for lag in lags.take_while(|lag| 2 * lag < self.count()) {
            let starts = spread_over(self.count() - lag);
            let mut changes = vec![0.0; scales.len()];
            for start in starts.clone() {
                let pairs =
                    self.rows(start..start + 1).iter().zip(self.rows(start + lag..self.count()));
                for (change, (before, after)) in changes.iter_mut().zip(pairs) {
                    *change += (after - before) * (after - before);
                }
            }
            let scaled = changes.iter().zip(scales).filter(|&(_, &scale)| scale > 0.0);
            let change = scaled.map(|(change, scale)| change * scale * scale).sum::<f64>()
                / starts.len() as f64;
            if change > 1.0 {
                return last_lag
                    + (lag as f64 - last_lag) * (1.0 - last_change) / (change - last_change);
            }
            (last_lag, last_change) = (lag as f64, change);
        }
        last_lag.max(1.0)
    }

    /// The scaled means of some stretches of `length` frames, one after another.
    #[inline(always)]
    fn blocks(
        &self,
        starts: impl ExactSizeIterator<Item = usize>,
        length: usize,
        scales: &[f64],
    ) -> Vec<f32> {
        let width = scales.len();
        let origins = Vec::from_iter(self.means.iter().map(|mean| mean * length as f64));
        let factors = Vec::from_iter(scales.iter().map(|scale| scale / length as f64));
        let mut blocks = vec![0.0; starts.len() * width];
        for (block, start) in blocks.chunks_exact_mut(width).zip(starts) {
            let frames = self.rows(start..start + length);
            let (fours, rest) = block.as_chunks_mut::<4>();
            for (four, first) in fours.iter_mut().zip((0..).step_by(4)) {
                *four = scaled_sums(frames, first, &origins, &factors);
            }
            for (value, channel) in rest.iter_mut().zip(width / 4 * 4..) {
                [*value] = scaled_sums(frames, channel, &origins, &factors);
            }
        }
        blocks
    }

    pub fn track(&self, scales: &[f64], frames_per_pose: usize) -> Track {
        let count = self.count() / frames_per_pose;
        let width = scales.len();
        nnksc_core::vectorized(
            #[inline(always)]
            || {
                let start_of = |pose: usize| pose * frames_per_pose;
                let samples =
                    self.blocks(spread_over(count).map(start_of), frames_per_pose, scales);
                let axes = main_axes(&samples, width);
                let mut poses = Vec::with_capacity(count);
                for first in (0..count).step_by(SAMPLES) {
                    let starts = (first..count.min(first + SAMPLES)).map(start_of);
                    for block in self.blocks(starts, frames_per_pose, scales).chunks_exact(width) {
                        poses.push(projected(block, &axes));
                    }
                }
                Track { poses, frames_per_pose, axes }
            },
        )
    }

    /// The scaled values, each channel with mean 0.
    pub fn scaled(&self, scales: &[f64]) -> Array2<f64> {
        let values = ArrayView2::from_shape((self.count(), scales.len()), self.values);
        let mut values = values.expect("the frames are whole").to_owned();
        for mut frame in values.rows_mut() {
            for ((value, mean), &scale) in frame.iter_mut().zip(&self.means).zip(scales) {
                *value = if scale > 0.0 { (*value - mean) * scale } else { 0.0 };
            }
        }
        values
    }
}

impl Track {
    /// Whether a direction points up the first channel that takes a large part in it.
    pub fn points_up(&self, direction: Pose) -> bool {
        let mut parts = self.axes.iter().map(|axis| axis.dot(direction));
        let largest = parts.clone().map(f32::abs).fold(0.0, f32::max);
        parts.find(|part| part.abs() >= LARGE_PART * largest).is_none_or(|part| part > 0.0)
    }
}

/// Positions below `count`: all of them, or as many as are needed.
fn spread_over(count: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
    (0..count.min(SAMPLES)).map(move |sample| {
        let turns = sample as f64 * GOLDEN;
        let fraction = turns - f64::from(turns as u32);
        if count <= SAMPLES { sample } else { (fraction * count as f64) as usize }
    })
}

/// The sums over some frames of `N` channels, from the `first` on.
#[inline(always)]
fn scaled_sums<const N: usize>(
    frames: &[f64],
    first: usize,
    origins: &[f64],
    factors: &[f64],
) -> [f32; N] {
    let part = |values: &[f64], start: usize| {
        *values[start..].first_chunk::<N>().expect("the channels exist")
    };
    let mut sums = part(origins, first).map(|origin| -origin);
    let mut start = first;
    while start < frames.len() {
        let values = part(frames, start);
        (0..N).for_each(|lane| sums[lane] += values[lane]);
        start += origins.len();
    }
    let factors = part(factors, first);
    // A channel that is left out may hold anything, and so is not merely multiplied by 0.
    std::array::from_fn(
        |lane| if factors[lane] > 0.0 { (sums[lane] * factors[lane]) as f32 } else { 0.0 },
    )
}

#[inline(always)]
fn projected(block: &[f32], axes: &[Pose]) -> Pose {
    let mut pose = Pose::default();
    for (&value, &axis) in block.iter().zip(axes) {
        pose += axis * value;
    }
    pose
}

/// Directions at right angles that span the principal components of some samples.
#[inline(always)]
fn main_axes(samples: &[f32], width: usize) -> Vec<Pose> {
    let mut energies = vec![0.0; width];
    for sample in samples.chunks_exact(width) {
        energies.iter_mut().zip(sample).for_each(|(energy, value)| *energy += value * value);
    }
    let mut channels = Vec::from_iter(0..width);
    channels.sort_by(|&a, &b| f32::total_cmp(&energies[b], &energies[a]));
    let mut axes = vec![Pose::default(); width];
    (0..DIRECTIONS)
        .zip(channels)
        .for_each(|(direction, channel)| axes[channel].along[direction] = 1.0);
    if width <= DIRECTIONS {
        return axes;
    }
    for _ in 0..POWER_ITERATIONS {
        let mut next = vec![Pose::default(); width];
        for sample in samples.chunks_exact(width) {
            let pose = projected(sample, &axes);
            for (axis, &value) in next.iter_mut().zip(sample) {
                *axis += pose * value;
            }
        }
        axes = next;
        // Where the signal has fewer directions, one pass leaves the others askew by rounding.
        orthonormalise(&mut axes);
        orthonormalise(&mut axes);
    }
    axes
}

/// Gram and Schmidt's method. A direction that the earlier ones already span becomes zero.
fn orthonormalise(axes: &mut [Pose]) {
    let squares: Pose = axes.iter().map(|&axis| axis.times(axis)).sum();
    for direction in 0..DIRECTIONS {
        let overlaps: Pose = axes.iter().map(|&axis| axis * axis.along[direction]).sum();
        let square = overlaps.along[direction];
        let is_new = square.is_normal() && square > f32::EPSILON.powi(2) * squares.along[direction];
        let scale = if is_new { square.sqrt().recip() } else { 0.0 };
        let later =
            Pose::from_fn(
                |other| if other > direction { overlaps.along[other] * scale } else { 0.0 },
            );
        for axis in axes.iter_mut() {
            axis.along[direction] *= scale;
            *axis = *axis - later * axis.along[direction];
        }
    }
}
