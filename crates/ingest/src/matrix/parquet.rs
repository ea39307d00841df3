//! A column of numbers for each recording, and at most one column of ids.

use std::io::Cursor;
use std::panic::catch_unwind;

use ndarray::{Array2, ShapeBuilder};
use nnksc_core::{Error, Result, some_of};
use polars::prelude::{Column, DataType, ParquetReader, PolarsError, PolarsResult, SerReader};

use super::Grid;
use crate::columns::{self, Role};
use crate::composed;

/// What pandas calls an index that has no name.
const PANDAS_INDEX: &str = "__index_level_0__";
/// A whole file begins and ends with this.
const MARK: &[u8] = b"PAR1";
const LAYOUT: &str = "save a column of floats for each recording, and at most one column of ids";

pub(super) fn parse(bytes: &[u8]) -> Result<Grid> {
    // polars panics on some damaged files.
    catch_unwind(|| read(bytes)).unwrap_or_else(|_| {
        Err(Error::new("this Parquet file is damaged", "save or copy it again"))
    })
}

fn read(bytes: &[u8]) -> Result<Grid> {
    let broken = |cause: PolarsError| {
        let cause = cause.to_string();
        let cause = cause.lines().next().unwrap_or_default();
        match bytes.starts_with(MARK) && !bytes.ends_with(MARK) {
            true => Error::new("this Parquet file is damaged: its end is missing", "copy it again"),
            false => {
                Error::new(format!("this is not a Parquet table of distances: {cause}"), LAYOUT)
            }
        }
    };
    let frame = ParquetReader::new(Cursor::new(bytes)).finish().map_err(broken)?;
    let has_extra = frame.width() > frame.height();
    let holds_ids = |column: &&Column| {
        let is_named = column.name() == PANDAS_INDEX || columns::role(column.name()) == Role::Id;
        !column.dtype().is_primitive_numeric() || (has_extra && is_named)
    };
    let (ids, numbers): (Vec<_>, Vec<_>) = frame.columns().iter().partition(holds_ids);
    if ids.len() > 1 {
        return Err(Error::new(
            format!("the columns {} are not distances", some_of(ids.iter().map(|c| c.name()))),
            LAYOUT,
        ));
    }
    Ok(Grid {
        row_ids: ids.first().map(|column| texts(column)).transpose().map_err(broken)?,
        column_ids: Some(numbers.iter().map(|column| composed(column.name())).collect()),
        values: values(&numbers, frame.height()).map_err(broken)?,
    })
}

fn texts(column: &Column) -> PolarsResult<Vec<String>> {
    let texts = column.cast(&DataType::String)?;
    Ok(texts.str()?.iter().map(|text| composed(text.unwrap_or_default())).collect())
}

/// A null becomes NaN.
fn values(columns: &[&Column], height: usize) -> PolarsResult<Array2<f64>> {
    let mut values = Array2::zeros((height, columns.len()).f());
    for (mut target, column) in values.columns_mut().into_iter().zip(columns) {
        let numbers = column.cast(&DataType::Float64)?;
        let pairs = target.iter_mut().zip(numbers.f64()?.iter());
        pairs.for_each(|(target, number)| *target = number.unwrap_or(f64::NAN));
    }
    Ok(values)
}
