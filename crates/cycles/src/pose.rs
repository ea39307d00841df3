//! A moment of the movement in a few numbers, and sums over sequences of such.

use std::array;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Sub};

/// So many directions hold nearly all of one movement, and fill one vector of the processor.
pub(crate) const DIRECTIONS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    pub along: [f32; DIRECTIONS],
}

impl Pose {
    #[inline(always)]
    pub fn from_fn(value: impl FnMut(usize) -> f32) -> Self {
        Self { along: array::from_fn(value) }
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self::from_fn(|direction| self.along[direction] * other.along[direction])
    }

    #[inline(always)]
    pub fn total(self) -> f32 {
        let [a, b, c, d] = array::from_fn(|low| self.along[low] + self.along[low + DIRECTIONS / 2]);
        (a + c) + (b + d)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        self.times(other).total()
    }

    #[inline(always)]
    pub fn squared(self) -> f32 {
        self.dot(self)
    }

    pub fn length(self) -> f32 {
        self.squared().sqrt()
    }

    /// The same direction at length 1. Zero stays zero.
    pub fn unit(self) -> Self {
        self * self.length().max(f32::MIN_POSITIVE).recip()
    }
}

impl Add for Pose {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::from_fn(|direction| self.along[direction] + other.along[direction])
    }
}

impl AddAssign for Pose {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Pose {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::from_fn(|direction| self.along[direction] - other.along[direction])
    }
}

impl Mul<f32> for Pose {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self::from_fn(|direction| self.along[direction] * factor)
    }
}

impl Sum for Pose {
    #[inline(always)]
    fn sum<I: Iterator<Item = Self>>(poses: I) -> Self {
        poses.fold(Self::default(), Add::add)
    }
}

pub(crate) fn mean(poses: &[Pose]) -> Pose {
    poses.iter().copied().sum::<Pose>() * (poses.len() as f32).recip()
}

#[inline(always)]
pub(crate) fn mean_square(poses: impl ExactSizeIterator<Item = Pose>) -> f32 {
    let count = poses.len() as f32;
    poses.map(|pose| pose.times(pose)).sum::<Pose>().total() / count
}

pub(crate) fn variance(poses: &[Pose]) -> f32 {
    let mean = mean(poses);
    mean_square(poses.iter().map(|&pose| pose - mean))
}

/// The mean over about `length` poses, which near an end are the nearest there are.
pub(crate) fn moving_mean(poses: &[Pose], length: usize) -> Vec<Pose> {
    let length = (length | 1).min(poses.len());
    let share = (length as f32).recip();
    let mut sum: Pose = poses[..length].iter().copied().sum();
    let mut means = Vec::with_capacity(poses.len());
    means.resize(length / 2 + 1, sum * share);
    means.extend(poses[length..].iter().zip(poses).map(|(&entering, &leaving)| {
        sum += entering - leaving;
        sum * share
    }));
    means.resize(poses.len(), sum * share);
    means
}

/// The poses less the straight line that fits them best. Their mean stays.
pub(crate) fn straightened(mut poses: Vec<Pose>) -> Vec<Pose> {
    let step = (poses.len() as f32).recip();
    let times = (0..poses.len() as i32).map(|position| (position as f32 + 0.5) * step - 0.5);
    // Times that are spread evenly over one unit have a variance of a twelfth.
    let moments = poses.iter().zip(times.clone()).map(|(&pose, time)| pose * time);
    let slope = moments.sum::<Pose>() * (12.0 * step);
    poses.iter_mut().zip(times).for_each(|(pose, time)| *pose = *pose - slope * time);
    poses
}

/// The means of `count` equal stretches. Where those are shorter than a pose, it interpolates.
pub(crate) fn resampled(poses: &[Pose], count: usize) -> Vec<Pose> {
    /// Places are counted in these parts of a pose.
    const PARTS: u64 = 1 << 24;

    let end_of_all = poses.len() as u64 * PARTS;
    let step = end_of_all / count as u64;
    let width = step.max(PARTS);
    let share = PARTS as f32 / width as f32;
    let fraction = |place: u64| (place % PARTS) as i32 as f32 / PARTS as f32;
    let stretch = |position: usize| {
        let start = (position as u64 * step + step / 2).saturating_sub(width / 2);
        let start = start.min(end_of_all - width);
        let end = start + width;
        let (first, beyond) = ((start / PARTS) as usize, (end / PARTS) as usize);
        let whole: Pose = poses[first..beyond].iter().copied().sum();
        let after = poses[beyond.min(poses.len() - 1)] * fraction(end);
        (whole - poses[first] * fraction(start) + after) * share
    };
    (0..count).map(stretch).collect()
}

/// The value that so large a share of the values lies below. There must be some.
pub(crate) fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    let mut values = Vec::from_iter(values);
    let rank = (share * (values.len() - 1) as f32).round() as usize;
    let (_, value, _) = values.select_nth_unstable_by(rank, f32::total_cmp);
    *value
}
