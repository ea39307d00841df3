//! Which axis points up, where the format does not say.

use ndarray::{ArrayView2, s};
use nnksc_core::Recording;

use super::kinematics::{in_threes, positions, root_of};
use super::markers::{self, Marker, Pair};
use super::rotation::{difference, sum};

pub(super) const Y: usize = 1;
const Z: usize = 2;

/// With fewer joints, a skeleton's shape does not show which way is up.
const WHOLE_BODY: usize = 10;
/// An axis with this share of the squared distance from left to right lies across the body. A trunk
/// does not lean so far for long.
const ACROSS: f64 = 0.1;
/// No marker is further below the floor than this share of the highest one's height.
const BELOW_THE_FLOOR: f64 = 0.1;
/// Skeletons are usually y-up, so one must spread this many times as much along z to count as z-up.
const SKELETON_MARGIN: f64 = 2.0;
/// A body's shape shows in this many frames, spread over the recording.
const SAMPLED_FRAMES: usize = 16;

/// Chooses y or z, by the first of three kinds of evidence on which the recordings do not tie.
pub(super) fn vote_for_up(recordings: &[Recording], pairs: &[Pair]) -> usize {
    let mut leads_of_z = [0; 3];
    for recording in recordings.iter().filter(|recording| recording.up.is_none()) {
        for (lead, is_z) in leads_of_z.iter_mut().zip(evidence_for_z(recording, pairs)) {
            *lead += is_z.map_or(0, |is_z| if is_z { 1 } else { -1 });
        }
    }
    if leads_of_z > [0; 3] { Z } else { Y }
}

/// Whether z is up, by the level of the pairs, by the floor and by the body's length.
fn evidence_for_z(recording: &Recording, pairs: &[Pair]) -> [Option<bool>; 3] {
    let sampled = recording.values.slice(s![..;recording.frames().div_ceil(SAMPLED_FRAMES), ..]);
    match &recording.skeleton {
        Some(skeleton) if skeleton.joints.len() < WHOLE_BODY => [None; 3],
        Some(skeleton) => {
            let (values, _) = positions(skeleton, root_of(skeleton), &recording.channels, sampled);
            let points = in_threes(values.ncols());
            [None, None, Some(by_length(values.view(), &points, SKELETON_MARGIN))]
        }
        None => {
            let mut points = markers::columns(recording);
            points.retain(|&marker| !markers::is_aside(recording, marker));
            [
                by_level(recording, pairs),
                by_floor(sampled, &points),
                Some(by_length(sampled, &points, 1.0)),
            ]
        }
    }
}

/// Left and right are level with each other, so an axis along which they differ is not up. Says
/// whether that leaves z, if it rules out just one.
fn by_level(recording: &Recording, pairs: &[Pair]) -> Option<bool> {
    let squares = markers::sides(recording, pairs)
        .map(|[left, right]| difference(left, right).map(|part| part * part));
    let [x, y, z] = squares.fold([0.0; 3], sum);
    let [is_y_across, is_z_across] = [y, z].map(|square| square > ACROSS * (x + y + z));
    (is_y_across != is_z_across).then_some(is_y_across)
}

/// Nothing is far below the floor. Says whether that leaves z, if it rules out just one axis.
fn by_floor(values: ArrayView2<f64>, points: &[Marker]) -> Option<bool> {
    let [is_y_below, is_z_below] = [Y, Z].map(|axis| {
        let heights = points.iter().flat_map(|point| values.column(point[axis]));
        let (low, high) =
            heights.fold((0.0, 0.0), |(low, high), &height| (height.min(low), height.max(high)));
        low < -BELOW_THE_FLOOR * high
    });
    (is_y_below != is_z_below).then_some(is_y_below)
}

/// Bodies are mostly upright, and so longest along the vertical. Says whether that is z.
fn by_length(values: ArrayView2<f64>, points: &[Marker], margin: f64) -> bool {
    spread(values, points, Z) > margin * spread(values, points, Y)
}

/// The points' squared distances from their middle along one axis, summed over the frames.
fn spread(values: ArrayView2<f64>, points: &[Marker], axis: usize) -> f64 {
    let frames = values.rows().into_iter().map(|frame| {
        let coordinates = points.iter().map(|point| frame[point[axis]]);
        let seen: Vec<_> = coordinates.filter(|coordinate| !coordinate.is_nan()).collect();
        let middle = seen.iter().sum::<f64>() / seen.len() as f64;
        seen.iter().map(|coordinate| (coordinate - middle).powi(2)).sum::<f64>()
    });
    frames.sum()
}
