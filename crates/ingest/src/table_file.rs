//! Opens a table whose rows are not frames, such as one of labels.

use nnksc_core::{Progress, Result, some_of};
use nnksc_tables::grid::Table;
use nnksc_tables::workbook::Workbook;

use crate::format::Format;
use crate::sources::SourceFile;

/// Reads a Parquet file, a workbook or else delimited text, as cells of text. Of a workbook it
/// reads the sheet that has one of `sheet_names`, or else the first, with a warning of the others.
pub(crate) fn read_table(
    file: &SourceFile,
    sheet_names: &[&str],
    progress: &dyn Progress,
) -> Result<Table> {
    match Format::of_path(&file.path) {
        Some(Format::Parquet) => Table::of_parquet(&file.bytes),
        Some(Format::Xlsx) => Table::parse(&sheet_text(file, sheet_names, progress)?),
        _ => Table::parse(&file.text()),
    }
}

/// A table of segments never has just one column, so spaces may separate even its words.
pub(crate) fn read_span_cells(file: &SourceFile, progress: &dyn Progress) -> Result<Table> {
    let table = read_table(file, &["segments", "spans"], progress)?;
    let is_text = Format::of_path(&file.path).is_none_or(Format::is_text);
    if is_text && table.width() == 1 { Table::parse_words(&file.text()) } else { Ok(table) }
}

fn sheet_text(file: &SourceFile, wanted: &[&str], progress: &dyn Progress) -> Result<String> {
    let mut workbook = Workbook::open(&file.bytes)?;
    let sheets = workbook.filled_sheets()?;
    let is_wanted = |sheet: &&String| wanted.iter().any(|name| sheet.eq_ignore_ascii_case(name));
    if let Some(sheet) = sheets.iter().find(is_wanted) {
        return workbook.text_of(sheet);
    }
    if let [first, others @ ..] = sheets.as_slice()
        && !others.is_empty()
    {
        let renaming = wanted.first().map(|name| format!(", or call it \"{name}\""));
        progress.warn(&format!(
            "{}: the sheet \"{first}\" is read, and not {}; to read another, put it first{}",
            file.path.display(),
            some_of(others),
            renaming.unwrap_or_default(),
        ));
    }
    workbook.text_of(&sheets[0])
}
