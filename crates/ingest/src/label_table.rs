//! Joins a table of `id,label` to the recordings. Rows are matched by id, never by position.

use std::collections::HashMap;

use nnksc_core::{Error, Progress, Result, count_of, some_of};

use crate::columns::{self, Role};
use crate::labels::is_missing;
use crate::table::Table;
use crate::{Entry, SourceFile, composed};

/// For each recording its label, or why it has none.
pub(crate) fn join(
    source: &SourceFile,
    entries: &[Entry],
    files: &[SourceFile],
    progress: &dyn Progress,
) -> Result<Vec<Result<String>>> {
    let table = Table::parse(&source.text())?;
    let ids = Ids::new(entries, files);
    let Columns { id, label, rows } = Columns::find(&table, &ids)?;

    let mut row_of: Vec<Option<usize>> = vec![None; entries.len()];
    let mut strays = Vec::new();
    for &row in rows {
        let name = table.cell(row, id);
        match ids.find(name) {
            [] => strays.push(name),
            &[entry] => {
                let earlier = *row_of[entry].get_or_insert(row);
                let (before, now) = (table.cell(earlier, label), table.cell(row, label));
                if before != now {
                    let line = table.line(earlier);
                    let problem =
                        format!("\"{name}\" is \"{now}\" here, but \"{before}\" on line {line}");
                    return Err(Error::new(problem, "keep one row for each recording")
                        .at_line(table.line(row)));
                }
            }
            several => {
                let names = some_of(several.iter().map(|&entry| &entries[entry].recording.id));
                let problem = format!("\"{name}\" could be any of {names}");
                return Err(Error::new(problem, "write one of those ids").at_line(table.line(row)));
            }
        }
    }
    let stray_note = (!strays.is_empty()).then(|| {
        format!("no recording is found for {}: {}", count_of(strays.len(), "id"), some_of(&strays))
    });
    if let Some(note) = &stray_note {
        progress.warn(&format!("{}: {note}", source.path.display()));
    }

    let mut first_fault = None;
    let labels = entries.iter().zip(row_of).map(|(entry, row)| {
        if let Some(label) =
            row.map(|row| table.cell(row, label)).filter(|label| !is_missing(label))
        {
            return Ok(composed(label));
        }
        // Only the first is ever shown, and finding a line takes a pass over the table.
        let fault = first_fault.get_or_insert_with(|| {
            let (id, file) = (&entry.recording.id, files[entry.origin.file].path.display());
            let problem = format!("recording \"{id}\" ({file}) has no label");
            match row {
                Some(row) => Error::new(problem, "fill in its label").at_line(table.line(row)),
                None => {
                    Error::new(problem, format!("add a row {id},LABEL, or remove the recording"))
                }
            }
            .in_file(&source.path)
        });
        Err(fault.clone())
    });
    Ok(labels.collect())
}

/// The names that a recording goes by: its id and, for a file that is one recording, every tail
/// of its path, with or without the ending.
struct Ids(HashMap<String, Vec<usize>>);

impl Ids {
    fn new(entries: &[Entry], files: &[SourceFile]) -> Self {
        let mut names = HashMap::<String, Vec<usize>>::new();
        for (position, entry) in entries.iter().enumerate().filter(|(_, e)| e.origin.line.is_none())
        {
            let parts = files[entry.origin.file].path_parts();
            for tail in (0..parts.len()).map(|start| parts[start..].join("/")) {
                let bare = tail.rsplit_once('.').map(|(bare, _)| bare.to_owned());
                // A spreadsheet saves the id 007 as 7.
                let number = bare.as_ref().and_then(|bare| bare.parse::<u64>().ok());
                let number =
                    number.map(|number| number.to_string()).filter(|n| Some(n) != bare.as_ref());
                for name in [bare, number, Some(tail)].into_iter().flatten() {
                    names.entry(name).or_default().push(position);
                }
            }
        }
        // An id is never ambiguous, even where it is also the tail of a longer path.
        names.extend((0..).zip(entries).map(|(at, entry)| (entry.recording.id.clone(), vec![at])));
        Self(names)
    }

    fn find(&self, name: &str) -> &[usize] {
        let name = &composed(name);
        let as_path = || self.0.get(name.replace('\\', "/").trim_start_matches(['.', '/']));
        self.0.get(name).or_else(as_path).map_or(&[], Vec::as_slice)
    }
}

struct Columns<'a> {
    id: usize,
    label: usize,
    /// The rows below the header.
    rows: &'a [usize],
}

impl<'a> Columns<'a> {
    /// By the header's names. A table of two columns needs none: it is `id,label`.
    fn find(table: &'a Table, ids: &Ids) -> Result<Self> {
        let rows = table.rows.as_slice();
        let matches = |column: usize| {
            table.column(column, rows).filter(|id| !ids.find(id).is_empty()).count()
        };
        let is_used = |&column: &usize| table.column(column, rows).any(|cell| !cell.is_empty());
        let used: Vec<usize> = (0..table.width()).filter(is_used).collect();
        let names_recording = |row| used.iter().any(|&c| !ids.find(table.cell(row, c)).is_empty());
        let first_match = rows.iter().position(|&row| names_recording(row)).unwrap_or(rows.len());

        for (position, &row) in rows[..first_match].iter().enumerate().rev() {
            let name = |column| table.cell(row, column).trim_start_matches("# ");
            let named =
                |role| used.iter().copied().filter(move |&c| columns::role(name(c)) == role);
            let id = named(Role::Id).rev().max_by_key(|&column| matches(column));
            let plain =
                named(Role::Label).find(|&column| name(column).eq_ignore_ascii_case("label"));
            let labels: Vec<_> = plain.map_or_else(|| named(Role::Label).collect(), |c| vec![c]);
            let (id, label) = match (id, labels.as_slice(), used.as_slice()) {
                (Some(id), &[label], _) => (id, label),
                (Some(id), [], &[a, b]) => (id, a + b - id),
                (None, &[label], &[a, b]) => (a + b - label, label),
                _ => continue,
            };
            // An unquoted comma in a label would otherwise cut it short.
            let rows = &rows[position + 1..];
            let width = used.iter().rfind(|&&column| !name(column).is_empty()).map_or(0, |c| c + 1);
            let is_long =
                |&&row: &&usize| table.cells(row).skip(width).any(|cell| !cell.is_empty());
            if let Some(&row) = rows.iter().find(is_long) {
                let remedy =
                    "name every column, and put quotes around a label that holds a separator";
                return Err(Error::new("this row has more cells than the header", remedy)
                    .at_line(table.line(row)));
            }
            return Ok(Self { id, label, rows });
        }
        match used[..] {
            [id, label] => Ok(Self { id, label, rows: &rows[first_match..] }),
            _ => Err(Error::new(
                "it is not clear which columns hold the ids and the labels",
                "start the table with the line id,label, and give each recording a row",
            )),
        }
    }
}
