//! Gives recordings the labels, people and times that stand beside their arrays.

use ndarray::Axis;
use nnksc_core::{Error, Recording, Result, Timing};
use nnksc_tables::clock::{self, Fall, Timeline};

use super::metadata::Metadata;
use super::search::Scope;
use super::{Selection, axes};
use crate::entry::{Entry, Origin, label_or_stretches};

/// Gives recordings what the scope at `depth` says of them, and then what the inner ones say.
pub(super) fn describe(
    mut entries: &mut [Entry],
    scopes: &[&[Scope]],
    depth: usize,
    selection: Selection,
) -> Result<()> {
    let shares_scope = |left: &&[Scope], right: &&[Scope]| match (left.get(depth), right.get(depth))
    {
        (Some(left), Some(right)) => left.says_the_same_as(right),
        _ => false,
    };
    for run in scopes.chunk_by(shares_scope) {
        let in_scope = entries.split_off_mut(..run.len()).expect("each entry has its scopes");
        if let Some(Scope { metadata, variable }) = run[0].get(depth) {
            apply(metadata, variable, in_scope, selection)?;
            describe(in_scope, run, depth + 1, selection)?;
        }
    }
    Ok(())
}

fn apply(
    metadata: &Metadata,
    name: &str,
    entries: &mut [Entry],
    selection: Selection,
) -> Result<()> {
    let count = entries.len();
    // One value stands for all.
    let value_for = |values: &[String], position: usize| match values {
        [only] => Some(only.clone()),
        _ if values.len() == count => Some(values[position].clone()),
        _ => None,
    };
    for (position, Entry { recording, origin }) in entries.iter_mut().enumerate() {
        let rows = set_timing(metadata, recording, origin)?;
        origin.unreadable = origin.unreadable.take().or_else(|| metadata.unreadable.clone());
        match metadata.labels_of(name) {
            None | Some([]) => {}
            Some(labels) if let Some(label) = value_for(labels, position) => {
                recording.label = Some(label)
            }
            Some(labels) if count == 1 && labels.len() == recording.frames() => {
                // As many rows as labels may also be so many recordings of one channel.
                if selection.axes.is_empty()
                    && recording.channels.len() > 1
                    && metadata.clock.is_none()
                    && metadata.rate.is_none()
                {
                    return Err(axes::unclear(recording.values.shape()));
                }
                let label =
                    |frame: usize| labels[rows.as_ref().map_or(frame, |rows| rows[frame])].as_str();
                (recording.label, origin.stretches) =
                    label_or_stretches((0..labels.len()).map(label));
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
        origin.other_columns.extend(metadata.others.iter().cloned());
        if let Some((column, people)) = &metadata.people {
            origin.notes.extend(value_for(people, position).map(|person| (column.clone(), person)));
            if !metadata.others.contains(column) {
                origin.other_columns.push(column.clone());
            }
        }
        for (name, values) in &metadata.notes {
            origin.notes.extend(value_for(values, position).map(|value| (name.clone(), value)));
        }
    }
    Ok(())
}

/// Gives a recording its rate and its times. If some rows came late, it puts them in order, and
/// returns the row of each frame.
fn set_timing(
    metadata: &Metadata,
    recording: &mut Recording,
    origin: &mut Origin,
) -> Result<Option<Vec<usize>>> {
    let rate = metadata.rate.or(recording.timing.rate);
    let clock = metadata.clock.as_ref().filter(|clock| clock.times.len() == recording.frames());
    let Some(times) = clock.and_then(|clock| clock::in_seconds(clock.times.clone(), clock.tick))
    else {
        recording.timing.rate = Timing::even(rate, 0.0).rate;
        return Ok(None);
    };
    let Timeline { rows, timing, times } = Timeline::of_clock(times, rate)
        .map_err(|Fall { error, frame }| error.at(format_args!("frame {}", frame + 1)))?;
    if let Some(rows) = &rows {
        recording.values = recording.values.select(Axis(0), rows);
    }
    (recording.timing, origin.stamps) = (timing, times);
    Ok(rows)
}
