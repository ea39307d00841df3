//! A table of segments: on each row a recording, a start, an end and perhaps a label.

use nnksc_core::{Error, Progress, Result, Span, count_of};
use nnksc_tables::clock;
use nnksc_tables::grid::Table;
use nnksc_tables::names::{REST_OF_COLUMNS, UNREAD_COLUMN, id_in_cell};
use nnksc_tables::number;

use super::bounds::Bounds;
use super::ids::Ids;
use super::{LabelTable, is_missing};
use crate::table_file::read_span_cells;
use crate::{Entry, SourceFile};

pub struct SpanTable {
    /// The segments, by recording and then in the table's order.
    pub rows: Vec<Span>,
    /// The same rows, for what they say of their recordings.
    pub by_recording: LabelTable,
}

impl SpanTable {
    /// With `from_start`, times count from each recording's first frame, and not on its clock.
    /// Any names in `columns` take the place of a header.
    pub fn read(
        source: &SourceFile,
        entries: &[Entry],
        files: &[SourceFile],
        from_start: bool,
        columns: &[String],
        progress: &dyn Progress,
    ) -> Result<Self> {
        let read = || {
            let table = read_span_cells(source, progress)?;
            let table = if columns.is_empty() { table } else { with_names(&table, columns)? };
            let ids = Ids::of_recordings(entries, files);
            let mut bounds = Bounds::find(&table)?;
            let columns = bounds.columns(&table, &ids, entries)?;
            bounds.settle(&table, &columns.rows, entries)?;
            let joined = LabelTable::of_recordings(
                &source.path,
                (table, columns),
                &ids,
                entries,
                files,
                progress,
            )?;
            joined.check_rows_name_one_sample()?;
            let table = &joined.table;
            let mut rows = Vec::new();
            for (recording, table_rows) in joined.rows().enumerate() {
                for &row in table_rows {
                    let frames =
                        bounds.frames(table, row, &entries[recording].recording, from_start);
                    let frames = frames.map_err(|error| error.at_line(table.line(row)))?;
                    let label = joined.columns.label.map(|column| table.cell(row, column));
                    let label = label.filter(|label| !is_missing(label)).map(id_in_cell);
                    rows.push(Span { recording, frames, label });
                }
            }
            Ok(Self { rows, by_recording: joined })
        };
        read().map_err(|error: Error| error.in_file(&source.path))
    }
}

/// Puts `names` above the first row that has a number or a time, in place of any header.
fn with_names(table: &Table, names: &[String]) -> Result<Table> {
    let is_bound = |cell: &str| number::parse_finite(cell).or(clock::time_of_day(cell)).is_some();
    let has_bounds = |&row: &usize| table.cells(row).filter(|cell| is_bound(cell)).count() > 1;
    let first = table.rows.iter().position(has_bounds).ok_or_else(|| {
        Error::new("no row has a start and an end", "give each segment a row, with both as numbers")
    })?;
    // A row just above that has one bound is a faulty segment, and no header.
    let has_bound = |&&row: &&usize| table.cells(row).any(is_bound);
    let first = first - table.rows[..first].iter().rev().take_while(has_bound).count();
    let rows = &table.rows[first..];
    let width = table.width_of(rows);
    let mut names: Vec<_> = names.iter().map(String::as_str).collect();
    if names.pop_if(|last| *last == REST_OF_COLUMNS).is_some() && names.len() < width {
        names.resize(width, UNREAD_COLUMN);
    }
    if names.len() != width {
        let row = table.first_wider_row(rows, names.len()).unwrap_or(rows[0]);
        let columns = count_of(table.width_of(&[row]), "column");
        let problem = format!("this row has {columns}, but segment.columns names {}", names.len());
        let remedy = "name every column; a last \"...\" stands for the rest";
        return Err(Error::new(problem, remedy).at_line(table.line(row)));
    }
    // A note is never taken for the label.
    let names = names.into_iter().map(|name| if name == UNREAD_COLUMN { "note" } else { name });
    Ok(table.with_header(&names.collect::<Vec<_>>(), rows[0]))
}
