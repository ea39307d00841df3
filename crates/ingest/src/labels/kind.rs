//! Tells a table of labels or of segments from a recording.

use super::bounds::Bounds;
use super::columns::Columns;
use crate::names::all_differ;
use crate::tables::Table;
use crate::tables::columns::{Role, role};
use crate::{SourceFile, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableKind {
    Labels,
    Segments,
}

/// By its header. `None` for a table that is neither, such as a recording.
pub fn kind_of_table(file: &SourceFile) -> Option<TableKind> {
    let table = Table::of_file(file).ok()?;
    if Bounds::find(&table).is_ok() {
        return Some(TableKind::Segments);
    }
    let columns = Columns::find(&table, |_| false).ok()?;
    let (id, label) = (columns.id?, columns.label?);
    let is_named =
        |column, wanted| columns.header.is_some_and(|row| role(table.cell(row, column)) == wanted);
    let is_words = |column| {
        table.column(column, &columns.rows).all(|cell| number::parse_either_mark(cell).is_none())
    };
    let is_listed_once = all_differ(table.column(id, &columns.rows));
    let has_fractions = columns.rows.iter().any(|&row| {
        table.cells(row).filter(|cell| cell.contains('.') && number::parse(cell).is_some()).count()
            > 2
    });
    (is_listed_once
        && !has_fractions
        && (is_named(label, Role::Label) && is_named(id, Role::Id)
            || is_words(id) && is_words(label)))
    .then_some(TableKind::Labels)
}
