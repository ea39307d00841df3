//! Chooses channels by their names, and aligns them across the training recordings.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use nnksc_core::{Channel, Error, Kind, Pattern, Recording, Unit, count_of, some_of};
use rayon::prelude::*;

use super::fault::try_each;
use super::positions::{self, split_number};
use super::{Fault, Preparation};

/// The name without the person in front, as in "Ann:LASI" or "mixamorig:Hips".
pub(super) fn without_person(name: &str) -> &str {
    match name.rsplit_once(':') {
        Some((_, rest)) if rest.starts_with(char::is_alphabetic) => rest,
        _ => name,
    }
}

/// The name without the unit at its end, if that is a unit that converts.
pub(super) fn without_unit(channel: &Channel) -> &str {
    if Unit::parse(&channel.unit).is_some() { channel.bare_name() } else { &channel.name }
}

/// The sensors of these channels, sorted.
pub(super) fn sensors(channels: &[Channel]) -> Vec<String> {
    let sensors = channels.iter().filter_map(|channel| channel.sensor.as_deref());
    sensors.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect()
}

/// The sensors that have markers. Where nothing was joined, that is the one without a name.
pub(super) fn marker_sensors(recording: &Recording) -> Vec<Option<Arc<str>>> {
    let channels = recording.channels[recording.skeleton_width()..].iter();
    let positions = channels.filter(|channel| channel.kind.is_position());
    let mut sensors: Vec<_> = positions.map(|channel| channel.sensor.clone()).collect();
    sensors.dedup();
    sensors
}

/// The sensors that have markers or a skeleton.
pub(super) fn body_sensors(recording: &Recording) -> Vec<Option<Arc<str>>> {
    let of_skeleton = recording.channels[..recording.skeleton_width()].first();
    let of_skeleton = of_skeleton.map(|channel| channel.sensor.clone());
    marker_sensors(recording).into_iter().chain(of_skeleton).collect()
}

/// The marker that a channel belongs to, or else the channel's name.
pub(super) fn owner(channel: &Channel) -> &str {
    channel.component().map_or(&channel.name, |(marker, _)| marker)
}

/// The name without the person and the unit. A sensor's name stays in front.
pub(super) fn short_name(channel: &Channel) -> Cow<'_, str> {
    let name = channel.without_sensor(without_unit(channel));
    match without_person(name) {
        short if short.len() == name.len() => without_unit(channel).into(),
        short => channel.with_sensor(short).into(),
    }
}

/// A sensor's, a marker's or a joint's name stands for all its channels. A name without its sensor
/// stands for that channel of any sensor.
pub(super) fn matches(pattern: &Pattern, channel: &Channel) -> bool {
    let bare = channel.bare_name();
    let joint = bare.rsplit_once('.').map(|(joint, _)| joint);
    let point = channel.component().filter(|_| channel.kind.is_position()).map(|(point, _)| point);
    let is_meant = |name: &str| pattern.matches(name) || is_in_range(pattern, name);
    let is_meant_in_sensor = |name: &str| {
        let short = without_person(name);
        is_meant(name) || is_meant(short) || is_meant(&channel.with_sensor(short))
    };
    let mut names = [Some(channel.name.as_str()), Some(bare), joint, point].into_iter().flatten();
    match &channel.sensor {
        None => names.any(|name| is_meant(name) || is_meant(without_person(name))),
        Some(sensor) => {
            pattern.matches(sensor)
                || names
                    .any(|name| is_meant(name) || is_meant_in_sensor(channel.without_sensor(name)))
        }
    }
}

/// Whether a pattern such as "dim_1..dim_60" takes in a numbered name.
fn is_in_range(pattern: &Pattern, name: &str) -> bool {
    let within = || {
        let (first, last) = pattern.as_str().split_once("..")?;
        let (stem, number) = split_number(name)?;
        let (first_stem, first) = split_number(first)?;
        let (last_stem, last) = split_number(last)?;
        Some(stem == first_stem && stem.ends_with(last_stem) && (first..=last).contains(&number))
    };
    within().unwrap_or(false)
}

pub(super) fn any_matches(patterns: &[Pattern], channel: &Channel) -> bool {
    patterns.iter().any(|pattern| matches(pattern, channel))
}

/// Refuses the first pattern that matches no channel of any recording.
fn check_patterns(patterns: &[Pattern], recordings: &[Recording]) -> Result<(), Error> {
    let channels = || recordings.iter().flat_map(|recording| &recording.channels);
    let is_used = |pattern| channels().any(|channel| matches(pattern, channel));
    let Some(unused) = patterns.iter().find(|&pattern| !is_used(pattern)) else { return Ok(()) };
    Err(Error::new(
        format!(
            "\"{}\" matches none of the channels {}",
            unused.as_str(),
            some_of(recordings[0].names())
        ),
        "`nnksc inspect FILE` lists the channels; * stands for any text",
    ))
}

/// Gives channels the kinds that the settings declare, where the file gives them none. A channel
/// that is declared a position but is no coordinate stays plain, and gives the error.
pub(super) fn declare(settings: &Preparation, recording: &mut Recording) -> Result<(), Error> {
    let mut coordinates = Vec::new();
    for (column, channel) in recording.channels.iter_mut().enumerate() {
        if channel.kind != Kind::Plain {
            continue;
        }
        if any_matches(&settings.angles, channel) {
            channel.kind = Kind::Degrees;
        } else if any_matches(&settings.positions, channel) {
            coordinates.push(column);
        }
    }
    positions::declare(&mut recording.channels, &coordinates)
}

/// Calls [`declare`] on each recording, and refuses settings that do not suit them.
pub(super) fn declare_all(
    settings: &Preparation,
    recordings: &mut [Recording],
) -> Result<(), Fault> {
    for (setting, patterns) in [("angles", &settings.angles), ("positions", &settings.positions)] {
        check_patterns(patterns, recordings).map_err(|error| Fault::Setting(setting, error))?;
    }
    let declared = recordings.par_iter_mut().map(|recording| declare(settings, recording));
    let first_error = declared.filter_map(Result::err).find_first(|_| true);
    first_error.map_or(Ok(()), |error| Err(Fault::Setting("positions", error)))
}

/// Whether the channels that the file sets aside are left out.
fn sets_aside(settings: &Preparation, channels: &[Channel]) -> bool {
    settings.channels.is_empty() && !channels.iter().all(|channel| channel.is_aside)
}

/// The columns that the settings select, in order.
pub(super) fn selected(settings: &Preparation, channels: &[Channel]) -> Vec<usize> {
    let sets_aside = sets_aside(settings, channels);
    let is_selected = |channel: &Channel| {
        let is_wanted = match settings.channels.as_slice() {
            [] => !(sets_aside && channel.is_aside),
            patterns => any_matches(patterns, channel),
        };
        is_wanted && !any_matches(&settings.exclude, channel)
    };
    (0..channels.len()).filter(|&column| is_selected(&channels[column])).collect()
}

/// The names of these columns without person and unit, wherever that leaves them distinct. Files of
/// two people, or in two units, then name their channels alike.
pub(super) fn short_names<'a>(channels: &'a [Channel], columns: &[usize]) -> Vec<Cow<'a, str>> {
    let channels = || columns.iter().map(|&column| &channels[column]);
    let mut names: Vec<_> = channels().map(short_name).collect();
    if channels().zip(&names).all(|(channel, name)| channel.name.len() == name.len()) {
        return names;
    }
    let mut uses = HashMap::<Cow<str>, usize>::new();
    names.iter().for_each(|name| *uses.entry(name.clone()).or_default() += 1);
    for (name, channel) in names.iter_mut().zip(channels()) {
        if uses[&**name] > 1 {
            *name = Cow::from(&channel.name);
        }
    }
    names
}

/// Leaves the recordings with the selected channels, under their short names. Returns the markers
/// and channels that were left out because their files set them aside.
pub(super) fn choose(
    settings: &Preparation,
    recordings: &mut [Recording],
    warnings: &mut Vec<String>,
) -> Result<BTreeSet<String>, Fault> {
    check_patterns(&settings.channels, recordings)
        .map_err(|error| Fault::Setting("channels", error))?;
    if let Err(error) = check_patterns(&settings.exclude, recordings) {
        warnings.push(format!("prepare.exclude: {}", error.problem));
    }
    let set_aside = try_each(recordings, |recording| choose_in(settings, recording))?;
    Ok(set_aside.into_iter().flatten().collect())
}

fn choose_in(settings: &Preparation, recording: &mut Recording) -> Result<Vec<String>, Error> {
    let channels = &recording.channels;
    let columns = selected(settings, channels);
    if columns.is_empty() {
        let remedy = "widen prepare.channels, or shorten prepare.exclude";
        return Err(Error::new("no channel is left", remedy));
    }
    let sets_aside = sets_aside(settings, channels);
    let set_aside = channels.iter().filter(|channel| sets_aside && channel.is_aside);
    let set_aside = set_aside.map(|channel| owner(channel).to_owned()).collect();

    let names = columns.iter().zip(short_names(channels, &columns));
    let changed = names.filter(|(column, name)| channels[**column].name != *name);
    let changed: Vec<_> = changed.map(|(&column, name)| (column, name.into_owned())).collect();
    for (column, name) in changed {
        recording.channels[column].name = name;
    }
    recording.select(&columns);
    Ok(set_aside)
}

/// Sorts the channels, and refuses recordings whose channels differ. With one fixed order, a
/// recording's content is the same however its columns were saved and whichever file came first.
pub(super) fn align(recordings: &mut [Recording]) -> Result<(), Fault> {
    recordings.par_iter_mut().for_each(sort);
    if recordings.iter().all(|recording| recording.names().eq(recordings[0].names())) {
        Ok(())
    } else {
        Err(mismatch(recordings))
    }
}

/// Sorts the channels by name, with "c2" before "c10".
fn sort(recording: &mut Recording) {
    let mut order: Vec<usize> = (0..recording.channels.len()).collect();
    order.sort_by_key(|&column| {
        let name = recording.channels[column].name.as_str();
        (name.trim_end_matches(|letter: char| letter.is_ascii_digit()), name.len(), name)
    });
    recording.select(&order);
}

/// Blames the recording that differs from most, which need not be the later one.
fn mismatch(recordings: &[Recording]) -> Fault {
    let layouts: Vec<Vec<_>> =
        recordings.iter().map(|recording| recording.names().collect()).collect();
    let mut votes = HashMap::<_, usize>::new();
    layouts.iter().for_each(|layout| *votes.entry(layout).or_default() += 1);
    let usual = (0..layouts.len()).rev().max_by_key(|&index| votes[&layouts[index]]).unwrap_or(0);
    let odd = layouts.iter().position(|layout| *layout != layouts[usual]).unwrap_or(0);

    let difference = |verb: &str, names: &[&str], others: &[&str]| {
        let others: HashSet<_> = others.iter().collect();
        let only: Vec<_> = names.iter().filter(|name| !others.contains(name)).collect();
        (!only.is_empty()).then(|| format!("{verb} {}", some_of(only)))
    };
    let lacks = difference("lacks", &layouts[usual], &layouts[odd]);
    let adds = difference("adds", &layouts[odd], &layouts[usual]);
    let problem = format!(
        "the channels differ from the {} of \"{}\": this recording {}",
        count_of(layouts[usual].len(), "channel"),
        recordings[usual].id,
        lacks.into_iter().chain(adds).collect::<Vec<_>>().join(" and "),
    );
    let remedy = "give every recording the same channel names, in any order, or choose the shared \
                  ones as prepare.channels; if this is the label table, name it as data.labels";
    Fault::in_recording(odd, Error::new(problem, remedy))
}
