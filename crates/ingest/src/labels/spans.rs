//! A table of segments: on each row a recording, a start, an end and perhaps a label.

use nnksc_core::{Error, Progress, Result, Span};

use super::bounds::Bounds;
use super::ids::Ids;
use super::{LabelTable, is_missing};
use crate::names::id_in_cell;
use crate::table_file::read_table;
use crate::{Entry, SourceFile};

pub struct SpanTable {
    /// The segments, by recording and then in the table's order.
    pub rows: Vec<Span>,
    /// The same rows, for what they say of their recordings.
    pub by_recording: LabelTable,
}

impl SpanTable {
    /// With `from_start`, times count from each recording's first frame, and not on its clock.
    pub fn read(
        source: &SourceFile,
        entries: &[Entry],
        files: &[SourceFile],
        from_start: bool,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let read = || {
            let table = read_table(source)?;
            let ids = Ids::of_recordings(entries, files);
            let mut bounds = Bounds::find(&table)?;
            let columns = bounds.columns(&table, &ids, entries.len())?;
            bounds.settle(&table, &columns.rows, entries)?;
            let joined = LabelTable::of_recordings(
                &source.path,
                (table, columns),
                &ids,
                entries,
                files,
                progress,
            )?;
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
