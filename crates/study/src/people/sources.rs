//! Gathers the columns and the fields that may hold the people.

use std::collections::HashSet;

use nnksc_core::Result;
use nnksc_ingest::{Entry, LabelTable, composed, is_missing};
use nnksc_names::{Candidate, Evidence, candidates_in_paths, tagged_people};
use nnksc_tables::people::names_a_person;

use super::folders::paths_below_common_folder;
use super::{Search, is_called};

/// A field of such a name says no more than its place in the name does.
const NUMBER_FIELD: &str = "number";

pub(super) enum Source<'a> {
    /// A table, and the position of its column.
    Table(&'a LabelTable, usize),
    /// A field of `data.name`, or what the files themselves say.
    Recordings,
    /// The paths or the ids, where no pattern explains them.
    Names,
}

pub(super) struct Found<'a> {
    pub candidate: Candidate,
    pub source: Source<'a>,
}

impl<'a> Search<'a> {
    /// The columns of the tables, the fields of `data.name` and the notes in the files, in the
    /// order in which they count.
    pub(super) fn in_columns(&self, wanted: Option<&str>) -> Result<Vec<Found<'a>>> {
        let mut found = Vec::new();
        // A field also knows the recordings that have no row, so it comes before its column.
        self.add_tables(&mut found, wanted, false)?;
        self.add_recordings(&mut found);
        self.add_tables(&mut found, wanted, true)?;
        Ok(found)
    }

    fn add_tables(
        &self,
        found: &mut Vec<Found<'a>>,
        wanted: Option<&str>,
        of_fields: bool,
    ) -> Result<()> {
        let is_sought = |name: &str| match wanted {
            Some(wanted) => is_called(name, wanted),
            None => names_a_person(name),
        };
        for &table in self.tables {
            for (column, name) in table.names() {
                // People who are the classes are there to be recognised.
                let is_taken = wanted.is_none() && table.holds_ids_or_labels(column);
                if is_taken || table.field_of(column).is_some() != of_fields {
                    continue;
                }
                let is_first = found.iter().all(|found| !is_sought(&found.candidate.name));
                match table.values(column, name) {
                    Ok(values) => found.push(Found {
                        candidate: Candidate::new(
                            name,
                            values.into_iter().map(Result::ok).collect(),
                        ),
                        source: Source::Table(table, column),
                    }),
                    Err(conflict) if is_sought(name) && is_first => return Err(conflict),
                    // What changes within a recording is not who made it.
                    Err(_) => {}
                }
            }
        }
        Ok(())
    }

    fn add_recordings(&self, found: &mut Vec<Found<'a>>) {
        let origins = || self.entries.iter().map(|entry| &entry.origin);
        let fields = origins().flat_map(|origin| &origin.fields).map(|(name, _)| name);
        let notes = origins().flat_map(|origin| &origin.notes).map(|(name, _)| name);
        // A person's column that is empty, or changes, has left no note. That is a fault.
        let others = origins().flat_map(|origin| {
            // A list that cannot be read is often named in the plural.
            let plural = origin.unreadable.as_ref().map_or(&[][..], |_| &['s']);
            origin.other_columns.iter().map(move |name| name.trim_end_matches(plural))
        });
        let others: HashSet<_> = others.collect();
        let mut unnoted = Vec::from_iter(others.into_iter().filter(|name| names_a_person(name)));
        unnoted.sort();
        let mut seen = HashSet::new();
        for name in fields.chain(notes).map(String::as_str).chain(unnoted) {
            if seen.insert(name.to_lowercase()) {
                let values = self.entries.iter().map(|entry| value_in(entry, name)).collect();
                let candidate = Candidate::new(name, values);
                found.push(Found { candidate, source: Source::Recordings });
            }
        }
        let skeleton_of =
            |entry: &Entry| Some(self.files[entry.origin.file].skeleton.as_ref()?.name.clone());
        if self.entries.iter().any(|entry| skeleton_of(entry).is_some()) {
            let values = self.entries.iter().map(skeleton_of).collect();
            let candidate = Candidate::new("skeleton", values);
            found.push(Found { candidate, source: Source::Recordings });
        }
    }

    /// Adds what the paths and the ids show, beyond the fields that `data.name` has named.
    pub(super) fn add_paths(&self, found: &mut Vec<Found<'a>>) {
        let paths = paths_below_common_folder(self.entries, self.files);
        let mut in_names = candidates_in_paths(&Vec::from_iter(paths.iter().map(String::as_str)));
        if self.entries.iter().all(|entry| entry.origin.is_part) {
            in_names.extend(tagged_people(self.ids));
        }
        let fields = self.entries.first().map_or(&[][..], |entry| &entry.origin.fields);
        let is_field = |name: &str| fields.iter().any(|(field, _)| field == name);
        let is_number = |name: &str| is_field(name) && name.starts_with(NUMBER_FIELD);
        for Found { candidate, .. } in found.iter_mut() {
            if is_number(&candidate.name) {
                candidate.evidence = Evidence::Against;
            }
        }
        for candidate in in_names.into_iter().filter(|names| !names.repeats(self.labels)) {
            let explains = |field: &&mut Candidate| {
                is_field(&field.name) && !is_number(&field.name) && field.is_twin_of(&candidate)
            };
            match found.iter_mut().map(|found| &mut found.candidate).find(explains) {
                Some(field) if field.evidence >= Evidence::Neutral => {
                    field.evidence = field.evidence.max(candidate.evidence);
                }
                Some(_) => {}
                None => found.push(Found { candidate, source: Source::Names }),
            }
        }
    }
}

fn value_in(Entry { origin, .. }: &Entry, name: &str) -> Option<String> {
    let mut notes = origin.fields.iter().chain(&origin.notes);
    let note = notes.find(|(noted, value)| is_called(noted, name) && !is_missing(value));
    note.map(|(_, value)| composed(value))
}
