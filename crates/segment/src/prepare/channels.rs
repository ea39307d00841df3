//! Chooses channels by their names, and matches them across recordings.

use std::collections::{BTreeSet, HashMap, HashSet};

use nnksc_core::{Channel, Error, Kind, Pattern, Recording, Unit, count_of, some_of};

use super::{Fault, Preparation, Report, each};

/// Without the person in front, as in "Ann:LASI" or "mixamorig:Hips".
pub(super) fn short(name: &str) -> &str {
    name.rsplit_once(':')
        .map(|own| own.1)
        .filter(|own| own.starts_with(char::is_alphabetic))
        .unwrap_or(name)
}

/// A marker's or a joint's name stands for all its channels.
pub(super) fn matches(pattern: &Pattern, channel: &Channel) -> bool {
    let bare = channel.bare_name();
    let owner = bare.rsplit_once('.').map(|own| own.0);
    let point = channel.component().filter(|_| channel.kind.is_position()).map(|own| own.0);
    let mut names = [Some(channel.name.as_str()), Some(bare), owner, point].into_iter().flatten();
    names.any(|name| pattern.matches(name) || pattern.matches(short(name)))
}

fn any_matches(patterns: &[Pattern], channel: &Channel) -> bool {
    patterns.iter().any(|pattern| matches(pattern, channel))
}

/// The first pattern that no channel answers to.
fn unmatched(patterns: &[Pattern], recordings: &[Recording]) -> Option<Error> {
    let is_used =
        |own: &&Pattern| recordings.iter().flat_map(|one| &one.channels).any(|c| matches(own, c));
    let unused = patterns.iter().find(|pattern| !is_used(pattern))?;
    Some(Error::new(
        format!(
            "\"{}\" matches none of the channels {}",
            unused.as_str(),
            some_of(recordings[0].names())
        ),
        "`nnksc inspect FILE` lists the channels; * stands for any text",
    ))
}

/// For files that do not say what their channels are.
pub(super) fn declare(settings: &Preparation, recordings: &mut [Recording]) -> Result<(), Fault> {
    for (key, patterns) in [("angles", &settings.angles), ("positions", &settings.positions)] {
        unmatched(patterns, recordings).map_or(Ok(()), |error| Err(Fault::Setting(key, error)))?;
    }
    let channels = recordings.iter_mut().flat_map(|one| &mut one.channels);
    for channel in channels.filter(|channel| channel.kind == Kind::Plain) {
        if any_matches(&settings.angles, channel) {
            channel.kind = Kind::Degrees;
        } else if any_matches(&settings.positions, channel) {
            let Some((_, axis @ 0..3)) = channel.component() else {
                let problem = format!("\"{}\" does not end in x, y or z", channel.name);
                return Err(Fault::Setting(
                    "positions",
                    Error::new(problem, "name only coordinates"),
                ));
            };
            channel.kind = Kind::Position(axis);
        }
    }
    Ok(())
}

pub(super) fn choose(
    settings: &Preparation,
    recordings: &mut [Recording],
    report: &mut Report,
) -> Result<(), Fault> {
    unmatched(&settings.channels, recordings)
        .map_or(Ok(()), |error| Err(Fault::Setting("channels", error)))?;
    if let Some(error) = unmatched(&settings.exclude, recordings) {
        report.warnings.push(format!("prepare.exclude: {}", error.problem));
    }
    let set_aside = each(recordings, |one| {
        let sets_aside =
            settings.channels.is_empty() && !one.channels.iter().all(|own| own.is_aside);
        let is_wanted = |own: &Channel| match settings.channels.as_slice() {
            [] => !(sets_aside && own.is_aside),
            patterns => any_matches(patterns, own),
        };
        let aside = one.channels.iter().filter(|own| sets_aside && own.is_aside);
        let aside: Vec<_> = aside.map(|own| owner(own).to_owned()).collect();
        let kept = one
            .channels
            .iter()
            .enumerate()
            .filter(|own| is_wanted(own.1) && !any_matches(&settings.exclude, own.1));
        let kept: Vec<_> = kept.map(|own| own.0).collect();
        if kept.is_empty() {
            return Err(Error::new(
                "no channel is left",
                "widen prepare.channels, or shorten prepare.exclude",
            ));
        }
        one.select(&kept);
        shorten_names(&mut one.channels);
        Ok(aside)
    })?;
    let set_aside: BTreeSet<_> = set_aside.into_iter().flatten().collect();
    if !set_aside.is_empty() {
        report
            .steps
            .push(format!("without the stray markers or model outputs {}", some_of(set_aside)));
    }
    Ok(())
}

/// The marker that a channel belongs to, or else its own name.
pub(super) fn owner(channel: &Channel) -> &str {
    channel.component().map_or(&channel.name, |own| own.0)
}

/// Files of two people, or in two units, then name their channels alike.
fn shorten_names(channels: &mut [Channel]) {
    let shortened = |own: &Channel| {
        short(if Unit::parse(&own.unit).is_some() { own.bare_name() } else { &own.name }).to_owned()
    };
    if channels.iter().all(|own| own.unit.is_empty() && !own.name.contains(':')) {
        return;
    }
    let mut uses = HashMap::<String, usize>::new();
    channels.iter().for_each(|own| *uses.entry(shortened(own)).or_default() += 1);
    for channel in channels {
        let name = shortened(channel);
        if uses[&name] == 1 {
            channel.name = name;
        }
    }
}

/// With one fixed order, a recording's content is the same however its columns were saved and
/// whichever file came first.
pub(super) fn align(recordings: &mut [Recording]) -> Result<(), Fault> {
    each(recordings, |one| {
        let key = |&column: &usize| {
            let name = one.channels[column].name.as_str();
            (name.trim_end_matches(|c: char| c.is_ascii_digit()), name.len(), name)
        };
        let mut order: Vec<usize> = (0..one.channels.len()).collect();
        order.sort_by_key(key);
        one.select(&order);
        Ok(())
    })?;
    if recordings.iter().all(|one| one.names().eq(recordings[0].names())) {
        return Ok(());
    }
    // The recording that differs from most is to blame, which need not be the later one.
    let names: Vec<Vec<_>> = recordings.iter().map(|one| one.names().collect()).collect();
    let mut votes = HashMap::<_, usize>::new();
    names.iter().for_each(|own| *votes.entry(own).or_default() += 1);
    let usual = (0..names.len()).rev().max_by_key(|&at| votes[&names[at]]).unwrap_or(0);
    let odd = names.iter().position(|own| *own != names[usual]).unwrap_or(0);
    let differences = [("lacks", usual, odd), ("adds", odd, usual)].into_iter().filter_map(
        |(verb, these, those)| {
            let those: HashSet<_> = names[those].iter().collect();
            let only: Vec<_> = names[these].iter().filter(|name| !those.contains(name)).collect();
            (!only.is_empty()).then(|| format!("{verb} {}", some_of(only)))
        },
    );
    let problem = format!(
        "the channels differ from the {} of \"{}\": this recording {}",
        count_of(names[usual].len(), "channel"),
        recordings[usual].id,
        differences.collect::<Vec<_>>().join(" and "),
    );
    let remedy = "give every recording the same channel names, in any order, or choose the shared \
                  ones as prepare.channels; if this is the label table, name it as data.labels";
    Err(Fault::Recording(odd, None, Error::new(problem, remedy)))
}
