//! Takes the room out of a recording. The pose is measured from the body's root, in the direction
//! that it faces. The root keeps its path as the body sees it, and how far it has turned.

use std::f64::consts::TAU;

use ndarray::{Array2, Axis};
use nnksc_core::{Channel, Error, Kind, Recording, Skeleton};

use super::channels::{matches, short};
use super::kinematics::{each_pose, in_threes, position_channels, positions, root_of};
use super::markers;
use super::rotation::difference;
use super::track::Track;
use super::vertical::vote_for_up;
use super::{Body, Fault, Pose, Preparation, Report, each};

pub(super) fn find_body(
    settings: &Preparation,
    recordings: &[Recording],
    training: usize,
) -> Result<Body, Fault> {
    let pose = pose_of(settings, recordings)?;
    let pairs = match recordings.iter().all(Recording::has_markers) && !settings.keeps_root {
        true => markers::body_pairs(settings, recordings)?,
        false => Vec::new(),
    };
    let up = if has_root(settings, recordings, &pairs) {
        vote_for_up(&recordings[..training], &pairs)
    } else {
        1
    };
    Ok(Body { pose, up, pairs })
}

fn has_root(settings: &Preparation, recordings: &[Recording], pairs: &[markers::Pair]) -> bool {
    !settings.keeps_root
        && (!pairs.is_empty() || recordings.iter().any(|one| one.skeleton.is_some()))
}

pub(super) fn place(
    settings: &Preparation,
    recordings: &mut [Recording],
    &Body { pose, up: usual_up, ref pairs }: &Body,
    report: &mut Report,
) -> Result<(), Fault> {
    let have_markers = recordings.iter().all(Recording::has_markers);
    let has_root = has_root(settings, recordings, pairs);
    let up_of = |one: &Recording| settings.up.or(one.up).unwrap_or(usual_up);
    if pose == Pose::Positions {
        report.steps.push("joint positions".to_owned());
    }
    if has_root {
        report.steps.push(format!(
            "without the root's place and heading ({} is up)",
            ["x", "y", "z"][up_of(&recordings[0])]
        ));
    } else if have_markers && !settings.keeps_root {
        report.steps.push("without the markers' place, but with their heading".to_owned());
    }
    each(recordings, |one| {
        let up = up_of(one);
        match one.skeleton.take() {
            Some(skeleton) if pose == Pose::Positions => {
                to_positions(one, &skeleton, has_root.then_some(up))
            }
            Some(skeleton) if has_root => from_angles(one, &skeleton, up),
            None if !pairs.is_empty() => {
                markers::check(one, pairs)?;
                from_markers(one, pairs, up)
            }
            _ => {}
        }
        for channel in
            one.channels.iter_mut().filter(|own| settings.keeps_root && own.kind.is_position())
        {
            channel.kind = Kind::Plain;
        }
        Ok(())
    })
    .map(drop)
}

/// Positions, unless the manifest names a channel that only the angles have.
fn pose_of(settings: &Preparation, recordings: &[Recording]) -> Result<Pose, Fault> {
    let boned = |one: &Recording| one.skeleton.as_ref().is_some_and(|own| own.has_bones);
    let lacking = recordings.iter().position(|one| !boned(one));
    Ok(match (settings.skeleton, lacking, &recordings[0].skeleton) {
        (Some(Pose::Positions), Some(lacking), _) => {
            let error = Error::new(
                "joint positions need a skeleton, as BVH and AMC files have",
                "remove prepare.skeleton",
            );
            return Err(Fault::Recording(lacking, None, error));
        }
        (Some(pose), ..) => pose,
        (None, None, Some(skeleton)) => {
            let (angles, positions) = (&recordings[0].channels, position_channels(skeleton, 0));
            let names =
                |pattern, channels: &[Channel]| channels.iter().any(|own| matches(pattern, own));
            let mut patterns = settings.channels.iter().chain(&settings.exclude);
            if patterns.any(|own| names(own, angles) && !names(own, &positions)) {
                Pose::Angles
            } else {
                Pose::Positions
            }
        }
        _ => Pose::Angles,
    })
}

/// With `up`, also takes the room out.
fn to_positions(one: &mut Recording, skeleton: &Skeleton, up: Option<usize>) {
    let root = up.map_or(0, |_| root_of(skeleton));
    let (values, rotations) = positions(skeleton, root, &one.channels, one.values.view());
    (one.values, one.channels) = (values, position_channels(skeleton, root));
    let Some(up) = up else { return };
    let path = one.values.rows().into_iter().map(|frame| [frame[0], frame[1], frame[2]]).collect();
    let headings = rotations.iter().map(|own| own.heading(up)).collect();
    one.select(&(3..one.channels.len()).collect::<Vec<_>>());
    let points = in_threes(one.channels.len());
    from_points(
        one,
        &points,
        &skeleton.joints[root].name,
        skeleton.unit,
        Track::new(path, headings, up),
    );
}

fn from_markers(one: &mut Recording, pairs: &[markers::Pair], up: usize) {
    let (path, headings) = markers::track(one, pairs, up);
    let all = markers::markers(one);
    let is_taken = all.iter().any(|own| short(own.0) == "root");
    let points: Vec<_> = all.into_iter().map(|own| own.1).collect();
    let unit = one.channels[points[0][0]].unit.clone();
    from_points(
        one,
        &points,
        if is_taken { "body root" } else { "root" },
        &unit,
        Track::new(path, headings, up),
    );
}

/// Adds the channels `root.x`, `.y`, `.z` and `.turn`.
fn from_points(one: &mut Recording, points: &[[usize; 3]], root: &str, unit: &str, track: Track) {
    let (mut squares, mut count) = (0.0, 0.0_f64);
    for (frame, mut values) in one.values.rows_mut().into_iter().enumerate() {
        let back = track.back(frame);
        for point in points {
            let own = back.turn(difference(point.map(|c| values[c]), track.path[frame]));
            (0..3).for_each(|axis| values[point[axis]] = own[axis]);
            if !one.channels[point[0]].is_aside && !own[0].is_nan() {
                (squares, count) =
                    (squares + own.iter().map(|part| part * part).sum::<f64>(), count + 1.0);
            }
        }
    }
    // A turn counts as the way that it moves a typical point.
    let radius = (squares / count.max(1.0)).sqrt();
    let path = track.straightened();
    let own = Array2::from_shape_fn((one.frames(), 4), |(frame, column)| {
        path[frame]
            .get(column)
            .copied()
            .unwrap_or((track.headings[frame] - track.headings[0]) * radius)
    });
    let mut values = Array2::zeros((one.frames(), one.channels.len() + 4));
    let (mut pose, mut added) = values.view_mut().split_at(Axis(1), one.channels.len());
    pose.assign(&one.values);
    added.assign(&own);
    let columns = points.iter().flatten().copied().chain(one.channels.len()..values.ncols());
    columns.for_each(|column| values.column_mut(column).mapv_inplace(rounded(radius)));
    one.values = values;
    points.iter().flatten().for_each(|&column| one.channels[column].kind = Kind::Plain);
    one.channels.extend([0, 1, 2].map(|axis| Channel::position(root, axis, unit)));
    one.channels
        .push(Channel { kind: Kind::Heading, ..Channel::new(format!("{root}.turn"), unit) });
}

/// The root's channels keep their names. Its rotation about `up` becomes the turn, and the other
/// two its lean.
fn from_angles(one: &mut Recording, skeleton: &Skeleton, up: usize) {
    let (above, root) =
        (&skeleton.joints[..root_of(skeleton)], &skeleton.joints[root_of(skeleton)]);
    let (mut path, mut rotations) = (Vec::new(), Vec::new());
    each_pose(&skeleton.joints[..=above.len()], &one.channels, one.values.view(), |pose| {
        path.push(pose[above.len()].0);
        rotations.push(pose[above.len()].1);
    });
    let track = Track::new(path, rotations.iter().map(|own| own.heading(up)).collect(), up);
    let path = track.straightened();
    for (axis, column) in (0..3).filter_map(|axis| Some((axis, root.translations[axis]?))) {
        // Where some are missing, the others cannot be turned.
        if root.translations.iter().all(Option::is_some) {
            one.values
                .column_mut(column)
                .iter_mut()
                .zip(&path)
                .for_each(|(own, at)| *own = rounded(1.0)(at[axis]));
        }
        one.channels[column].kind = Kind::Position(axis);
    }
    for &(axis, column) in
        root.rotations.iter().filter(|own| root.rotations.len() == 3 || own.0 == up)
    {
        let unit = one.channels[column].kind.turn().unwrap_or(TAU) / TAU;
        for (frame, value) in one.values.column_mut(column).iter_mut().enumerate() {
            let lean = || track.back(frame).times(rotations[frame]).vector()[axis];
            *value = rounded(1.0)(
                unit * if axis == up { track.headings[frame] - track.headings[0] } else { lean() },
            );
        }
        one.channels[column].kind = if axis == up { Kind::Heading } else { Kind::Plain };
    }
    for joint in above {
        for column in
            joint.translations.iter().flatten().chain(joint.rotations.iter().map(|own| &own.1))
        {
            one.values.column_mut(*column).fill(0.0);
            one.channels[*column].kind = Kind::Plain;
        }
    }
}

/// To a billionth of `size`. A point that is fixed in the body is then exactly constant, and
/// z-scores have no rounding error to blow up.
fn rounded(size: f64) -> impl Fn(f64) -> f64 {
    let step = libm::ldexp(1.0, libm::ilogb(size.max(1e-30)) - 30);
    move |value| (value / step).round() * step
}
