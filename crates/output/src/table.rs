//! Encodes a table as CSV or as Parquet.

use std::borrow::Cow;
use std::io::{self, Write};

use nnksc_core::{Error, Result};
use polars::prelude::{Column, CsvWriter, DataFrame, ParquetWriter, PolarsResult, SerWriter};

use crate::format::Format;

/// Gives the columns as a `.csv` file would hold them.
pub fn csv_text(columns: Vec<Column>) -> Result<String> {
    nnksc_ingest::check_table_threads()?;
    let mut bytes = Vec::new();
    write_csv(&mut bytes, columns)
        .map_err(|cause| Error::unwritable("standard output".as_ref(), cause))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(crate) fn write(file: impl Write, format: Format, columns: Vec<Column>) -> io::Result<()> {
    let written = match format {
        Format::Parquet => write_parquet(file, columns),
        _ => write_csv(file, columns),
    };
    written.map_err(io::Error::other)
}

fn write_parquet(file: impl Write, columns: Vec<Column>) -> PolarsResult<()> {
    ParquetWriter::new(file).finish(&mut DataFrame::new_infer_height(columns)?)?;
    Ok(())
}

fn write_csv(file: impl Write, columns: Vec<Column>) -> PolarsResult<()> {
    let columns = columns.into_iter().map(escape_formulas).collect();
    CsvWriter::new(file).finish(&mut DataFrame::new_infer_height(columns)?)
}

/// Escapes the name of a column, and its cells if they hold text.
fn escape_formulas(column: Column) -> Column {
    let name = escape_formula(column.name()).as_ref().into();
    let Ok(cells) = column.str() else { return column.with_name(name) };
    let cells = cells.iter().map(|cell| cell.map(|text| escape_formula(text).into_owned()));
    Column::new(name, cells.collect::<Vec<_>>())
}

/// A spreadsheet would run text such as `=1+1` as a formula; after an apostrophe it is text.
/// Labels such as -1 are numbers, and stay as they are.
fn escape_formula(text: &str) -> Cow<'_, str> {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number {
        return format!("'{text}").into();
    }
    text.into()
}
