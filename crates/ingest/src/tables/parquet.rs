//! A Parquet table, whose columns mean what they would in CSV.

use std::io::Cursor;
use std::panic::catch_unwind;

use nnksc_core::{Error, Result};
use polars::prelude::{
    Column, DataFrame, DataType, ParquetReader, PolarsError, PolarsResult, SerReader,
    StringChunked, TimeUnit,
};

use super::columns::Role;
use super::heading::{Field, Heading};
use super::{Sheet, csv, frames};
use crate::budget::Budget;
use crate::{Entry, Options};

/// What pandas calls an index that has no name.
pub(crate) const PANDAS_INDEX: &str = "__index_level_0__";
/// A whole file begins and ends with this.
const MARK: &[u8] = b"PAR1";

pub(crate) fn parse(bytes: &[u8], name: &str, options: &Options) -> Result<Vec<Entry>> {
    let frame = open(bytes)?;
    let fields = frame.columns().iter().map(|column| match column.name().as_str() {
        PANDAS_INDEX => Field::with_role("(row numbers)", Role::Counter),
        "" => Field::with_role("(no name)", Role::Channel),
        name => Field::named(name, ""),
    });
    let mut fields: Vec<_> = fields.collect();
    csv::mark_ids(&mut fields, options);
    let columns = frame.columns().iter().zip(fields.iter_mut().flatten()).map(|(column, field)| {
        numbers_or_text(column, field).map_err(|_| {
            Error::new(
                format!("the column \"{}\" is of type {}", column.name(), column.dtype()),
                "save one frame a row, with a number or a text in each cell",
            )
        })
    });
    let frame = DataFrame::new(frame.height(), columns.collect::<Result<_>>()?)
        .map_err(|cause| damaged(bytes, cause))?;
    frames::entries(
        &Sheet::of_frame(&frame, b',', None),
        Heading { fields, ..Heading::default() },
        name,
        options,
    )
}

fn numbers_or_text(column: &Column, field: &mut Field) -> PolarsResult<Column> {
    let tick = |unit: &TimeUnit| match unit {
        TimeUnit::Nanoseconds => 1e-9,
        TimeUnit::Microseconds => 1e-6,
        TimeUnit::Milliseconds => 1e-3,
    };
    field.role = match column.dtype() {
        DataType::Datetime(unit, _) | DataType::Duration(unit) => Role::Clock(Some(tick(unit))),
        DataType::Time => Role::Clock(Some(1e-9)),
        DataType::Date => Role::Counter,
        own if own.is_primitive_numeric() && !field.is_text() => field.role,
        own if own.is_nested() => return Err(PolarsError::InvalidOperation("nested".into())),
        _ => return column.cast(&DataType::String),
    };
    column.to_physical_repr().cast(&DataType::Float64)
}

/// Each column as text, below its name.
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

pub(crate) fn open(bytes: &[u8]) -> Result<DataFrame> {
    super::check_table_threads()?;
    let read = || {
        let mut reader = ParquetReader::new(Cursor::new(bytes));
        let mut budget = Budget::for_file(bytes);
        let metadata = reader.get_metadata().map_err(|cause| damaged(bytes, cause))?;
        let rows =
            metadata.row_groups.iter().fold(0_usize, |all, own| all.saturating_add(own.num_rows()));
        budget.spend(rows.max(metadata.num_rows), 8 * metadata.schema().columns().len().max(1))?;
        metadata
            .row_groups
            .iter()
            .try_for_each(|group| budget.spend(group.total_byte_size(), 1))?;
        reader.finish().map_err(|cause| damaged(bytes, cause))
    };
    // polars panics on some damaged files.
    catch_unwind(read).unwrap_or_else(|_| {
        Err(Error::new("this Parquet file is damaged", "save or copy it again"))
    })
}

pub(crate) fn damaged(bytes: &[u8], cause: PolarsError) -> Error {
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
