//! A column of numbers for each recording, and at most one column of ids.

use ndarray::{Array2, ShapeBuilder};
use nnksc_core::{Error, Result, some_of};
use nnksc_tables::columns::{self, Role};
use nnksc_tables::grid::parquet::{PANDAS_INDEX, damaged, open};
use nnksc_tables::names::composed;
use polars::prelude::{Column, DataType, PolarsResult};

use super::Grid;

const LAYOUT_REMEDY: &str =
    "save a column of floats for each recording, and at most one column of ids";

pub(super) fn parse(bytes: &[u8]) -> Result<Grid> {
    let frame = open(bytes)?;
    let broken = |cause| damaged(bytes, cause);
    let has_extra = frame.width() > frame.height();
    let holds_ids = |column: &&Column| {
        let is_named = column.name() == PANDAS_INDEX || columns::role(column.name()) == Role::Id;
        !column.dtype().is_primitive_numeric() || (has_extra && is_named)
    };
    let (ids, numbers): (Vec<_>, Vec<_>) = frame.columns().iter().partition(holds_ids);
    if ids.len() > 1 {
        return Err(Error::new(
            format!(
                "the columns {} are not distances",
                some_of(ids.iter().map(|column| column.name()))
            ),
            LAYOUT_REMEDY,
        ));
    }
    Ok(Grid {
        labels: None,
        row_ids: ids.first().map(|column| texts(column)).transpose().map_err(broken)?,
        column_ids: Some(numbers.iter().map(|column| composed(column.name())).collect()),
        values: values(&numbers, frame.height()).map_err(broken)?,
    })
}

fn texts(column: &Column) -> PolarsResult<Vec<String>> {
    let texts = column.cast(&DataType::String)?;
    Ok(texts.str()?.iter().map(|text| composed(text.unwrap_or_default())).collect())
}

/// Puts the columns side by side as floats. A null becomes NaN.
fn values(columns: &[&Column], height: usize) -> PolarsResult<Array2<f64>> {
    let mut values = Array2::zeros((height, columns.len()).f());
    for (mut target, column) in values.columns_mut().into_iter().zip(columns) {
        let numbers = column.cast(&DataType::Float64)?;
        let pairs = target.iter_mut().zip(numbers.f64()?.iter());
        pairs.for_each(|(target, number)| *target = number.unwrap_or(f64::NAN));
    }
    Ok(values)
}
