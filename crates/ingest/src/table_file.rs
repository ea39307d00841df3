//! Opens a table whose rows are not frames, such as one of labels.

use nnksc_core::Result;

use crate::format::Format;
use crate::sources::SourceFile;
use crate::tables::Table;

/// Reads a Parquet file, or else delimited text, as cells of text.
pub(crate) fn read_table(file: &SourceFile) -> Result<Table> {
    match Format::of_path(&file.path) {
        Some(Format::Parquet) => Table::of_parquet(&file.bytes),
        _ => Table::parse(&file.text()),
    }
}
