//! A body's points in a few frames, which show how large it is and how it stands in the room.

use ndarray::s;
use nnksc_core::Recording;

use super::kinematics::{in_threes, positions, root_of};
use super::markers::{self, Marker};
use super::rotation::{Vector, difference, length, sum};

/// A body's shape shows in this many frames, spread over the recording.
const SAMPLED_FRAMES: usize = 16;
/// The size is measured between at most so many points, as the pairs grow with their square.
const MOST_POINTS: usize = 32;

pub(super) struct Shape {
    /// The points that are seen in each frame. There is at least one frame.
    frames: Vec<Vec<Vector>>,
}

impl Shape {
    /// Of a skeleton's joints, or else of the markers that have these keys. There is none if one of
    /// those is absent or has a gap.
    pub fn of_body(recording: &Recording, keys: &[String]) -> Option<Self> {
        if recording.skeleton.is_some() {
            return Self::of_skeleton(recording);
        }
        let whole = markers::whole(recording);
        let points = keys.iter().map(|key| whole.get(key).copied()).collect::<Option<Vec<_>>>()?;
        (points.len() > 1).then(|| Self::of_markers(recording, &points))
    }

    pub fn of_skeleton(recording: &Recording) -> Option<Self> {
        let skeleton = recording.skeleton.as_ref().filter(|skeleton| skeleton.has_bones)?;
        let sampled = recording.values.slice(s![..;stride(recording), ..]);
        let (values, _) = positions(skeleton, root_of(skeleton), &recording.channels, sampled);
        let points = in_threes(values.ncols());
        Some(Self::of_markers(&Recording::new("", Vec::new(), values), &points))
    }

    pub fn of_markers(recording: &Recording, points: &[Marker]) -> Self {
        let frames = recording.values.rows().into_iter().step_by(stride(recording)).map(|frame| {
            let points = points.iter().map(|point| point.map(|column| frame[column]));
            points.filter(|&point| !length(point).is_nan()).collect()
        });
        Self { frames: frames.collect() }
    }

    /// The median distance between two points, which a stray one does not change.
    pub fn size(&self) -> Option<f64> {
        let sizes = self.frames.iter().filter_map(|points| {
            let stride = points.len().div_ceil(MOST_POINTS).max(1);
            let points: Vec<_> = points.iter().copied().step_by(stride).collect();
            let pairs = (0..points.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
            median(pairs.map(|(a, b)| length(difference(points[a], points[b]))))
        });
        median(sizes).filter(|&size| size > 0.0)
    }

    /// For each frame, the points' squared distances from their middle along one axis.
    pub fn spreads(&self, axis: usize) -> impl Iterator<Item = f64> {
        self.frames.iter().map(move |points| {
            let centre = middle(points)[axis];
            points.iter().map(|point| (point[axis] - centre).powi(2)).sum::<f64>()
        })
    }

    /// For each frame, the lowest and the highest coordinate along one axis.
    pub fn ends(&self, axis: usize) -> impl Iterator<Item = (f64, f64)> {
        self.frames.iter().filter_map(move |points| {
            let heights = || points.iter().map(|point| point[axis]);
            heights().reduce(f64::min).zip(heights().reduce(f64::max))
        })
    }

    /// The furthest that the body's middle gets from where it began.
    pub fn travel(&self) -> f64 {
        let start = middle(&self.frames[0]);
        let distances = self.frames.iter().map(|points| length(difference(middle(points), start)));
        distances.fold(0.0, f64::max)
    }
}

fn stride(recording: &Recording) -> usize {
    recording.frames().div_ceil(SAMPLED_FRAMES)
}

fn middle(points: &[Vector]) -> Vector {
    points.iter().copied().fold([0.0; 3], sum).map(|total| total / points.len() as f64)
}

/// Of two in the middle, it takes the larger.
pub(super) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
