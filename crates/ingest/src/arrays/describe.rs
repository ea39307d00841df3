//! Gives recordings the labels, people and times that stand beside their arrays.

use std::rc::Rc;

use nnksc_core::{Error, Result, Timing};

use super::axes;
use super::scope::About;
use super::search::Scope;
use crate::entry::label_or_stretches;
use crate::tables::clock;
use crate::{Entry, Options};

/// Gives recordings what the scope at `depth` says of them, and then what the inner ones say.
pub(super) fn describe(
    mut entries: &mut [Entry],
    scopes: &[&[Scope]],
    depth: usize,
    options: &Options,
) -> Result<()> {
    let shares_scope = |a: &&[Scope], b: &&[Scope]| match (a.get(depth), b.get(depth)) {
        (Some(a), Some(b)) => {
            Rc::ptr_eq(&a.0, &b.0)
                && a.0.labels_of(&a.1).map(<[_]>::as_ptr) == b.0.labels_of(&b.1).map(<[_]>::as_ptr)
        }
        _ => false,
    };
    for run in scopes.chunk_by(shares_scope) {
        let own = entries.split_off_mut(..run.len()).expect("each entry has its scopes");
        if let Some((about, name)) = run[0].get(depth) {
            apply(about, name, own, options)?;
            describe(own, run, depth + 1, options)?;
        }
    }
    Ok(())
}

fn apply(about: &About, name: &str, entries: &mut [Entry], options: &Options) -> Result<()> {
    let count = entries.len();
    // One value stands for all.
    let own = |values: &[String], at: usize| {
        values
            .get(if values.len() == 1 { 0 } else { at })
            .filter(|_| [1, count].contains(&values.len()))
            .cloned()
    };
    for (at, Entry { recording, origin }) in entries.iter_mut().enumerate() {
        match about.labels_of(name) {
            None | Some([]) => {}
            Some(labels) if let Some(label) = own(labels, at) => recording.label = Some(label),
            Some(labels) if count == 1 && labels.len() == recording.frames() => {
                // As many rows as labels may also be so many recordings of one channel.
                if options.axes.is_empty()
                    && recording.channels.len() > 1
                    && about.clock.is_none()
                    && about.rate.is_none()
                {
                    return Err(axes::unclear(recording.values.shape()));
                }
                (recording.label, origin.stretches) =
                    label_or_stretches(labels.iter().map(String::as_str));
            }
            // "labels" also names channels.
            Some(labels) if labels.len() == recording.channels.len() => {}
            Some(labels) => {
                let problem = format!("it has {} labels, but {count} recordings", labels.len());
                return Err(Error::new(
                    problem,
                    "save one label for each, or say how the array lies as data.axes",
                ));
            }
        }
        origin.notes.extend(
            about.people.iter().filter_map(|(name, all)| Some((name.clone(), own(all, at)?))),
        );
        origin.other_columns.extend(about.others.iter().cloned());
        origin.other_columns.extend(
            about.people.iter().map(|own| own.0.clone()).filter(|own| !about.others.contains(own)),
        );
        let rate = about.rate.or(recording.timing.rate);
        let clock = about.clock.as_ref().filter(|own| own.0.len() == recording.frames());
        recording.timing =
            match clock.and_then(|(times, tick)| clock::in_seconds(times.clone(), *tick)) {
                Some(times) => clock::timing(times, rate)
                    .map_err(|(error, frame)| error.at(format_args!("frame {}", frame + 1)))?,
                None => Timing { rate: Timing::even(rate, 0.0).rate, ..recording.timing.clone() },
            };
    }
    Ok(())
}
