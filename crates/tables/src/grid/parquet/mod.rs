//! Opens a Parquet file with polars, whatever its table holds.

mod floats;
mod pages;

use std::io::Cursor;
use std::ops::Range;
use std::panic::catch_unwind;

use nnksc_core::{Error, Result};

use crate::budget::Budget;
use polars::prelude::{
    Column, DataFrame, DataType, ParquetReader, PolarsError, PolarsResult, SerReader, StringChunked,
};

/// What pandas calls an index that has no name.
pub const PANDAS_INDEX: &str = "__index_level_0__";
/// A whole file begins and ends with this.
const MARK: &[u8] = b"PAR1";

/// Reads each column as text, with its name as its first cell.
pub(super) fn text_columns(bytes: &[u8]) -> Result<Vec<StringChunked>> {
    let text = |column: &Column| -> PolarsResult<_> {
        let cells = column.cast(&DataType::String)?;
        let name = Some(column.name().as_str()).filter(|&name| name != PANDAS_INDEX);
        Ok(std::iter::once(name).chain(cells.str()?.iter()).collect())
    };
    open(bytes)?
        .columns()
        .iter()
        .map(text)
        .collect::<PolarsResult<_>>()
        .map_err(|cause| damaged(bytes, cause))
}

/// The columns that pandas wrote for its index, from the outer level inwards.
pub fn pandas_index(bytes: &[u8]) -> Vec<String> {
    let listed = || {
        let mut reader = ParquetReader::new(Cursor::new(bytes));
        let mut pairs = reader.get_metadata().ok()?.key_value_metadata.iter().flatten();
        let text = pairs.find(|pair| pair.key == "pandas")?.value.as_ref()?;
        let description: serde_json::Value = serde_json::from_str(text).ok()?;
        // A plain range is described in place, and has no column.
        let names =
            description["index_columns"].as_array()?.iter().filter_map(|level| level.as_str());
        Some(names.map(str::to_owned).collect())
    };
    listed().unwrap_or_default()
}

pub fn open(bytes: &[u8]) -> Result<DataFrame> {
    super::check_table_threads()?;
    let read = || {
        let mut reader = ParquetReader::new(Cursor::new(bytes));
        let mut budget = Budget::for_file(bytes);
        let metadata = reader.get_metadata().map_err(|cause| damaged(bytes, cause))?;
        let rows = metadata
            .row_groups
            .iter()
            .fold(0_usize, |rows, group| rows.saturating_add(group.num_rows()));
        let row_bytes = size_of::<f64>() * metadata.schema().columns().len().max(1);
        budget.spend(rows.max(metadata.num_rows), row_bytes)?;
        metadata
            .row_groups
            .iter()
            .try_for_each(|group| budget.spend(group.total_byte_size(), 1))?;
        let columns = metadata.row_groups.iter().flat_map(|group| group.byte_ranges_iter());
        if columns.filter_map(|range| part(bytes, range)).any(pages::has_damaged_page) {
            let problem = "this Parquet file is damaged: a page fails its checksum";
            return Err(Error::new(problem, "save or copy it again"));
        }
        decode(bytes, reader).map_err(|cause| damaged(bytes, cause))
    };
    // polars panics on some damaged files.
    catch_unwind(read).unwrap_or_else(|_| {
        Err(Error::new("this Parquet file is damaged", "save or copy it again"))
    })
}

fn decode(bytes: &[u8], mut reader: ParquetReader<Cursor<&[u8]>>) -> PolarsResult<DataFrame> {
    let schema = reader.schema()?;
    let metadata = reader.get_metadata()?.clone();
    let converted =
        Vec::from_iter(schema.iter_values().map(|field| floats::to_convert(field, &metadata)));
    let plain = Vec::from_iter((0..converted.len()).filter(|&column| converted[column].is_none()));
    if plain.len() == converted.len() {
        return reader.finish();
    }
    let mut columns = reader.with_projection(Some(plain)).finish()?.into_columns();
    for (position, field) in converted.iter().enumerate() {
        if let Some(field) = field {
            columns.insert(position, floats::read(bytes, &metadata, field)?);
        }
    }
    DataFrame::new(metadata.num_rows, columns)
}

fn part(bytes: &[u8], range: Range<u64>) -> Option<&[u8]> {
    bytes.get(usize::try_from(range.start).ok()?..usize::try_from(range.end).ok()?)
}

pub fn damaged(bytes: &[u8], cause: PolarsError) -> Error {
    let cause = cause.to_string();
    let problem = match bytes.starts_with(MARK) && !bytes.ends_with(MARK) {
        true => "this Parquet file is damaged: its end is missing".to_owned(),
        false => format!(
            "this is not a whole Parquet table: {}",
            cause.lines().next().unwrap_or_default()
        ),
    };
    Error::new(problem, "save or copy it again")
}
