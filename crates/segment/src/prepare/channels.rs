//! Chooses channels by their names, and aligns them across the training recordings.

use std::collections::{BTreeSet, HashMap, HashSet};

use nnksc_core::{Channel, Error, Kind, Pattern, Recording, Unit, count_of, some_of};
use rayon::prelude::*;

use super::fault::try_each;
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

/// The marker that a channel belongs to, or else the channel's name.
pub(super) fn owner(channel: &Channel) -> &str {
    channel.component().map_or(&channel.name, |(marker, _)| marker)
}

/// A marker's or a joint's name stands for all its channels.
pub(super) fn matches(pattern: &Pattern, channel: &Channel) -> bool {
    let bare = channel.bare_name();
    let joint = bare.rsplit_once('.').map(|(joint, _)| joint);
    let point = channel.component().filter(|_| channel.kind.is_position()).map(|(point, _)| point);
    let mut names = [Some(channel.name.as_str()), Some(bare), joint, point].into_iter().flatten();
    names.any(|name| pattern.matches(name) || pattern.matches(without_person(name)))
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

/// Gives channels the kinds that the settings declare, where the file gives them none. Returns the
/// first column that is declared a position but is no coordinate. Such a channel stays plain.
pub(super) fn declare(settings: &Preparation, recording: &mut Recording) -> Option<usize> {
    let mut misfit = None;
    for (column, channel) in recording.channels.iter_mut().enumerate() {
        if channel.kind != Kind::Plain {
            continue;
        }
        if any_matches(&settings.angles, channel) {
            channel.kind = Kind::Degrees;
        } else if any_matches(&settings.positions, channel) {
            match channel.component() {
                Some((_, axis @ 0..3)) => channel.kind = Kind::Position(axis),
                _ => misfit = misfit.or(Some(column)),
            }
        }
    }
    misfit
}

/// Calls [`declare`] on each recording, and refuses settings that do not suit them.
pub(super) fn declare_all(
    settings: &Preparation,
    recordings: &mut [Recording],
) -> Result<(), Fault> {
    for (setting, patterns) in [("angles", &settings.angles), ("positions", &settings.positions)] {
        check_patterns(patterns, recordings).map_err(|error| Fault::Setting(setting, error))?;
    }
    for recording in recordings {
        if let Some(column) = declare(settings, recording) {
            let name = &recording.channels[column].name;
            let problem = format!("\"{name}\" does not end in x, y or z");
            return Err(Fault::Setting("positions", Error::new(problem, "name only coordinates")));
        }
    }
    Ok(())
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
pub(super) fn short_names<'a>(channels: &'a [Channel], columns: &[usize]) -> Vec<&'a str> {
    let channels = || columns.iter().map(|&column| &channels[column]);
    let mut names: Vec<_> =
        channels().map(|channel| without_person(without_unit(channel))).collect();
    if channels().zip(&names).all(|(channel, name)| channel.name.len() == name.len()) {
        return names;
    }
    let mut uses = HashMap::<&str, usize>::new();
    names.iter().for_each(|name| *uses.entry(name).or_default() += 1);
    for (name, channel) in names.iter_mut().zip(channels()) {
        if uses[name] > 1 {
            *name = &channel.name;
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
    let changed = names.filter(|&(&column, name)| channels[column].name != name);
    let changed: Vec<_> = changed.map(|(&column, name)| (column, name.to_owned())).collect();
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
