//! Tells a table of labels or of segments from a recording.

use nnksc_core::Silent;
use nnksc_tables::columns::{Role, role};
use nnksc_tables::names::all_differ;
use nnksc_tables::number;

use super::bounds::Bounds;
use super::columns::Columns;
use crate::SourceFile;
use crate::table_file::read_table;

/// A label table has few other numbers. A row with more fractions than this is a frame.
const MAX_FRACTIONS: usize = 2;

/// What a table says about recordings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableKind {
    Labels,
    Segments,
}

/// Tells a table's kind by its header. One that is of neither, such as a recording, gives `None`.
pub fn kind_of_table(file: &SourceFile) -> Option<TableKind> {
    let table = read_table(file, &[], &Silent).ok()?;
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
    let is_fraction = |cell: &&str| cell.contains('.') && number::parse(cell).is_some();
    let has_fractions = columns
        .rows
        .iter()
        .any(|&row| table.cells(row).filter(is_fraction).count() > MAX_FRACTIONS);
    let are_named = is_named(label, Role::Label) && is_named(id, Role::Id);
    let are_words = || is_words(id) && is_words(label);
    (is_listed_once && !has_fractions && (are_named || are_words())).then_some(TableKind::Labels)
}
