//! Finds what the channels of a file say of its person: a column of one number, or a name that
//! stands before every marker.

use std::collections::HashMap;

use ndarray::ArrayView1;
use nnksc_core::{Channel, Kind};
use nnksc_ingest::Entry;
use nnksc_names::Candidate;
use nnksc_tables::names::numbered_channel_name;
use nnksc_tables::people::names_a_person;

const PREFIX_NOTE: &str = "marker prefix";

/// Notes each column that holds one number throughout each of the first `training` recordings.
/// One that may number the people is set aside, since it is no motion.
pub(crate) fn note_constant_columns(entries: &mut [Entry], training: usize) {
    for entry in entries.iter_mut() {
        entry.origin.notes.extend(prefix_of(entry).map(|name| (PREFIX_NOTE.to_owned(), name)));
    }
    let Some(first) = entries.first().filter(|_| training > 0) else { return };
    let mut names = Vec::from_iter(constants_of(first, |_| true).into_keys());
    names.sort();
    let mut constants = Vec::new();
    for (position, entry) in entries.iter().enumerate() {
        if names.is_empty() {
            return;
        }
        let of_entry = constants_of(entry, |channel| names.binary_search(&channel.name).is_ok());
        names.retain(|name| position >= training || of_entry.contains_key(name));
        constants.push(of_entry);
    }
    for name in names {
        let value_of = |constants: &HashMap<_, f64>| constants.get(&name).map(f64::to_string);
        let values: Vec<_> = constants.iter().map(value_of).collect();
        let bare_name = |channel: &Channel| channel.without_sensor(&channel.name).to_owned();
        let first = entries[0].recording.channels.iter().find(|channel| channel.name == name);
        let column = first.map(bare_name).unwrap_or_default();
        let is_named = names_a_person(&column);
        if !is_named && values[..training].iter().all(|value| *value == values[0]) {
            continue;
        }
        let is_whole = |constants: &HashMap<_, f64>| constants[&name].fract() == 0.0;
        // A model could not tell which of a new file's unnamed channels is the one too many.
        let is_code = !is_unnamed(&column)
            && constants[..training].iter().all(is_whole)
            && Candidate::new(&column, values[..training].to_vec()).has_shape_of_people();
        for (Entry { recording, origin }, value) in entries.iter_mut().zip(values) {
            origin.notes.extend(value.map(|value| (column.clone(), value)));
            let channel = recording.channels.iter_mut().find(|channel| channel.name == name);
            if let Some(channel) = channel.filter(|_| is_named || is_code) {
                channel.is_aside = true;
                origin.other_columns.push(column.clone());
            }
        }
    }
}

/// The value of each wanted channel that has only one. There are none where nothing moves.
fn constants_of(
    Entry { recording, origin }: &Entry,
    is_wanted: impl Fn(&Channel) -> bool,
) -> HashMap<String, f64> {
    let columns = || recording.channels.iter().zip(recording.values.columns());
    if columns().all(|(_, values)| only_value(values).is_some()) {
        return HashMap::new();
    }
    let may_be_note = |channel: &Channel| {
        // The unnamed channels of an archive or of a stack of arrays are all measurements.
        let is_in_archive = origin.is_part && is_unnamed(channel.without_sensor(&channel.name));
        channel.kind == Kind::Plain && !is_in_archive && is_wanted(channel)
    };
    let plain = columns().skip(recording.skeleton_width());
    let plain = plain.filter(|(channel, _)| may_be_note(channel));
    plain
        .filter_map(|(channel, values)| Some((channel.name.clone(), only_value(values)?)))
        .collect()
}

/// People often write an id on the first row alone.
fn only_value(values: ArrayView1<f64>) -> Option<f64> {
    let mut filled = values.into_iter().copied().filter(|value| !value.is_nan());
    let first = filled.next()?;
    filled.all(|value| value == first).then_some(first)
}

fn is_unnamed(name: &str) -> bool {
    let position = name.rsplit('_').next().and_then(|number| number.parse().ok());
    position.is_some_and(|position| name == numbered_channel_name(position))
}

/// The "Ann" of "Ann:LASI", if all the markers in use have it.
fn prefix_of(Entry { recording, .. }: &Entry) -> Option<String> {
    let markers = recording.channels.iter();
    let markers = markers.filter(|channel| channel.kind.is_position() && !channel.is_aside);
    let mut prefixes = markers.map(|channel| {
        channel.without_sensor(&channel.name).split_once(':').map(|(prefix, _)| prefix)
    });
    let first = prefixes.next()??;
    prefixes.all(|prefix| prefix == Some(first)).then(|| first.to_owned())
}
