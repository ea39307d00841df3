//! Tells the people among a capture's subjects from the things that they handle.

use std::collections::{BTreeMap, BTreeSet};

use nnksc_core::{Channel, right_twin};

/// A chair or a wheelchair may have two left markers with twins on the right. A body has more.
const TWINS_OF_A_BODY: usize = 3;

/// The names of a subject's markers, in small letters.
type Markers = BTreeSet<String>;

/// Sets aside the channels of props, and gives the names of the people. A channel's subject stands
/// before its colon, as in "Chair:C1.x". Those with no colon are one subject with an empty name.
///
/// A subject with a left and a right side is a person. If there is none, the one with the most
/// markers is. So is any other that shares most of its marker set.
pub fn set_aside(channels: &mut [Channel]) -> Vec<String> {
    let subjects = subjects(channels);
    let rank = |markers: &Markers| (has_two_sides(markers), markers.len());
    let Some(main) = subjects.values().max_by_key(|markers| rank(markers)) else {
        return Vec::new();
    };
    let is_person = |markers: &Markers| {
        has_two_sides(markers)
            || rank(markers) == rank(main)
            || 2 * markers.intersection(main).count() > markers.len()
    };
    let (mut people, mut props) = (Vec::new(), Vec::new());
    for (&subject, markers) in &subjects {
        if is_person(markers) { &mut people } else { &mut props }.push(subject.to_owned());
    }
    for channel in channels {
        let (subject, _) = split(&channel.name);
        channel.is_aside |= props.iter().any(|prop| prop == subject);
    }
    people
}

/// Whether any subject has a left and a right side.
pub fn has_a_body(channels: &[Channel]) -> bool {
    subjects(channels).values().any(has_two_sides)
}

fn subjects(channels: &[Channel]) -> BTreeMap<&str, Markers> {
    let mut subjects = BTreeMap::<&str, Markers>::new();
    for channel in channels.iter().filter(|channel| channel.kind.is_position() && !channel.is_aside)
    {
        let (subject, marker) = split(channel.component().map_or(&channel.name, |(name, _)| name));
        subjects.entry(subject).or_default().insert(marker.to_lowercase());
    }
    subjects
}

fn split(name: &str) -> (&str, &str) {
    name.split_once(':').unwrap_or(("", name))
}

fn has_two_sides(markers: &Markers) -> bool {
    let has_twin = |left: &&String| right_twin(left, markers).is_some();
    markers.iter().filter(has_twin).count() >= TWINS_OF_A_BODY
}
