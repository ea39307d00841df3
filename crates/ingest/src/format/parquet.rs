//! A Parquet table, whose columns mean what they would in CSV.

use nnksc_core::{Error, Result};
use nnksc_tables::columns::Role;
use nnksc_tables::grid::Sheet;
use nnksc_tables::grid::parquet::{PANDAS_INDEX, damaged, open, pandas_index};
use nnksc_tables::heading::{self, Field, Heading};
use polars::prelude::{Column, DataFrame, DataType, PolarsError, PolarsResult, TimeUnit};

use super::Options;
use crate::entry::Entry;
use crate::frames;

pub(crate) fn parse(bytes: &[u8], name: &str, options: &Options) -> Result<Vec<Entry>> {
    let frame = open(bytes)?;
    let index = pandas_index(bytes);
    let mut fields = Vec::from_iter(frame.columns().iter().map(|column| field_of(column, &index)));
    heading::mark_ids(&mut fields, options.id_columns());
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
    let sheet = Sheet::of_frame(&frame, b',', None);
    frames::entries(&sheet, Heading { fields, ..Heading::default() }, name, options.id_columns())
}

/// The outer levels of pandas' `index` tell recordings apart, as do names in its only level.
fn field_of(column: &Column, index: &[String]) -> Option<Field> {
    let name = column.name().as_str();
    let is_outer = index.iter().rev().skip(1).any(|level| level == name);
    let is_inner = index.len() > 1 && index.last().is_some_and(|level| level == name);
    let is_unnamed = name.starts_with(PANDAS_INDEX.trim_end_matches("0__"));
    if is_unnamed && (is_outer || (!is_inner && column.dtype().is_string())) {
        return Field::with_role(name, Role::Id);
    } else if is_unnamed {
        return Field::with_role("(row numbers)", Role::Counter);
    } else if name.is_empty() {
        return Field::with_role("(no name)", Role::Channel);
    }
    let field = Field::named(name, "")?;
    let role = match field.role {
        Role::Channel if is_outer => Role::Id,
        Role::Channel if is_inner => Role::CounterIfCounting,
        role => role,
    };
    Some(Field { role, ..field })
}

/// Casts a column to floats or to text. A type of time also settles the field's role.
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
        dtype if dtype.is_primitive_numeric() && !field.is_text() => field.role,
        dtype if dtype.is_nested() => return Err(PolarsError::InvalidOperation("nested".into())),
        _ => return column.cast(&DataType::String),
    };
    column.to_physical_repr().cast(&DataType::Float64)
}
