//! A delimited text file as a grid of trimmed cells. What the rows mean is for its callers to say.

use nnksc_core::Result;
use polars::prelude::StringChunked;

use super::delimited::Delimited;
use super::parquet;

pub struct Table {
    pub separator: u8,
    /// The line of the file on which row 0 is.
    pub(super) first_line: usize,
    pub(super) columns: Vec<StringChunked>,
    /// The rows that have something in them.
    pub rows: Vec<usize>,
}

impl Table {
    pub fn parse(text: &str) -> Result<Self> {
        Delimited::new(text, 1)?.table()
    }

    /// Reads text whose cells are separated by spaces.
    pub fn parse_words(text: &str) -> Result<Self> {
        Delimited::of_words(text).table()
    }

    /// Puts a row of `names`, one for each column, in place of the rows above `first_row`.
    pub fn with_header(&self, names: &[&str], first_row: usize) -> Self {
        let columns = self.columns.iter().zip(names).map(|(cells, &name)| {
            std::iter::once(Some(name)).chain(cells.iter().skip(first_row)).collect()
        });
        Self::new(columns.collect(), self.separator, self.line(first_row) - 1)
    }

    /// Reads a Parquet table as text, with the columns' names as its first row.
    pub fn of_parquet(bytes: &[u8]) -> Result<Self> {
        Ok(Self::new(parquet::text_columns(bytes)?, b',', 1))
    }

    pub(super) fn new(columns: Vec<StringChunked>, separator: u8, first_line: usize) -> Self {
        let mut table = Self { separator, first_line, columns, rows: Vec::new() };
        let is_filled = |&row: &usize| table.cells(row).any(|cell| !cell.is_empty());
        table.rows = (0..table.height()).filter(is_filled).collect();
        table
    }

    /// Makes a table of one column, with its name as the first row.
    pub fn of_column(name: &str, cells: &[String]) -> Self {
        let cells = std::iter::once(name).chain(cells.iter().map(String::as_str));
        Self::new(vec![cells.map(Some).collect()], b',', 0)
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The number of rows, the empty ones included.
    pub fn height(&self) -> usize {
        self.columns.first().map_or(0, |column| column.len())
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        clean(self.columns[column].get(row))
    }

    pub fn cells(&self, row: usize) -> impl Iterator<Item = &str> {
        (0..self.width()).map(move |column| self.cell(row, column))
    }

    pub fn filled_cells(&self, row: usize) -> impl Iterator<Item = &str> {
        self.cells(row).filter(|cell| !cell.is_empty())
    }

    /// One column's cells in the given rows.
    pub fn column<'a>(&'a self, column: usize, rows: &'a [usize]) -> impl Iterator<Item = &'a str> {
        let cells = self.columns[column].downcast_as_array();
        rows.iter().map(move |&row| clean(cells.get(row)))
    }

    /// The columns that have something in the given rows.
    pub fn used_columns(&self, rows: &[usize]) -> Vec<usize> {
        let is_used = |&column: &usize| self.column(column, rows).any(|cell| !cell.is_empty());
        (0..self.width()).filter(is_used).collect()
    }

    /// How many columns the given rows have, up to the last that has something in it.
    pub fn width_of(&self, rows: &[usize]) -> usize {
        self.used_columns(rows).last().map_or(0, |last| last + 1)
    }

    /// The first of the given rows that has something beyond `width` columns.
    pub fn first_wider_row(&self, rows: &[usize], width: usize) -> Option<usize> {
        rows.iter().copied().find(|&row| self.cells(row).skip(width).any(|cell| !cell.is_empty()))
    }

    /// The line in the file on which a row starts. A quoted cell can span several.
    pub fn line(&self, row: usize) -> usize {
        let earlier = self.columns.iter().flat_map(|column| column.iter().take(row).flatten());
        let breaks: usize = earlier.map(|cell| cell.matches('\n').count()).sum();
        // A header that is not from the file stands above its first line.
        (self.first_line + row + breaks).max(1)
    }

    /// The filled rows below `row`.
    pub fn rows_below(&self, row: usize) -> &[usize] {
        &self.rows[self.rows.partition_point(|&filled| filled <= row)..]
    }
}

/// Lets each cell stand for the empty ones that follow it, as a merged cell does.
pub fn forward_filled<'a>(cells: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    cells.scan("", |last, cell| {
        if !cell.is_empty() {
            *last = cell;
        }
        Some(*last)
    })
}

/// A cell without the spaces and quotes around it.
pub(super) fn clean(cell: Option<&str>) -> &str {
    let cell = cell.unwrap_or_default();
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && *byte != b'"';
    if cell.as_bytes().first().is_none_or(is_plain) && cell.as_bytes().last().is_none_or(is_plain) {
        return cell;
    }
    // After a space, as in `1, "walk"`, quotes are not the CSV reader's to remove.
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{200b}' || c == '\u{feff}');
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
}
