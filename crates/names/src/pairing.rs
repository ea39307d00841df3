//! Finds the field whose values are the sensors, or the forms, of one recording.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::fields::{Field, Fields, NamedFile};
use crate::lengths::{are_proportional, tell_recordings_apart};
use crate::words::{is_sensor, means_device};

/// A field with more values is no list of sensors.
const MAX_SENSORS: usize = 32;

/// How the files make recordings, if one field is the sensor.
pub(crate) struct Pairing {
    pub field: usize,
    /// The fields that change with the sensor, such as its rate or the second at which it started.
    pub tied: Vec<usize>,
    /// For each recording, the position of each sensor's file.
    pub recordings: Vec<BTreeMap<String, usize>>,
    /// Whether more than the files' lengths says that the values are sensors.
    pub is_certain: bool,
}

/// Each field that may be the sensor. The one that joins the most files comes first.
pub(crate) fn pairings(fields: &Fields) -> Vec<Pairing> {
    let mut found: Vec<_> =
        (0..fields.list.len()).filter_map(|field| pairing_by(field, fields)).collect();
    found.sort_by_key(|pairing| (pairing.recordings.len(), fields.list[pairing.field].level));
    found
}

fn pairing_by(position: usize, Fields { files, list, .. }: &Fields) -> Option<Pairing> {
    let field = &list[position];
    let is_device = means_device(&field.key) && (field.touches_key || !field.is_number);
    let has_other_meaning = field.is_called_person()
        || field.has_person_initial()
        || field.is_called_class()
        || field.has_actions()
        || field.tells_split()
        || field.is_stamp
        || (field.is_number && (field.key.is_empty() || field.counts_repetitions()));
    if has_other_meaning || !(2..=MAX_SENSORS).contains(&field.distinct.len()) {
        return None;
    }
    let is_tied = |other: &Field| other.determines(field) || field.determines(other);
    let tied_with = |with_stamps: bool| {
        let fits = |other: &Field| is_tied(other) || (with_stamps && other.is_stamp);
        Vec::from_iter((0..list.len()).filter(|&other| other != position && fits(&list[other])))
    };
    let (tied, recordings) = [true, false].map(tied_with).into_iter().find_map(|tied| {
        let recordings = recordings_by(position, &tied, list)?;
        Some((tied, recordings))
    })?;

    let mut is_certain = true;
    for (later, second) in field.distinct.iter().enumerate() {
        for first in field.distinct.iter().take(later) {
            let pair = |sensors: &BTreeMap<String, usize>| {
                Some([&files[*sensors.get(first)?], &files[*sensors.get(second)?]])
            };
            let pairs: Vec<_> = recordings.iter().filter_map(pair).collect();
            let count_of = |sensor| field.values.iter().filter(|&value| value == sensor).count();
            if 2 * pairs.len() <= count_of(first).min(count_of(second)) {
                return None;
            } else if (is_sensor(first) && is_sensor(second)) || differ_in_channels(&pairs) {
                continue;
            }
            let lengths: Vec<_> = pairs.iter().map(|pair| pair.map(|file| file.frames)).collect();
            if !are_proportional(&lengths) || !(is_device || tell_recordings_apart(&lengths)) {
                return None;
            }
            is_certain &= is_device;
        }
    }
    Some(Pairing { field: position, tied, recordings, is_certain })
}

/// Gathers the files that agree in all other fields. There is nothing if two files of one sensor
/// agree in them.
fn recordings_by(
    sensor: usize,
    tied: &[usize],
    list: &[Field],
) -> Option<Vec<BTreeMap<String, usize>>> {
    let shared = (0..list.len()).filter(|field| *field != sensor && !tied.contains(field));
    let shared: Vec<_> = shared.map(|field| &list[field].values).collect();
    let mut recordings = BTreeMap::<Vec<&String>, BTreeMap<String, usize>>::new();
    for (file, value) in list[sensor].values.iter().enumerate() {
        let key = shared.iter().map(|values| &values[file]).collect();
        if recordings.entry(key).or_default().insert(value.clone(), file).is_some() {
            return None;
        }
    }
    Some(recordings.into_values().collect())
}

fn differ_in_channels(pairs: &[[&NamedFile; 2]]) -> bool {
    let families =
        |side: usize| HashSet::<_>::from_iter(pairs.iter().map(|pair| pair[side].family));
    families(0).is_disjoint(&families(1))
}

impl Pairing {
    /// The sensors that so few recordings have, that joining them would cost a quarter of the study.
    pub fn rare_sensors(&self) -> BTreeSet<&String> {
        let mut counts = BTreeMap::<_, usize>::new();
        for sensor in self.recordings.iter().flat_map(BTreeMap::keys) {
            *counts.entry(sensor).or_default() += 1;
        }
        let most = counts.values().copied().max().unwrap_or(0);
        counts.into_iter().filter(|(_, count)| 4 * count < 3 * most).map(|(name, _)| name).collect()
    }
}
