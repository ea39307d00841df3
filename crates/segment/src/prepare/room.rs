//! Holds a recording to the scale and the vertical axis of its study. What is certain is converted,
//! and the rest is refused.

use std::collections::BTreeSet;

use nnksc_core::{Channel, Error, Recording, Unit};
use rayon::prelude::*;

use super::report::Warnings;
use super::shape::{Shape, median};
use super::vertical::{self, Verdict, WHOLE_BODY};
use super::{Body, Pose, Preparation, Room, channels, markers, quaternion_channels, root, units};

/// Bodies of one study differ in size by less than this factor, from a crouching child to an adult.
const BODIES_DIFFER: f64 = 3.0;
/// A stated unit is doubted only beyond this factor.
const STATED_BODIES_DIFFER: f64 = 6.0;
/// A few loose markers, such as two fingertips, can be this many times further apart in one take.
const LOOSE_MARKERS_DIFFER: f64 = 30.0;
/// A factor is taken for a power of ten if it is within this factor of one.
const NEAR_A_POWER: f64 = 1.6;
const AXES: [&str; 3] = ["x", "y", "z"];

/// Whether its points are coordinates in a picture.
pub(super) fn is_in_picture(recording: &Recording) -> bool {
    let mut coordinates = recording.channels.iter().filter(|channel| channel.kind.is_position());
    coordinates.next().is_some_and(|channel| units::is_of_picture(&channel.unit))
}

/// Measures the training recordings. There is nothing to settle unless all have points in a room.
pub(super) fn settle(settings: &Preparation, training: &[Recording], body: &Body) -> Option<Room> {
    let has_points = |recording: &Recording| {
        (recording.has_markers() || recording.skeleton.is_some()) && !is_in_picture(recording)
    };
    if !training.iter().all(has_points) {
        return None;
    }
    let keys = training.iter().map(|recording| keys_in_use(settings, recording, body));
    let markers = Vec::from_iter(keys.reduce(|shared, keys| &shared & &keys)?);
    let joints = training[0].skeleton.as_ref().map_or(0, |skeleton| skeleton.joints.len());
    let is_whole_body = !body.pairs.is_empty() || markers.len().max(joints) >= WHOLE_BODY;
    let shapes: Vec<_> =
        training.par_iter().map(|recording| Shape::of_body(recording, &markers)).collect();
    let shapes = || {
        let shapes = shapes.iter().zip(training);
        shapes.filter_map(|(shape, recording)| Some((shape.as_ref()?, recording)))
    };

    let unit = units::usual(training.iter().filter_map(|take| stated_unit(take, &markers)));
    // Where some files state a unit, only those say how large the body is.
    let sizes = shapes().filter_map(|(shape, recording)| match unit {
        Some(unit) => Some(shape.size()? * stated_unit(recording, &markers)?.size / unit.size),
        None => shape.size(),
    });
    let has_joint_angles = training[0].skeleton.is_some() && body.pose == Pose::Angles;
    let size = median(sizes).filter(|_| !has_joint_angles);

    let with_axes = shapes().map(|(shape, recording)| (shape, recording.up.unwrap_or(body.up)));
    let clearance = vertical::usual_clearance(with_axes).filter(|_| is_whole_body);
    let is_up_known = root::has_root(settings, &training[0], body)
        || clearance.is_some()
        || training.iter().any(|recording| recording.up.is_some());
    Some(Room { markers, is_whole_body, size, unit, is_up_known, clearance })
}

/// The keys of the markers that are seen throughout, and that every later recording needs too.
fn keys_in_use(settings: &Preparation, recording: &Recording, body: &Body) -> BTreeSet<String> {
    let selected = channels::selected(settings, &recording.channels);
    let mut whole = markers::whole(recording);
    whole.retain(|key, [x, ..]| {
        selected.contains(x) || body.pairs.iter().flatten().any(|in_pair| in_pair == key)
    });
    // Two sensors may have two units.
    let sensor = whole.values().map(|&[x, ..]| &recording.channels[x].sensor).min().cloned();
    whole.retain(|_, [x, ..]| Some(&recording.channels[*x].sensor) == sensor.as_ref());
    whole.into_keys().collect()
}

/// A channel of the first of the markers that are measured.
fn first_coordinate<'a>(recording: &'a Recording, keys: &[String]) -> Option<&'a Channel> {
    let mut named = markers::named(recording).into_iter();
    let (_, [x, ..]) =
        named.find(|(name, _)| Some(&markers::key(recording, name)) == keys.first())?;
    Some(&recording.channels[x])
}

fn stated_unit(recording: &Recording, keys: &[String]) -> Option<Unit> {
    match &recording.skeleton {
        Some(skeleton) => Unit::parse(skeleton.unit),
        None => Unit::parse(&first_coordinate(recording, keys)?.unit),
    }
}

/// What gives a recording the study's scale and vertical axis.
#[derive(Clone, Copy)]
pub(super) struct Correction {
    factor: Option<f64>,
    /// The recording's vertical axis, where that matters.
    up: Option<usize>,
    /// Whether the body was seen whole, and so could be judged.
    pub is_measured: bool,
}

impl Correction {
    pub fn apply(self, recording: &mut Recording, body: &Body, room: &Room) {
        if let Some(factor) = self.factor {
            rescale(recording, &room.markers, factor);
        }
        if let Some(up) = self.up {
            if up != body.up {
                swap_axes(recording, up, body.up);
            }
            recording.up = Some(body.up);
        }
    }
}

/// Gives the recording the study's scale and vertical axis, and warns of what its file did not state.
pub(super) fn conform(
    settings: &Preparation,
    recording: &mut Recording,
    body: &Body,
    room: &Room,
    warnings: &mut Warnings,
) -> Result<(), Error> {
    find_correction(settings, recording, body, room, warnings)?.apply(recording, body, room);
    Ok(())
}

pub(super) fn find_correction(
    settings: &Preparation,
    recording: &Recording,
    body: &Body,
    room: &Room,
    warnings: &mut Warnings,
) -> Result<Correction, Error> {
    let shape = Shape::of_body(recording, &room.markers);
    let mut correction = Correction { factor: None, up: None, is_measured: shape.is_some() };
    if let Some(size) = shape.as_ref().and_then(Shape::size) {
        correction.factor = find_factor(recording, size, room, warnings)?;
    }
    if settings.keeps_root || !room.is_up_known {
        return Ok(correction);
    }
    let stated = settings.up.or(recording.up);
    let verdict = match (stated, &shape, room.clearance) {
        (Some(up), ..) if up != body.up => Verdict::Other(up),
        (None, Some(shape), Some(clearance)) => vertical::judge(shape, body.up, clearance),
        _ => Verdict::Same,
    };
    let study_axis = AXES[body.up];
    let export_again = format!("export it again with {study_axis} up");
    match verdict {
        Verdict::Same => correction.up = Some(body.up),
        Verdict::Unclear(up) => {
            let problem = format!(
                "the body lies along {0}, or else {0} is up in this file and {study_axis} in the others",
                AXES[up]
            );
            let remedy = format!(
                "if the person is lying down, set prepare.up = \"{study_axis}\"; otherwise {export_again}"
            );
            return Err(Error::new(problem, remedy));
        }
        Verdict::Other(up) if !can_swap_axes(settings, recording, body) => {
            let problem = format!(
                "{} is up in this file and {study_axis} in the others, and nothing says how its other axes would correspond",
                AXES[up]
            );
            let remedy = format!(
                "{export_again}; if it has that already, set prepare.up = \"{study_axis}\""
            );
            return Err(Error::new(problem, remedy));
        }
        Verdict::Other(up) => {
            correction.up = Some(up);
            if stated.is_none() {
                warnings.push(|| {
                    format!(
                        "in \"{}\" the body stands along {}, so the file is converted to {study_axis} up, as the others are",
                        recording.id, AXES[up]
                    )
                });
            }
        }
    }
    Ok(correction)
}

/// Programs differ in where they put the level axes, which matters unless the heading is removed,
/// and in whether a bone's axes change with the room's.
fn can_swap_axes(settings: &Preparation, recording: &Recording, body: &Body) -> bool {
    let selected = channels::selected(settings, &recording.channels);
    let sensors = channels::marker_sensors(recording);
    let has_rotations = quaternion_channels::find(recording).into_iter().any(|quaternion| {
        sensors.contains(&quaternion.scalar(&recording.channels).sensor)
            && quaternion.columns.iter().any(|column| selected.contains(column))
    });
    recording.skeleton.is_none() && !body.pairs.is_empty() && !has_rotations
}

/// Passes the axes round, which is a rotation, until `from` has become `to`.
fn swap_axes(recording: &mut Recording, from: usize, to: usize) {
    let points = markers::columns(recording);
    for mut frame in recording.values.rows_mut() {
        for columns in &points {
            let point = columns.map(|column| frame[column]);
            (0..3).for_each(|step| frame[columns[(to + step) % 3]] = point[(from + step) % 3]);
        }
    }
}

/// The power of ten by which a body of this size must be multiplied, if by any.
fn find_factor(
    recording: &Recording,
    size: f64,
    room: &Room,
    warnings: &mut Warnings,
) -> Result<Option<f64>, Error> {
    let Some(usual_size) = room.size else { return Ok(None) };
    // Where training states no unit, one that is stated here is not converted.
    let units = stated_unit(recording, &room.markers).zip(room.unit);
    let factor =
        usual_size / (size * units.map_or(1.0, |(stated, usual)| stated.size / usual.size));
    let tolerance = match units {
        _ if !room.is_whole_body => LOOSE_MARKERS_DIFFER,
        Some(_) => STATED_BODIES_DIFFER,
        None => BODIES_DIFFER,
    };
    let is_within = |factor: f64, bound: f64| (1.0 / bound..=bound).contains(&factor);
    if is_within(factor, tolerance) {
        return Ok(None);
    }

    let comparison = |factor: f64| match factor {
        1.0.. => format!("{factor:.0} times smaller"),
        _ => format!("{:.0} times larger", 1.0 / factor),
    };
    let exponent = libm::log10(factor).round();
    let power = libm::exp10(exponent);
    // Metres, centimetres and millimetres are at most three powers apart.
    if exponent.abs() > 3.0 || !is_within(factor / power, NEAR_A_POWER) {
        return Err(Error::new(
            format!("the body is {} in this file than in the others", comparison(factor)),
            "state the right unit of length in the file, or export it again in the others' unit",
        ));
    }
    warnings.push(|| {
        format!(
            "the body is about {} in \"{}\" than in the others, so its lengths are taken to be in another unit, and multiplied by {power}",
            comparison(power),
            recording.id,
        )
    });
    Ok(Some(power))
}

fn rescale(recording: &mut Recording, keys: &[String], factor: f64) {
    if let Some(skeleton) = &mut recording.skeleton {
        skeleton.scale *= factor;
        return;
    }
    let sensor = first_coordinate(recording, keys).and_then(|channel| channel.sensor.clone());
    for (channel, mut values) in recording.channels.iter().zip(recording.values.columns_mut()) {
        if channel.kind.is_position() && channel.sensor == sensor {
            values *= factor;
        }
    }
}
