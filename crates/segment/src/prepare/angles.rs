//! Rotations have several spellings. A jump from one to another is no movement.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use nnksc_core::{Kind, Recording, some_of, vectors};

use super::Report;

const ANGLE_WORDS: [&str; 10] =
    ["angle", "yaw", "roll", "pitch", "heading", "azimuth", "euler", "rot", "orient", ".r"];
/// Of a turn: how near both its ends a channel must come.
const NEAR_THE_WRAP: f64 = 0.05;
/// Exporters leave about 1e-15 in a joint that does not move, which z-scores would blow up.
const ROUNDING: f64 = 1e-9;

/// A channel with no unit is an angle if it is named like one, and its values fill a turn from
/// end to end. For any other, taking it as an angle would change next to nothing.
pub(super) fn recognise(recordings: &mut [Recording], report: &mut Report) -> Vec<(String, Kind)> {
    let mut ranges = BTreeMap::<String, (f64, f64)>::new();
    for one in recordings.iter() {
        let unknown = one
            .channels
            .iter()
            .enumerate()
            .filter(|own| own.1.kind == Kind::Plain && own.1.unit.is_empty());
        for (column, channel) in unknown.filter(|own| is_named_as_angle(&own.1.name)) {
            let range = ranges.entry(channel.name.clone()).or_insert((f64::NAN, f64::NAN));
            *range =
                one.values.column(column).fold(*range, |(low, high), &v| (low.min(v), high.max(v)));
        }
    }
    let kinds = ranges.into_iter().filter_map(|(name, (low, high))| {
        let fills = |from: f64, turn: f64| {
            [(low - from) / turn, (from + turn - high) / turn]
                .iter()
                .all(|own| (-1e-3..NEAR_THE_WRAP).contains(own))
        };
        let mut kinds = [(Kind::Degrees, 360.0), (Kind::Radians, TAU)].into_iter();
        Some((name, kinds.find(|&(_, turn)| fills(-turn / 2.0, turn) || fills(0.0, turn))?.0))
    });
    let kinds: Vec<_> = kinds.collect();
    if !kinds.is_empty() {
        mark(recordings, &kinds);
        report
            .steps
            .push(format!("{} as angles that wrap", some_of(kinds.iter().map(|own| &own.0))));
    }
    kinds
}

pub(super) fn mark(recordings: &mut [Recording], kinds: &[(String, Kind)]) {
    for channel in recordings.iter_mut().flat_map(|one| &mut one.channels) {
        channel.kind =
            kinds.iter().find(|own| own.0 == channel.name).map_or(channel.kind, |own| own.1);
    }
}

fn is_named_as_angle(name: &str) -> bool {
    let name = name.to_lowercase();
    ANGLE_WORDS.iter().any(|word| name.contains(word))
        || ["_rx", "_ry", "_rz"].iter().any(|own| name.ends_with(own))
}

/// Angles run on past ±180°, and quaternions keep their sign, so that both can be interpolated.
pub(super) fn make_continuous(one: &mut Recording) {
    for (channel, values) in one.channels.iter().zip(one.values.columns_mut()) {
        if let Some(turn) = channel.kind.turn() {
            unwrap(values, turn);
        }
    }
    if !one.names().any(|name| name.ends_with(['w', 'W'])) {
        return;
    }
    for (_, columns) in vectors::<4>(&one.channels, |own| own.kind == Kind::Plain) {
        let dot = |a: [f64; 4], b: [f64; 4]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let lengths =
            one.values.rows().into_iter().map(|frame| columns.map(|c| frame[c])).map(|q| dot(q, q));
        if lengths.filter(|own| !own.is_nan()).any(|own| (own - 1.0).abs() > 0.05) {
            continue;
        }
        let mut last = [0.0, 0.0, 0.0, 1.0];
        for mut frame in one.values.rows_mut() {
            if dot(columns.map(|c| frame[c]), last) < 0.0 {
                columns.iter().for_each(|&c| frame[c] = -frame[c]);
            }
            last = Some(columns.map(|c| frame[c]))
                .filter(|&own| !dot(own, own).is_nan())
                .unwrap_or(last);
        }
    }
}

pub(super) fn unwrap<'a>(values: impl IntoIterator<Item = &'a mut f64>, turn: f64) {
    let mut last = None;
    for value in values.into_iter().filter(|value| !value.is_nan()) {
        let own = if value.abs() < ROUNDING { 0.0 } else { *value };
        *value = last.map_or(own, |last: f64| own - turn * ((own - last) / turn).round());
        last = Some(*value);
    }
}
