//! Takes the room out of a recording. The pose is measured from the body's root, in the direction
//! that it faces. The root keeps its path as the body sees it, and how far it has turned.

use std::f64::consts::TAU;

use ndarray::{Array2, Axis};
use nnksc_core::{Channel, Error, Kind, Recording, Skeleton};

use super::channels::{matches, without_person};
use super::kinematics::{each_pose, in_threes, position_channels, positions, root_of};
use super::markers::{self, Marker};
use super::rotation::difference;
use super::track::Track;
use super::vertical::{self, vote_for_up};
use super::{Body, Fault, Pose, Preparation, bones, room};

/// Ends the name of the channel that holds how far the root has turned.
pub(super) const TURN_SUFFIX: &str = ".turn";
/// What the root among markers is called.
const ROOT: &str = "root";
/// What it is called where a marker has that name.
const ROOT_BESIDE_NAMESAKE: &str = "body root";
/// Values are rounded to this many binary places of their size, which is about a billionth.
const KEPT_BITS: i32 = 30;
/// Stands in for a size of 0, which has no binary exponent.
const LEAST_SIZE: f64 = 1e-30;

/// What [`place`] took out of one recording or several.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// Whether some recording lost its root's place and heading.
    has_root: bool,
    /// Whether all have markers whose place in the room is not kept.
    have_loose_markers: bool,
    /// The vertical axis of the first.
    up: usize,
}

impl Placement {
    pub fn and(self, later: Self) -> Self {
        Self {
            has_root: self.has_root || later.has_root,
            have_loose_markers: self.have_loose_markers && later.have_loose_markers,
            up: self.up,
        }
    }

    /// The step for the report, if anything was taken out.
    pub fn step(self) -> Option<String> {
        if self.has_root {
            let up = ["x", "y", "z"][self.up];
            Some(format!("without the root's place and heading ({up} is up)"))
        } else if self.have_loose_markers {
            Some("without the markers' place, but with their heading".to_owned())
        } else {
            None
        }
    }
}

/// Settles from the training recordings how the room is taken out.
pub(super) fn find_body(settings: &Preparation, training: &[Recording]) -> Result<Body, Fault> {
    let pose = pose_of(settings, training)?;
    let mut body = Body { pose, ..Body::default() };
    if training.iter().all(Recording::has_markers) && !settings.keeps_root {
        body.pairs = markers::body_pairs(settings, training)?;
        if body.pairs.is_empty() {
            body.trunk = bones::trunk(training);
        }
    }
    body.up = settings.up.unwrap_or_else(|| find_up(settings, training, &body));
    if body.is_marked() {
        body.orientations = bones::in_room(training, |take| track_of(take, &body, body.up));
    }
    Ok(body)
}

/// Files that state their axis can be converted to any, so the others have the first say, if they
/// have a body to show theirs.
fn find_up(settings: &Preparation, training: &[Recording], body: &Body) -> usize {
    let mut stated: Vec<_> = training.iter().filter_map(|recording| recording.up).collect();
    stated.sort_unstable();
    let is_rooted = |recording: &Recording| has_root(settings, recording, body);
    match stated.get(stated.len() / 2) {
        Some(&up) if stated.len() == training.len() || !training.iter().any(is_rooted) => up,
        _ if training.iter().any(room::is_in_picture) => vertical::Y,
        _ if training.iter().any(|take| take.has_markers() || is_rooted(take)) => {
            vote_for_up(training, &body.pairs)
        }
        _ => vertical::Y,
    }
}

pub(super) fn has_root(settings: &Preparation, recording: &Recording, body: &Body) -> bool {
    !settings.keeps_root && (body.is_marked() || recording.skeleton.is_some())
}

/// Follows the body's pairs, which the recording must have throughout, or else its trunk.
fn track_of(recording: &Recording, body: &Body, up: usize) -> Option<Track> {
    match &body.trunk {
        Some(bone) => bones::track(recording, bone, up),
        None => (!body.pairs.is_empty()).then(|| markers::track(recording, &body.pairs, up)),
    }
}

/// Chooses positions, unless the settings name a channel that only the angles have.
fn pose_of(settings: &Preparation, training: &[Recording]) -> Result<Pose, Fault> {
    let has_bones = |recording: &Recording| {
        recording.skeleton.as_ref().is_some_and(|skeleton| skeleton.has_bones)
    };
    let boneless = training.iter().position(|recording| !has_bones(recording));
    match (settings.skeleton, boneless, &training[0].skeleton) {
        (Some(Pose::Positions), Some(index), _) => {
            let problem = "joint positions need a skeleton, as BVH and AMC files have";
            Err(Fault::in_recording(index, Error::new(problem, "remove prepare.skeleton")))
        }
        (Some(pose), ..) => Ok(pose),
        (None, None, Some(skeleton)) => {
            let angles = &training[0].channels[..training[0].skeleton_width()];
            let positions = position_channels(skeleton, 0, &angles[0]);
            let names_an_angle = settings.channels.iter().chain(&settings.exclude).any(|pattern| {
                let is_named = |channel| matches(pattern, channel);
                angles.iter().any(is_named) && !positions.iter().any(is_named)
            });
            Ok(if names_an_angle { Pose::Angles } else { Pose::Positions })
        }
        _ => Ok(Pose::Angles),
    }
}

/// Takes the room out of a recording, which must have a skeleton or else the body's pairs
/// throughout. `root_name` is what a root among markers is called, once training has settled that.
pub(super) fn place(
    settings: &Preparation,
    recording: &mut Recording,
    body: &Body,
    up: usize,
    root_name: Option<&str>,
) -> Placement {
    let has_root = has_root(settings, recording, body);
    let have_loose_markers = recording.has_markers() && !settings.keeps_root;
    let beside_skeleton = split_off_other_sensors(recording);
    match recording.skeleton.take() {
        Some(skeleton) if body.pose == Pose::Positions => {
            to_positions(recording, &skeleton, has_root.then_some(up))
        }
        Some(skeleton) if has_root => from_angles(recording, &skeleton, up),
        None => from_markers(recording, body, up, root_name),
        _ => {}
    }
    if let Some(mut others) = beside_skeleton {
        if body.is_marked() {
            from_markers(&mut others, body, up, root_name);
        } else if has_root {
            centre(&mut others);
        }
        append(recording, others.channels, &others.values);
    }
    if settings.keeps_root {
        for channel in recording.channels.iter_mut().filter(|channel| channel.kind.is_position()) {
            channel.kind = Kind::Plain;
        }
    }
    Placement { has_root, have_loose_markers, up }
}

/// Leaves a recording with its skeleton's channels, and gives the others if there are any.
fn split_off_other_sensors(recording: &mut Recording) -> Option<Recording> {
    let width = recording.skeleton_width();
    if width == 0 || width == recording.channels.len() {
        return None;
    }
    let (of_skeleton, of_others) = recording.values.view().split_at(Axis(1), width);
    let others = Recording::new("", recording.channels.split_off(width), of_others.to_owned());
    recording.values = of_skeleton.to_owned();
    Some(others)
}

/// Adds channels after the others.
fn append(recording: &mut Recording, channels: Vec<Channel>, added: &Array2<f64>) {
    let width = recording.channels.len();
    let mut values = Array2::zeros((recording.frames(), width + added.ncols()));
    let (mut old, mut new) = values.view_mut().split_at(Axis(1), width);
    old.assign(&recording.values);
    new.assign(added);
    recording.values = values;
    recording.channels.extend(channels);
}

/// Measures markers from their middle. Beside a root's path, which starts at 0, their place in the
/// room would otherwise show.
fn centre(Recording { channels, values, .. }: &mut Recording) {
    for axis in 0..3 {
        let columns =
            || (0..channels.len()).filter(|&column| channels[column].kind == Kind::Position(axis));
        let seen =
            columns().flat_map(|column| values.column(column)).filter(|value| !value.is_nan());
        let (sum, count) = seen.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        columns()
            .for_each(|column| values.column_mut(column).mapv_inplace(|value| value - sum / count));
    }
}

/// What prepared channels call the root among their markers, if they have any root.
pub(super) fn name_among(channels: &[Channel]) -> Option<&'static str> {
    let turns = channels.iter().filter(|channel| channel.kind == Kind::Heading);
    let roots = turns.filter_map(|turn| turn.without_sensor(&turn.name).strip_suffix(TURN_SUFFIX));
    roots.map(|root| if root == ROOT_BESIDE_NAMESAKE { ROOT_BESIDE_NAMESAKE } else { ROOT }).min()
}

/// Replaces the skeleton's channels by its joints' positions. With `up`, also takes the room out.
fn to_positions(recording: &mut Recording, skeleton: &Skeleton, up: Option<usize>) {
    let root = if up.is_some() { root_of(skeleton) } else { 0 };
    let (values, rotations) =
        positions(skeleton, root, &recording.channels, recording.values.view());
    recording.values = values;
    recording.channels = position_channels(skeleton, root, &recording.channels[0]);
    let Some(up) = up else { return };

    let path = recording.values.rows().into_iter().map(|frame| [frame[0], frame[1], frame[2]]);
    let headings = rotations.iter().map(|rotation| rotation.heading(up));
    let track = Track::new(path.collect(), headings.collect(), up);
    recording.select(&Vec::from_iter(3..recording.channels.len()));
    let points = in_threes(recording.channels.len());
    from_points(recording, &points, &skeleton.joints[root].name, skeleton.unit, track);
}

fn from_markers(recording: &mut Recording, body: &Body, up: usize, root_name: Option<&str>) {
    let Some(track) = track_of(recording, body, up) else { return };
    bones::to_body_axes(recording, body, &track);
    let named = markers::named(recording);
    let points: Vec<_> = named.iter().map(|&(_, marker)| marker).collect();
    let called_root = named.iter().filter(|&&(name, [x, ..])| {
        without_person(recording.channels[x].without_sensor(name)) == ROOT
    });
    let namesake_columns: Vec<_> = called_root.flat_map(|&(_, marker)| marker).collect();
    let root =
        root_name.unwrap_or(if namesake_columns.is_empty() { ROOT } else { ROOT_BESIDE_NAMESAKE });
    if root == ROOT {
        // Training had no such marker, so it must not pass for the body's root.
        for column in namesake_columns {
            recording.channels[column].name += " (marker)";
        }
    }
    let first = recording.channels[points[0][0]].clone();
    from_points(recording, &points, &first.with_sensor(root), &first.unit, track);
}

/// Measures the points from the root, and adds the channels `root.x`, `.y`, `.z` and `.turn`.
fn from_points(recording: &mut Recording, points: &[Marker], root: &str, unit: &str, track: Track) {
    // A turn counts as the way that it moves a typical point.
    let radius = to_body_axes(recording, points, &track);
    let path = track.straightened();
    let root_values =
        Array2::from_shape_fn((recording.frames(), 4), |(frame, column)| match column {
            0..3 => path[frame][column],
            _ => track.turned(frame) * radius,
        });

    let width = recording.channels.len();
    let sensor = points.first().and_then(|&[x, ..]| recording.channels[x].sensor.clone());
    let turn = Channel { kind: Kind::Heading, ..Channel::new(root.to_owned() + TURN_SUFFIX, unit) };
    let added = [0, 1, 2].map(|axis| Channel::position(root, axis, unit)).into_iter().chain([turn]);
    let added = added.map(|channel| Channel { sensor: sensor.clone(), ..channel });
    append(recording, added.collect(), &root_values);

    let Recording { channels, values, .. } = recording;
    for column in points.iter().flatten().copied().chain(width..values.ncols()) {
        values.column_mut(column).mapv_inplace(rounded(radius));
    }
    points.iter().flatten().for_each(|&column| channels[column].kind = Kind::Plain);
}

/// Moves the points into the body's axes, and gives their root mean square distance from the root.
fn to_body_axes(recording: &mut Recording, points: &[Marker], track: &Track) -> f64 {
    let mut squares = 0.0;
    let mut count = 0.0_f64;
    for (frame, mut values) in recording.values.rows_mut().into_iter().enumerate() {
        let to_body = track.to_body(frame);
        for columns in points {
            let in_room = columns.map(|column| values[column]);
            let point = to_body.turn(difference(in_room, track.path[frame]));
            (0..3).for_each(|axis| values[columns[axis]] = point[axis]);
            if !recording.channels[columns[0]].is_aside && !point[0].is_nan() {
                squares += point.iter().map(|part| part * part).sum::<f64>();
                count += 1.0;
            }
        }
    }
    (squares / count.max(1.0)).sqrt()
}

/// The root's channels keep their names. Its rotation about `up` becomes the turn, and the other
/// two its lean.
fn from_angles(recording: &mut Recording, skeleton: &Skeleton, up: usize) {
    let Recording { channels, values, .. } = recording;
    let root_index = root_of(skeleton);
    let root = &skeleton.joints[root_index];
    let mut path = Vec::new();
    let mut rotations = Vec::new();
    each_pose(&skeleton.joints[..=root_index], channels, values.view(), |pose| {
        let (position, rotation) = pose[root_index];
        path.push(position);
        rotations.push(rotation);
    });
    let track =
        Track::new(path, rotations.iter().map(|rotation| rotation.heading(up)).collect(), up);
    let round = rounded(1.0);

    let path = track.straightened();
    for (axis, column) in (0..3).filter_map(|axis| Some((axis, root.translations[axis]?))) {
        // Where some are missing, the others cannot be turned.
        if root.translations.iter().all(Option::is_some) {
            for (value, position) in values.column_mut(column).iter_mut().zip(&path) {
                *value = round(position[axis]);
            }
        }
        channels[column].kind = Kind::Position(axis);
    }

    let turns_freely = root.rotations.len() == 3;
    for &(axis, column) in root.rotations.iter().filter(|&&(axis, _)| turns_freely || axis == up) {
        let per_radian = channels[column].kind.turn().unwrap_or(TAU) / TAU;
        for (frame, value) in values.column_mut(column).iter_mut().enumerate() {
            let radians = if axis == up {
                track.turned(frame)
            } else {
                track.to_body(frame).times(rotations[frame]).vector()[axis]
            };
            *value = round(per_radian * radians);
        }
        channels[column].kind = if axis == up { Kind::Heading } else { Kind::Plain };
    }

    // The root's channels now hold all that the joints above it did.
    for joint in &skeleton.joints[..root_index] {
        let translations = joint.translations.into_iter().flatten();
        for column in translations.chain(joint.rotations.iter().map(|&(_, column)| column)) {
            values.column_mut(column).fill(0.0);
            channels[column].kind = Kind::Plain;
        }
    }
}

/// Rounds to a billionth of `size`. A point that is fixed in the body is then exactly constant, and
/// z-scores have no rounding error to blow up.
pub(super) fn rounded(size: f64) -> impl Fn(f64) -> f64 + Copy {
    let step = libm::ldexp(1.0, libm::ilogb(size.max(LEAST_SIZE)) - KEPT_BITS);
    move |value| (value / step).round() * step
}
