//! Where a recording differs from a prototype.

use ndarray::{Array2, ArrayView2, Axis};
use nnksc_dtw::Radius;
use nnksc_segment::Treatment;

use crate::prototype::{Motions, Prototype};

/// A recording is cut into this many parts, which are few enough to take in at a glance.
const PHASES: usize = 5;

/// How a recording lines up with a prototype, and where they differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// Pairs of the recording's frames and the prototype's.
    pub path: Vec<(usize, usize)>,
    /// Each channel's share of the squared differences along the path.
    pub channels: Vec<f64>,
    /// For each of some equal parts of the recording, the frame before which it ends and its share.
    pub phases: Vec<(usize, f64)>,
}

impl Motions<'_> {
    /// Aligns a recording with a prototype, and shares out their differences.
    ///
    /// A model that never `sees_posture` cannot be swayed by an offset, so none is counted. The path
    /// is found in the `signal` of the model's one view if it has such, and else by shape.
    pub fn explain(
        &self,
        values: ArrayView2<f64>,
        prototype: &Prototype,
        sees_posture: bool,
        signal: Option<Treatment>,
        radius: Option<Radius>,
    ) -> Explanation {
        let registered = self.registered(values, prototype.values.view());
        let mut recording = self.shape(registered.view());
        let mut template = self.shape(prototype.values.view());
        // A long recording has been thinned, and a band of so many frames narrows with it.
        let radius = radius.map(|radius| match radius {
            Radius::Frames(frames) => {
                Radius::Frames(frames.saturating_mul(registered.nrows()).div_ceil(values.nrows()))
            }
            Radius::Percent(_) => radius,
        });
        let path = match signal {
            Some(signal) => {
                self.path_in(signal, [registered.view(), prototype.values.view()], radius)
            }
            None => nnksc_dtw::path(recording.view(), template.view(), radius),
        };
        if sees_posture {
            recording = &registered / &self.ranges.scales;
            template = &prototype.values / &self.ranges.scales;
        }
        let frames = registered.nrows();
        let phases = PHASES.min(frames);
        let mut squares = Array2::<f64>::zeros((phases, self.channels.len()));
        for &(frame, matched) in &path {
            let pairs = recording.row(frame).into_iter().zip(template.row(matched));
            for (sum, (a, b)) in squares.row_mut(frame * phases / frames).iter_mut().zip(pairs) {
                *sum += (a - b).powi(2);
            }
        }
        squares /= squares.sum().max(f64::MIN_POSITIVE);
        let unthinned = |frame: usize| frame * values.nrows() / frames;
        let ends = (1..=phases).map(|phase| unthinned((phase * frames).div_ceil(phases)));
        Explanation {
            path: path.into_iter().map(|(frame, matched)| (unthinned(frame), matched)).collect(),
            channels: squares.sum_axis(Axis(0)).to_vec(),
            phases: ends.zip(squares.sum_axis(Axis(1))).collect(),
        }
    }

    /// The path that a view takes between two motions. A view that thins them skips frames.
    fn path_in(
        &self,
        signal: Treatment,
        motions: [ArrayView2<f64>; 2],
        radius: Option<Radius>,
    ) -> Vec<(usize, usize)> {
        let series = motions.map(|motion| signal.apply(motion, self.channels));
        let in_motion = |side: usize, frame: usize| {
            frame * (motions[side].nrows() - 1) / (series[side].nrows() - 1).max(1)
        };
        let path = nnksc_dtw::path(series[0].view(), series[1].view(), radius).into_iter();
        path.map(|(frame, matched)| (in_motion(0, frame), in_motion(1, matched))).collect()
    }
}
