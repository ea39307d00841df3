//! Forward kinematics: where a skeleton's joints are, given its channels.

use std::f64::consts::TAU;

use ndarray::{Array2, ArrayView2};
use nnksc_core::{Channel, Joint, Skeleton};

use super::rotation::{Rotation, Vector, sum};

/// The joint that carries the body. Some programs put a fixed one above it.
pub(super) fn root_of(Skeleton { joints, .. }: &Skeleton) -> usize {
    let children = |parent| joints.iter().filter(|own| own.parent == Some(parent)).count();
    let moves = |own: &Joint| own.translations.iter().all(Option::is_some);
    usize::from(children(0) == 1 && children(1) > 1 && moves(&joints[1]))
}

/// Calls `visit` for each frame, with the position and the rotation of each of `joints`.
pub(super) fn each_pose(
    joints: &[Joint],
    channels: &[Channel],
    values: ArrayView2<f64>,
    mut visit: impl FnMut(&[(Vector, Rotation)]),
) {
    let radians: Vec<_> =
        channels.iter().map(|own| own.kind.turn().map_or(1.0, |turn| TAU / turn)).collect();
    let axes = joints.iter().map(|joint| {
        let turns = joint.axes.iter().filter(|own| own.1 != 0.0);
        turns.map(|&(axis, angle)| Rotation::about(axis, angle)).reduce(Rotation::times)
    });
    let axes: Vec<_> = axes.collect();
    let mut pose: Vec<(Vector, Rotation)> = Vec::with_capacity(joints.len());
    for frame in values.rows() {
        pose.clear();
        for (joint, axes) in joints.iter().zip(&axes) {
            let (from, parent) = joint.parent.map_or(([0.0; 3], Rotation::NONE), |own| pose[own]);
            let offset = std::array::from_fn(|a| {
                joint.translations[a].map_or(joint.offset[a], |c| frame[c])
            });
            let mut own = axes.map_or(parent, |axes| parent.times(axes));
            for &(axis, column) in &joint.rotations {
                own = own.times_about(axis, frame[column] * radians[column]);
            }
            let own = axes.map_or(own, |axes| own.times(axes.inverse()));
            pose.push((sum(sum(from, parent.turn(offset)), own.turn(joint.tip)), own));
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
    let shape = (values.nrows(), 3 * (skeleton.joints.len() - first));
    let (mut positions, mut rotations) = (Vec::with_capacity(shape.0 * shape.1), Vec::new());
    each_pose(&skeleton.joints, channels, values, |pose| {
        positions
            .extend(pose[first..].iter().flat_map(|own| own.0.map(|part| part * skeleton.scale)));
        rotations.push(pose[first].1);
    });
    (Array2::from_shape_vec(shape, positions).expect("each joint gave three values"), rotations)
}

pub(super) fn position_channels(skeleton: &Skeleton, first: usize) -> Vec<Channel> {
    let channels =
        |joint: &Joint| [0, 1, 2].map(|axis| Channel::position(&joint.name, axis, skeleton.unit));
    skeleton.joints[first..].iter().flat_map(channels).collect()
}

/// The columns of each point among such positions.
pub(super) fn in_threes(columns: usize) -> Vec<[usize; 3]> {
    (0..columns / 3).map(|point| [0, 1, 2].map(|axis| 3 * point + axis)).collect()
}
