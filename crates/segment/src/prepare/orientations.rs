//! Takes the heading out of the orientations of worn sensors, and settles every quaternion's sign.
//!
//! The orientations of a body that has markers have lost their heading with those, in `root`.

use std::sync::Arc;

use nnksc_core::{Channel, Kind, Quantity, Recording, Unit, some_of};

use super::quaternion::{Average, Quaternion};
use super::quaternion_channels::{Meaning, QuaternionChannels, by_name, keep_sign, rewrite};
use super::root::{TURN_SUFFIX, rounded};
use super::vertical::{Y, Z};
use super::{Preparation, QuaternionRole, SettledQuaternion, Standard, markers};

/// Recordings agree better in one form of a rotation than in another if their averages are more
/// concentrated by this much. Headings that are 16° to either side make that difference.
const CLEARLY_BETTER: f64 = 0.02;
/// What devices call their angle about the vertical.
const YAW_NAMES: [&str; 3] = ["yaw", "heading", "euler_z"];

/// Settles what becomes of each quaternion of the training recordings, which have been aligned.
/// `body_sensors` are those that had markers or a skeleton.
pub(super) fn settle(
    settings: &Preparation,
    training: &[Recording],
    body_sensors: &[Option<Arc<str>>],
) -> Vec<SettledQuaternion> {
    let channels = &training[0].channels;
    let mut found = by_name(channels);
    found.retain(|quaternion| {
        let bearing_out = training.iter().filter(|recording| quaternion.is_borne_out(recording));
        2 * bearing_out.count() >= training.len()
    });
    let is_worn = |quaternion: &QuaternionChannels| {
        let sensor = &quaternion.scalar(channels).sensor;
        let is_in_room = match quaternion.meaning {
            Meaning::Orientation => true,
            // A tool that is tracked in the room keeps its heading, as loose markers do.
            Meaning::Rotation => !channels.iter().any(|channel| is_place_of(sensor, channel)),
            Meaning::Unordered => false,
        };
        is_in_room && !settings.keeps_root && !body_sensors.contains(sensor)
    };
    let worn: Vec<_> = found.iter().copied().filter(is_worn).collect();
    let nearest_to_pelvis = |quaternion: &&QuaternionChannels| {
        markers::rank_on_trunk(&quaternion.scalar(channels).name).unwrap_or(usize::MAX)
    };
    let root = worn.iter().min_by_key(nearest_to_pelvis).copied();

    let settled = found.into_iter().map(|quaternion| {
        let as_it_is = |recording: &Recording| Average::of(quaternion.frames(recording));
        let (role, average) = match root.filter(|_| worn.contains(&quaternion)) {
            None => (QuaternionRole::Kept, average_of(training, as_it_is)),
            Some(root) if root == quaternion => {
                let up = usual_up(settings, &training[0], root, body_sensors);
                (QuaternionRole::Root { up }, average_of(training, as_it_is))
            }
            Some(root) => {
                let relative = average_of(training, |recording| {
                    let frames = root.frames(recording).zip(quaternion.frames(recording));
                    Average::of(frames.map(|(root, rotation)| root.inverse().times(rotation)))
                });
                // A table may hold joints' rotations, which are relative already.
                let kept = average_of(training, as_it_is);
                if quaternion.meaning == Meaning::Rotation && is_clearly_better(&kept, &relative) {
                    (QuaternionRole::Kept, kept)
                } else {
                    (QuaternionRole::Relative, relative)
                }
            }
        };
        SettledQuaternion { columns: quaternion.columns, role, usual: average.rotation.parts }
    });
    settled.collect()
}

/// The average of each recording's average.
fn average_of(recordings: &[Recording], in_recording: impl Fn(&Recording) -> Average) -> Average {
    Average::of(recordings.iter().map(|recording| in_recording(recording).rotation))
}

pub(super) fn is_clearly_better(average: &Average, other: &Average) -> bool {
    average.concentration > other.concentration + CLEARLY_BETTER
}

/// Whether a channel of this sensor is named like a coordinate, though it states no unit.
fn is_place_of(sensor: &Option<Arc<str>>, channel: &Channel) -> bool {
    let Some((name, 0)) = channel.component().filter(|_| channel.sensor == *sensor) else {
        return false;
    };
    let name = name.to_lowercase();
    let last_word = name.rsplit(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default();
    ["pos", "position", "translation"].iter().any(|word| name.ends_with(word))
        || ["p", "t"].contains(&last_word)
}

/// Inertial sensors have z up. A format that declares orientations and no vertical is an optical
/// system's, where y is usual.
fn usual_up(
    settings: &Preparation,
    recording: &Recording,
    root: QuaternionChannels,
    body_sensors: &[Option<Arc<str>>],
) -> usize {
    // What the settings and the recording say is then about the room of the markers.
    if !body_sensors.is_empty() {
        return Z;
    }
    let by_kind = if root.meaning == Meaning::Orientation { Y } else { Z };
    settings.up.or(recording.up).unwrap_or(by_kind)
}

/// Makes the yaw of a device that states its vertical a heading, which each segment measures from
/// its own mean.
pub(super) fn mark_yaws(
    settings: &Preparation,
    training: &mut [Recording],
    body_sensors: &[Option<Arc<str>>],
) {
    if settings.keeps_root || training.iter().any(|recording| recording.up != Some(Z)) {
        return;
    }
    for channel in training.iter_mut().flat_map(|recording| &mut recording.channels) {
        if channel.kind.turn().is_some()
            && is_yaw(channel)
            && !body_sensors.contains(&channel.sensor)
        {
            channel.kind = Kind::Heading;
        }
    }
}

fn is_yaw(channel: &Channel) -> bool {
    let name = channel.without_sensor(channel.bare_name());
    YAW_NAMES.iter().any(|yaw| name.eq_ignore_ascii_case(yaw))
}

/// Whether a prepared channel holds how far a worn sensor has turned, and not a body with a path.
fn is_sensor_turn(channel: &Channel) -> bool {
    let is_root_angle = Unit::size_of(&channel.unit, Quantity::Angle).is_some() && !is_yaw(channel);
    channel.kind == Kind::Heading && !is_root_angle && !channel.name.ends_with(TURN_SUFFIX)
}

/// Whether a prepared channel holds a place in the room, or the turn of a body that has one.
pub(crate) fn is_way_through_room(channel: &Channel) -> bool {
    channel.kind.is_position() || (channel.kind == Kind::Heading && !is_sensor_turn(channel))
}

/// Gives the channels the kinds that their values have once they are rewritten.
fn set_kinds(channels: &mut [Channel], quaternions: &[SettledQuaternion]) {
    for channel in channels.iter_mut() {
        if matches!(channel.kind, Kind::Orientation(_)) {
            channel.kind = Kind::Plain;
        }
    }
    if let Some((columns, _)) = quaternions.iter().find_map(SettledQuaternion::as_root) {
        channels[columns[3]].kind = Kind::Heading;
    }
}

/// Rewrites the quaternions of a recording that has the standard's channels, and no gap.
pub(super) fn apply(
    settings: &Preparation,
    recording: &mut Recording,
    quaternions: &[SettledQuaternion],
) {
    set_kinds(&mut recording.channels, quaternions);
    let root = quaternions.iter().find_map(SettledQuaternion::as_root);
    let root_frames: Vec<_> = root.map_or(Vec::new(), |(columns, _)| {
        let frames = recording.values.rows().into_iter();
        frames.map(|frame| Quaternion::in_frame(frame, columns).normalised()).collect()
    });
    for &SettledQuaternion { columns, role, usual } in quaternions {
        match role {
            QuaternionRole::Root { up } => {
                // In a joined recording, these may be about another sensor's room.
                let is_joined = recording.channels[columns[3]].sensor.is_some();
                let stated = settings.up.or(recording.up).filter(|_| !is_joined);
                to_lean_and_turn(recording, columns, &root_frames, stated.unwrap_or(up));
                continue;
            }
            QuaternionRole::Relative if root.is_some() => {
                rewrite(recording, columns, |frame, rotation| {
                    let relative = root_frames[frame].inverse().times(rotation.normalised());
                    relative.parts.map(rounded(1.0))
                });
            }
            _ => {}
        }
        take_sign_of(Quaternion { parts: usual }, recording, columns);
    }
}

/// Writes where up is in the sensor's axes, and how far the sensor has turned about it. Neither
/// depends on the heading or the sign, and unlike a heading both are smooth in every pose. They are
/// halved, since a quaternion changes by half the angle.
fn to_lean_and_turn(
    recording: &mut Recording,
    columns: [usize; 4],
    frames: &[Quaternion],
    up: usize,
) {
    let round = rounded(1.0);
    let mut turned = 0.0;
    rewrite(recording, columns, |frame, _| {
        turned += frames[frame].times(frames[frame.saturating_sub(1)].inverse()).heading(up);
        let [x, y, z] = frames[frame].axis_in_body(up);
        [x, y, z, turned].map(|value| round(value / 2.0))
    });
}

/// Of a recording's two signs, takes the one that is nearer to the study's usual rotation.
fn take_sign_of(usual: Quaternion, recording: &mut Recording, columns: [usize; 4]) {
    keep_sign(recording, columns);
    let frames = recording.values.rows().into_iter();
    let agreement: f64 = frames.map(|frame| Quaternion::in_frame(frame, columns).dot(usual)).sum();
    if agreement < 0.0 {
        rewrite(recording, columns, |_, rotation| rotation.scaled(-1.0).parts);
    }
}

/// The step for the report, if a heading was taken out.
pub(super) fn step(standard: &Standard) -> Option<String> {
    let turns = standard.channels.iter().filter(|channel| is_sensor_turn(channel));
    let names: Vec<_> = turns.map(|channel| &channel.name).collect();
    let root = standard.quaternions.iter().find_map(SettledQuaternion::as_root);
    let up = ["x", "y", "z"][root.map_or(Z, |(_, up)| up)];
    (!names.is_empty()).then(|| {
        format!(
            "without the sensor's heading ({up} is up), and with its turn in {}",
            some_of(names)
        )
    })
}
