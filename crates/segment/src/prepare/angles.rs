//! Rotations have several spellings. A jump from one to another is no movement.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use nnksc_core::{Channel, Kind, Recording};

use super::Standard;
use super::channels::without_person;

const ANGLE_WORDS: [&str; 10] =
    ["angle", "yaw", "roll", "pitch", "heading", "azimuth", "euler", "rot", "orient", ".r"];
const ANGLE_ENDINGS: [&str; 3] = ["_rx", "_ry", "_rz"];
/// An angle that wraps comes within this share of a turn of both the turn's ends.
const NEAR_THE_WRAP: f64 = 0.05;
/// Rounding in a file can take an angle past an end by this share of a turn.
const PAST_THE_WRAP: f64 = 1e-3;
/// Exporters leave about 1e-15 in a joint that does not move, which z-scores would blow up.
const ROUNDING: f64 = 1e-9;

/// A channel with no unit is an angle if it is named like one, and its values fill a turn from
/// end to end. For any other, taking it as an angle would change next to nothing.
pub(super) fn recognise(recordings: &[Recording]) -> Vec<(String, Kind)> {
    let mut ranges = BTreeMap::<&str, (f64, f64)>::new();
    for recording in recordings {
        for (column, channel) in recording.channels.iter().enumerate() {
            if could_be_angle(channel) {
                let range = ranges.entry(&channel.name).or_insert((f64::NAN, f64::NAN));
                let values = recording.values.column(column);
                *range =
                    values.fold(*range, |(low, high), &value| (low.min(value), high.max(value)));
            }
        }
    }
    let ranges = ranges.into_iter();
    ranges.filter_map(|(name, (low, high))| Some((name.to_owned(), kind_of(low, high)?))).collect()
}

fn could_be_angle(channel: &Channel) -> bool {
    if channel.kind != Kind::Plain || !channel.unit.is_empty() {
        return false;
    }
    let name = channel.name.to_lowercase();
    ANGLE_WORDS.iter().any(|word| name.contains(word))
        || ANGLE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The kind of angle whose turn is filled by values from `low` to `high`.
fn kind_of(low: f64, high: f64) -> Option<Kind> {
    let fills = |from: f64, turn: f64| {
        let margins = [(low - from) / turn, (from + turn - high) / turn];
        margins.iter().all(|margin| (-PAST_THE_WRAP..NEAR_THE_WRAP).contains(margin))
    };
    let mut kinds = [(Kind::Degrees, 360.0), (Kind::Radians, TAU)].into_iter();
    kinds.find(|&(_, turn)| fills(-turn / 2.0, turn) || fills(0.0, turn)).map(|(kind, _)| kind)
}

/// Gives the channels of these names these kinds.
pub(super) fn mark(recording: &mut Recording, angles: &[(String, Kind)]) {
    for channel in &mut recording.channels {
        if let Some(&(_, kind)) = angles.iter().find(|(name, _)| *name == channel.name) {
            channel.kind = kind;
        }
    }
}

/// Marks the angles that training recognised. Also marks a channel that wraps and is an angle of
/// the standard, but has lost its unit or is named in another case or after another person.
pub(super) fn mark_as_in(recording: &mut Recording, standard: &Standard) {
    mark(recording, &standard.angles);
    let known = || standard.channels.iter().filter(|channel| channel.kind.turn().is_some());
    if known().next().is_none() {
        return;
    }
    let mut wrapping = recognise(std::slice::from_ref(recording));
    wrapping.retain(|(name, kind)| {
        let name = without_person(name);
        known().any(|channel| channel.kind == *kind && channel.name.eq_ignore_ascii_case(name))
    });
    mark(recording, &wrapping);
}

/// Angles run on past ±180°, so that they can be interpolated.
pub(super) fn make_continuous(recording: &mut Recording) {
    for (channel, values) in recording.channels.iter().zip(recording.values.columns_mut()) {
        if let Some(turn) = channel.kind.turn() {
            unwrap(values, turn);
        }
    }
}

/// Adds whole turns so that each value is as near as it can be to the one before.
pub(super) fn unwrap<'a>(values: impl IntoIterator<Item = &'a mut f64>, turn: f64) {
    let mut last = None;
    for value in values.into_iter().filter(|value| !value.is_nan()) {
        let angle = if value.abs() < ROUNDING { 0.0 } else { *value };
        *value = last.map_or(angle, |last: f64| angle - turn * ((angle - last) / turn).round());
        last = Some(*value);
    }
}
