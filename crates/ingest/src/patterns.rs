//! A table with a pattern in each row. Unlike a recording's frames, the rows have no order.

use ndarray::Array2;
use nnksc_core::{Error, Result, Silent};
use nnksc_tables::columns::{Role, role};
use nnksc_tables::grid::parquet::PANDAS_INDEX;
use nnksc_tables::grid::{Sheet, Table};
use nnksc_tables::layout::Layout;
use nnksc_tables::names::{all_differ, composed, numbered_channel_name};
use nnksc_tables::number;
use nnksc_tables::text::filled_lines;

use crate::table_file::read_table;
use crate::{Format, SourceFile};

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
    /// Reads a CSV or a Parquet file.
    pub fn read(file: &SourceFile) -> Result<Self> {
        let mut patterns = read_table(file, &[], &Silent)
            .and_then(Self::of)
            .map_err(|error| error.in_file(&file.path))?;
        patterns.empty_line = patterns.find_empty_line(file);
        Ok(patterns)
    }

    fn find_empty_line(&self, file: &SourceFile) -> Option<usize> {
        let table = &self.table;
        if Format::of_path(&file.path).is_some_and(|format| !format.is_text()) {
            let empty_row = (0..table.height()).find(|row| table.rows.binary_search(row).is_err());
            return empty_row.map(|row| table.line(row));
        }
        let top = table.line(self.rows[0].saturating_sub(1));
        let is_bare =
            |line: &str| line.bytes().all(|byte| byte == table.separator || b" \"".contains(&byte));
        filled_lines(&file.text())
            .find(|&(line, text)| line >= top && is_bare(text))
            .map(|(line, _)| line)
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
        let name_of = |column: usize| {
            header.map_or(numbered_channel_name(column), |row| composed(table.cell(row, column)))
        };
        let is_measured = columns.iter().map(|&column| {
            let name = name_of(column);
            let filled = || table.column(column, rows).filter(|cell| !cell.is_empty());
            let is_words = filled().next().is_some()
                && filled().all(|cell| number::parse_either_mark(cell).is_none());
            !(is_words
                || name.is_empty()
                || name == PANDAS_INDEX
                || matches!(role(&name), Role::Id | Role::Counter))
        });
        let is_measured = is_measured.collect();
        let names: Vec<_> = columns.iter().map(|&column| name_of(column)).collect();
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
        let place = |error: Error, position: usize| {
            error.at(format_args!("column \"{}\"", self.names[columns[position]]))
        };
        let sheet = Sheet::of_table(&self.table, &self.rows);
        let in_table: Vec<_> = columns.iter().map(|&column| self.columns[column]).collect();
        let values = sheet.values(&in_table, |error, _, position| place(error, position))?;
        let too_large =
            values.indexed_iter().find(|&(_, &value)| !value.is_nan() && !number::is_usable(value));
        let Some(((row, position), value)) = too_large else {
            return Ok(values.as_standard_layout().into_owned());
        };
        let error = Error::new(
            format!("the value {value:e} is past the limit of 1e100"),
            "correct it, or empty the cell",
        );
        Err(sheet.locate(place(error, position), row))
    }
}
