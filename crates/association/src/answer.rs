//! A user's table, given back with what a model has added to it.

use nnksc_core::Result;
use nnksc_output::{Output, csv_text};
use polars::prelude::Column;
use serde::Serialize;
use serde_json::Value;

/// The table that was given, with its cells completed or its scores added. It is empty where the
/// table has gone to a file.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Answer {
    pub rows: Vec<serde_json::Map<String, Value>>,
    /// The same rows as CSV text.
    #[serde(skip)]
    pub csv: String,
}

impl Answer {
    /// Writes the columns to `output` if there is one, and otherwise holds them.
    pub(crate) fn deliver(columns: Vec<Column>, output: Option<Output>) -> Result<Self> {
        if let Some(output) = output {
            output.table(columns)?;
            return Ok(Self::default());
        }
        let record = |row: usize| {
            columns.iter().map(|column| (column.name().to_string(), cell(column, row))).collect()
        };
        let rows = (0..columns.first().map_or(0, Column::len)).map(record).collect();
        Ok(Self { rows, csv: csv_text(columns)? })
    }
}

fn cell(column: &Column, row: usize) -> Value {
    match column.f64() {
        Ok(numbers) => numbers.get(row).into(),
        Err(_) => column.str().ok().and_then(|texts| texts.get(row)).into(),
    }
}
