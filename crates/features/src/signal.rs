//! A recording in common units, ready to be smoothed at any width.

use ndarray::{ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

/// A deviation below this share of a channel's mean is rounding noise.
const CONSTANT_BELOW: f64 = 1e-12;
/// Values are held within so many deviations, so that a wild one overflows nothing in f32.
const MAX_DEVIATIONS: f64 = 1e6;

/// What takes a channel to mean 0 and deviation 1 in training.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scale {
    mean: f64,
    factor: f64,
    /// A whole turn, if the channel is an angle.
    turn: Option<f64>,
}

impl Scale {
    pub fn fit(recordings: &[ArrayView2<f64>], channel: usize, turn: Option<f64>) -> Self {
        let first = Self { mean: recordings[0][[0, channel]], factor: 1.0, turn };
        let (mut count, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for recording in recordings {
            let values = recording.column(channel);
            let origin = first.origin(values);
            count += values.len() as f64;
            for value in values {
                sum += value - origin;
                squares += (value - origin).powi(2);
            }
        }
        let mean = first.mean + sum / count;
        let deviation = (squares / count - (sum / count).powi(2)).max(0.0).sqrt();
        let varies = deviation > CONSTANT_BELOW * mean.abs() && deviation.is_normal();
        Self { mean, factor: if varies { deviation.recip() } else { 0.0 }, turn }
    }

    pub fn varies(self) -> bool {
        self.factor > 0.0
    }

    /// The mean, which for an angle is moved by whole turns to lie near the values.
    fn origin(self, values: ArrayView1<f64>) -> f64 {
        let Some(turn) = self.turn else { return self.mean };
        let offset = values.mean().unwrap_or(self.mean) - self.mean;
        self.mean + turn * (offset / turn).round()
    }
}

/// Where a bank looks. Each point is the mean of `stride · gap` frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Grid {
    /// The frames from one point to the next.
    pub stride: usize,
    /// The points from one tap of a kernel to the next.
    pub gap: usize,
}

impl Grid {
    /// A smooth signal needs no more than a few points for each tap.
    pub fn new(dilation: usize, points_per_tap: usize) -> Self {
        let stride = (dilation / points_per_tap).max(1);
        Self { stride, gap: dilation / stride }
    }

    /// The frames from one tap to the next.
    pub fn dilation(self) -> usize {
        self.stride * self.gap
    }
}

pub(crate) struct Signal {
    pub frames: usize,
    /// Each channel's running sums, which begin with 0.
    sums: Vec<f64>,
}

impl Signal {
    pub fn new(values: ArrayView2<f64>, scales: &[Scale]) -> Self {
        let frames = values.nrows();
        let mut sums = vec![0.0; (frames + 1) * scales.len()];
        for (channel, sums) in sums.chunks_exact_mut(frames + 1).enumerate() {
            let (scale, values) = (scales[channel], values.column(channel));
            let origin = scale.origin(values);
            let mut sum = 0.0;
            for (frame, slot) in sums[1..].iter_mut().enumerate() {
                let scaled = (values[frame] - origin) * scale.factor;
                sum += scaled.clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS);
                *slot = sum;
            }
        }
        Self { frames, sums }
    }

    pub fn points(&self, grid: Grid) -> usize {
        self.frames.div_ceil(grid.stride)
    }

    /// Adds `factor` times a channel's smoothed values to `points`.
    #[inline(always)]
    pub fn add_smoothed(&self, channel: usize, grid: Grid, factor: f32, points: &mut [f32]) {
        let sums = &self.sums[channel * (self.frames + 1)..][..=self.frames];
        let width = grid.dilation();
        let before = (width - grid.stride) / 2;
        // The windows of these points lie wholly inside the recording.
        let first_inner = before.div_ceil(grid.stride).min(points.len());
        let end_inner = (self.frames + before + grid.stride).saturating_sub(width) / grid.stride;
        let inner = first_inner..end_inner.clamp(first_inner, points.len());
        for point in (0..inner.start).chain(inner.end..points.len()) {
            let first = (point * grid.stride).saturating_sub(before);
            let end = (point * grid.stride + width - before).min(self.frames);
            points[point] += (sums[end] - sums[first]) as f32 * (factor / (end - first) as f32);
        }
        if inner.is_empty() {
            return;
        }
        let factor = factor / width as f32;
        let starts = &sums[inner.start * grid.stride - before..];
        let ends = &starts[width..];
        let add = |(point, (end, start)): (&mut f32, (&f64, &f64))| {
            *point += (end - start) as f32 * factor;
        };
        let (points, windows) = (points[inner].iter_mut(), ends.iter().zip(starts));
        // Most points are at a stride of 1, and only a loop that says so is vectorised.
        match grid.stride {
            1 => points.zip(windows).for_each(add),
            stride => points.zip(windows.step_by(stride)).for_each(add),
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    #[test]
    fn a_point_is_the_mean_of_the_frames_in_its_window() {
        let scales = [Scale { mean: 0.0, factor: 1.0, turn: None }];
        for (frames, dilation) in (1..30).flat_map(|frames| (1..40).map(move |at| (frames, at))) {
            let values = Array2::from_shape_fn((frames, 1), |(frame, _)| frame as f64);
            let (signal, grid) = (Signal::new(values.view(), &scales), Grid::new(dilation, 3));
            let mut points = vec![0.0; signal.points(grid)];
            signal.add_smoothed(0, grid, 1.0, &mut points);
            let before = (grid.dilation() - grid.stride) / 2;
            for (point, mean) in points.into_iter().enumerate() {
                let first = (point * grid.stride).saturating_sub(before);
                let end = (point * grid.stride + grid.dilation() - before).min(frames);
                assert!((mean - (first + end - 1) as f32 / 2.0).abs() < 1e-4);
            }
        }
    }
}
