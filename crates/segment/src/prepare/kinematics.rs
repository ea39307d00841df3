//! Forward kinematics: where a skeleton's joints are, given its channels.

use std::f64::consts::TAU;

use ndarray::{Array2, ArrayView2};
use nnksc_core::{Channel, Joint, Skeleton};

use super::rotation::{Rotation, Vector, sum};

/// The joint that carries the body. Some programs put a fixed one above it.
pub(super) fn root_of(Skeleton { joints, .. }: &Skeleton) -> usize {
    let children = |parent| joints.iter().filter(|joint| joint.parent == Some(parent)).count();
    let moves = |joint: &Joint| joint.translations.iter().all(Option::is_some);
    usize::from(children(0) == 1 && children(1) > 1 && moves(&joints[1]))
}

/// Calls `visit` for each frame, with the position and the rotation of each of `joints`.
pub(super) fn each_pose(
    joints: &[Joint],
    channels: &[Channel],
    values: ArrayView2<f64>,
    mut visit: impl FnMut(&[(Vector, Rotation)]),
) {
    let to_radians = |channel: &Channel| channel.kind.turn().map_or(1.0, |turn| TAU / turn);
    let to_radians: Vec<_> = channels.iter().map(to_radians).collect();
    let axes = joints.iter().map(|joint| {
        let turns = joint.axes.iter().filter(|&&(_, angle)| angle != 0.0);
        turns.map(|&(axis, angle)| Rotation::about(axis, angle)).reduce(Rotation::times)
    });
    let axes: Vec<_> = axes.collect();
    let mut pose: Vec<(Vector, Rotation)> = Vec::with_capacity(joints.len());
    for frame in values.rows() {
        pose.clear();
        for (joint, axes) in joints.iter().zip(&axes) {
            let (origin, inherited) =
                joint.parent.map_or(([0.0; 3], Rotation::IDENTITY), |parent| pose[parent]);
            let offset = std::array::from_fn(|axis| {
                joint.translations[axis].map_or(joint.offset[axis], |column| frame[column])
            });
            let mut rotation = axes.map_or(inherited, |axes| inherited.times(axes));
            for &(axis, column) in &joint.rotations {
                rotation = rotation.times_about(axis, frame[column] * to_radians[column]);
            }
            let rotation = axes.map_or(rotation, |axes| rotation.times(axes.inverse()));
            let pivot = sum(origin, inherited.turn(offset));
            pose.push((sum(pivot, rotation.turn(joint.tip)), rotation));
        }
        visit(&pose);
    }
}

/// Frames × the x, y and z of each joint from `first` on, and the rotations of that first joint.
pub(super) fn positions(
    skeleton: &Skeleton,
    first: usize,
    channels: &[Channel],
    values: ArrayView2<f64>,
) -> (Array2<f64>, Vec<Rotation>) {
    let frames = values.nrows();
    let width = 3 * (skeleton.joints.len() - first);
    let mut positions = Vec::with_capacity(frames * width);
    let mut rotations = Vec::new();
    each_pose(&skeleton.joints, channels, values, |pose| {
        let points = pose[first..].iter().map(|(position, _)| position);
        positions.extend(points.flat_map(|point| point.map(|part| part * skeleton.scale)));
        let (_, rotation) = pose[first];
        rotations.push(rotation);
    });
    let positions = Array2::from_shape_vec((frames, width), positions);
    (positions.expect("each joint gave three values"), rotations)
}

/// The channels of the values that [`positions`] gives. They have the sensor of `like`.
pub(super) fn position_channels(skeleton: &Skeleton, first: usize, like: &Channel) -> Vec<Channel> {
    let channels =
        |joint: &Joint| [0, 1, 2].map(|axis| Channel::position(&joint.name, axis, skeleton.unit));
    let channels = skeleton.joints[first..].iter().flat_map(channels);
    channels.map(|channel| Channel { sensor: like.sensor.clone(), ..channel }).collect()
}

/// The columns of each point among the values that [`positions`] gives.
pub(super) fn in_threes(columns: usize) -> Vec<[usize; 3]> {
    (0..columns / 3).map(|point| [0, 1, 2].map(|axis| 3 * point + axis)).collect()
}
