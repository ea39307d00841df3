//! Finds who made each recording: in a table, in its file's name, or in its own columns.

use std::collections::HashMap;

use nnksc_core::{Error, Result, some_of};
use nnksc_tables::columns::names_a_person;
use nnksc_tables::names::composed;

use super::{canonical_spelling, is_missing};
use crate::{Entry, LabelTable, SourceFile};

/// Who made each sample, and the column that says so.
pub struct Groups {
    pub column: String,
    /// For each sample its group, or why it has none. Spellings that differ only in case or in
    /// leading zeros are one group: taking them for two could put a person on both sides.
    pub values: Vec<Result<String>>,
}

/// Finds the column called `wanted` or, without that, one whose name says that it holds people.
/// An error with no place is about `wanted`.
pub fn find_groups(
    wanted: Option<&str>,
    tables: &[&LabelTable],
    entries: &[Entry],
    files: &[SourceFile],
) -> Result<Option<Groups>> {
    let fits = |name: &str| match wanted {
        Some(wanted) => composed(name).to_lowercase() == composed(wanted).to_lowercase(),
        None => names_a_person(name),
    };
    // People who are the classes are there to be recognised.
    let in_table = tables.iter().find_map(|table| {
        let is_free = |column| wanted.is_some() || !table.holds_ids_or_labels(column);
        // A field also knows the recordings that have no row.
        let is_field = |column| table.field_of(column).is_some_and(fits);
        let mut names = table.names();
        Some((
            table,
            names.find(|&(column, name)| fits(name) && is_free(column) && !is_field(column))?,
        ))
    });
    let fields = entries.iter().flat_map(|entry| &entry.origin.fields).map(|(name, _)| name);
    let mut in_recordings =
        fields.chain(entries.iter().flat_map(|entry| &entry.origin.other_columns));
    let (column, values) = if let Some((table, (column, name))) = in_table {
        (name, table.values(column, name)?)
    } else if let Some(name) = in_recordings.find(|name| fits(name)) {
        (name.as_str(), entries.iter().map(|entry| note(entry, files, name, fits)).collect())
    } else if let Some(wanted) = wanted {
        let mut names: Vec<_> =
            tables.iter().flat_map(|table| table.names()).map(|(_, name)| name).collect();
        let notes = entries.iter().take(1).flat_map(fields_and_notes);
        names.extend(notes.map(|(name, _)| name.as_str()));
        let others =
            if names.is_empty() { String::new() } else { format!(", only {}", some_of(names)) };
        return Err(Error::new(
            format!("there is no group column \"{wanted}\"{others}"),
            "add it to the label table or to data.name; in the recordings themselves, call it subject",
        ));
    } else {
        return Ok(None);
    };
    let mut spellings = HashMap::new();
    let mut first_spelling =
        |name: String| spellings.entry(canonical_spelling(&name)).or_insert(name).clone();
    let values = values.into_iter().map(|value| value.map(&mut first_spelling)).collect();
    Ok(Some(Groups { column: column.to_owned(), values }))
}

fn fields_and_notes(entry: &Entry) -> impl Iterator<Item = &(String, String)> {
    entry.origin.fields.iter().chain(&entry.origin.notes)
}

fn note(
    entry: &Entry,
    files: &[SourceFile],
    name: &str,
    fits: impl Fn(&str) -> bool,
) -> Result<String> {
    let note = fields_and_notes(entry).find(|(name, value)| fits(name) && !is_missing(value));
    note.map(|(_, value)| composed(value)).ok_or_else(|| {
        Error::new(
            format!(
                "recording \"{}\" has no single {name}, though others have",
                entry.recording.id
            ),
            "give it one, or set data.group = false to split without regard to it",
        )
        .at(entry.place(files))
    })
}
