//! A table with a pattern in each row. Unlike a recording's frames, the rows have no order.

use ndarray::Array2;
use nnksc_core::{Error, Result};

use super::columns::{Role, role};
use super::layout::Layout;
use super::{Sheet, Table};
use crate::names::{all_differ, composed, numbered};
use crate::sources::filled_lines;
use crate::{Format, SourceFile, number};

pub struct PatternTable {
    pub names: Vec<String>,
    /// Whether each column holds numbers. Ids, counters and columns of words do not.
    pub is_measured: Vec<bool>,
    /// The first line that has cells, but nothing in them. It is not among the rows.
    pub empty_line: Option<usize>,
    table: Table,
    rows: Vec<usize>,
    columns: Vec<usize>,
}

impl PatternTable {
    /// Of CSV or of Parquet.
    pub fn read(file: &SourceFile) -> Result<Self> {
        let mut own =
            Table::of_file(file).and_then(Self::of).map_err(|error| error.in_file(&file.path))?;
        let (table, top) = (&own.table, own.table.line(own.rows[0].saturating_sub(1)));
        own.empty_line = match Format::of_path(&file.path) {
            Some(Format::Parquet) => (0..table.columns[0].len())
                .find(|row| table.rows.binary_search(row).is_err())
                .map(|row| table.line(row)),
            _ => {
                let text = file.text();
                let is_bare = |line: &str| {
                    line.bytes().all(|byte| byte == table.separator || b" \"".contains(&byte))
                };
                filled_lines(&text)
                    .find(|(line, text)| *line >= top && is_bare(text))
                    .map(|own| own.0)
            }
        };
        Ok(own)
    }

    fn of(table: Table) -> Result<Self> {
        let Layout { header, frames: rows, .. } = Layout::find(&table)?;
        if rows.is_empty() {
            return Err(Error::new(
                "the table has no row of numbers",
                "write one pattern a line, below a header",
            ));
        }
        let columns =
            table.used_columns(&Vec::from_iter(header.into_iter().chain(rows.iter().copied())));
        let written = |column: usize| {
            header.map_or(numbered(column), |row| composed(table.cell(row, column)))
        };
        let is_measured = columns.iter().map(|&column| {
            let (name, filled) =
                (written(column), || table.column(column, rows).filter(|cell| !cell.is_empty()));
            let is_words = filled().next().is_some()
                && filled().all(|cell| number::parse_either_mark(cell).is_none());
            !(is_words
                || name.is_empty()
                || name == super::parquet::PANDAS_INDEX
                || matches!(role(&name), Role::Id | Role::Counter))
        });
        let (is_measured, names): (_, Vec<_>) =
            (is_measured.collect(), columns.iter().map(|&own| written(own)).collect());
        if !all_differ(names.iter()) {
            return Err(Error::new("two columns have the same name", "rename one of them")
                .at_line(header.map_or(1, |row| table.line(row))));
        }
        Ok(Self { names, is_measured, empty_line: None, rows: rows.to_vec(), table, columns })
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn line(&self, row: usize) -> usize {
        self.table.line(self.rows[row])
    }

    pub fn texts(&self, column: usize) -> impl Iterator<Item = &str> {
        self.table.column(self.columns[column], &self.rows)
    }

    /// Rows × `columns`, with NaN for an empty cell.
    pub fn values(&self, columns: &[usize]) -> Result<Array2<f64>> {
        let place = |error: Error, at: usize| {
            error.at(format_args!("column \"{}\"", self.names[columns[at]]))
        };
        let sheet = Sheet::of_table(&self.table, &self.rows);
        let values = sheet.values(
            &Vec::from_iter(columns.iter().map(|&own| self.columns[own])),
            |error, _, at| place(error, at),
        )?;
        match values.indexed_iter().find(|own| !own.1.is_nan() && !number::is_usable(*own.1)) {
            None => Ok(values.as_standard_layout().into_owned()),
            Some(((row, at), value)) => Err(sheet.locate(
                place(
                    Error::new(
                        format!("the value {value:e} is past the limit of 1e100"),
                        "correct it, or empty the cell",
                    ),
                    at,
                ),
                row,
            )),
        }
    }
}
