//! Joins a table's rows to recordings by the fields of their files' names.

use std::collections::HashMap;

use nnksc_tables::columns::name_key;
use nnksc_tables::grid::Table;
use nnksc_tables::names::id_in_cell;
use nnksc_tables::people::names_a_person;

use super::canonical_spelling;
use crate::entry::Entry;
use crate::name_pattern::NamePattern;

/// A column that has the name of a field.
#[derive(Clone)]
pub(crate) struct FieldColumn {
    pub column: usize,
    pub field: String,
}

/// The fields by which a table can name recordings. A table's labels are never such names.
pub(super) fn field_names(entries: &[Entry]) -> Vec<&str> {
    let mut names = Vec::new();
    for (name, _) in entries.iter().flat_map(|entry| &entry.origin.fields) {
        if name != NamePattern::LABEL && !names.contains(&name.as_str()) {
            names.push(name.as_str());
        }
    }
    names
}

/// The columns that a row names as `fields`. All the words for a person are one name.
pub(super) fn field_columns(table: &Table, header: usize, fields: &[&str]) -> Vec<FieldColumn> {
    let column_of = |field: &str| {
        let same = table.cells(header).position(|name| name_key(name) == name_key(field));
        same.or_else(|| {
            table.cells(header).position(names_a_person).filter(|_| names_a_person(field))
        })
    };
    let found = fields.iter().filter_map(|&field| {
        Some(FieldColumn { column: column_of(field)?, field: field.to_owned() })
    });
    found.collect()
}

/// The spelling in which a field and a cell are compared. BIDS writes "sub-" before a person.
pub(super) fn comparable(value: &str) -> String {
    canonical_spelling(&id_in_cell(value.strip_prefix("sub-").unwrap_or(value)))
}

pub(super) fn value_of<'a>(entry: &'a Entry, field: &str) -> Option<&'a str> {
    entry.origin.fields.iter().find(|(name, _)| name == field).map(|(_, value)| value.as_str())
}

/// The recordings that have each combination of values in some fields.
pub(super) struct FieldIndex<'a> {
    columns: &'a [FieldColumn],
    recordings: HashMap<Vec<String>, Vec<usize>>,
}

impl<'a> FieldIndex<'a> {
    pub fn new(columns: &'a [FieldColumn], entries: &[Entry]) -> Self {
        let mut recordings = HashMap::<_, Vec<_>>::new();
        for (position, entry) in entries.iter().enumerate() {
            let values = columns.iter().map(|key| value_of(entry, &key.field).map(comparable));
            if let Some(values) = values.collect::<Option<Vec<_>>>() {
                recordings.entry(values).or_default().push(position);
            }
        }
        Self { columns, recordings }
    }

    /// The positions of the recordings that a row names.
    pub fn find(&self, table: &Table, row: usize) -> &[usize] {
        let values = self.columns.iter().map(|key| comparable(table.cell(row, key.column)));
        self.recordings.get(&values.collect::<Vec<_>>()).map_or(&[], Vec::as_slice)
    }
}
