//! A delimited text file as a grid of trimmed cells. What the rows mean is for its callers to say.

use std::io::Cursor;
use std::sync::Arc;

use nnksc_core::{Error, Result};
use polars::prelude::{
    CsvParseOptions, CsvReadOptions, DataType, Field, PolarsResult, Schema, SerReader,
    StringChunked,
};

use crate::line_end_of;

/// In order of preference: a comma may also be a decimal mark, so it comes last.
const SEPARATORS: [u8; 4] = *b"\t;|,";
const SAMPLED_LINES: usize = 20;
const MAX_COLUMNS: usize = 20_000;

pub(crate) struct Table {
    pub separator: u8,
    columns: Vec<StringChunked>,
    /// The rows that have something in them.
    pub rows: Vec<usize>,
}

impl Table {
    pub fn parse(text: &str) -> Result<Self> {
        if text.contains('\0') {
            return Err(Error::new("this is not a text table", "save it as \"CSV UTF-8\""));
        }
        let line_end = line_end_of(text);
        let separator = find_separator(text, line_end);
        let widths =
            text.split(line_end).map(|line| line.bytes().filter(|&b| b == separator).count() + 1);
        let (height, width) =
            widths.fold((0, 1), |(height, width), own| (height + 1, own.max(width)));
        // The grid is a rectangle, so one stray long line must not be allowed to blow it up.
        if width > MAX_COLUMNS || width * height > 8 * text.len() + 1_000_000 {
            return Err(Error::new(
                format!(
                    "one line has {width} columns, far more than the others or the limit of {MAX_COLUMNS}"
                ),
                "write one frame a line and one channel a column",
            ));
        }
        let columns = read_columns(text, separator, line_end as u8, width)
            .map_err(|cause| unbalanced(text, line_end, &cause.to_string()))?;
        let mut table = Self { separator, columns, rows: Vec::new() };
        let is_filled = |&row: &usize| table.cells(row).any(|cell| !cell.is_empty());
        table.rows = (0..table.columns[0].len()).filter(is_filled).collect();
        Ok(table)
    }

    pub fn width(&self) -> usize {
        self.columns.len()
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

    /// The line in the file on which a row starts. A quoted cell can span several.
    pub fn line(&self, row: usize) -> usize {
        let earlier = self.columns.iter().flat_map(|column| column.iter().take(row).flatten());
        row + 1 + earlier.map(|cell| cell.matches('\n').count()).sum::<usize>()
    }
}

fn clean(cell: Option<&str>) -> &str {
    let cell = cell.unwrap_or_default();
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && *byte != b'"';
    if cell.as_bytes().first().is_none_or(is_plain) && cell.as_bytes().last().is_none_or(is_plain) {
        return cell;
    }
    // After a space, as in `1, "walk"`, quotes are not the CSV reader's to remove.
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{200b}' || c == '\u{feff}');
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
}

/// The first separator that most of the last lines have outside quotes. Titles come first, so the
/// end of a file is the better witness.
fn find_separator(text: &str, line_end: char) -> u8 {
    let lines = text.rsplit(line_end).filter(|line| !line.trim().is_empty()).take(SAMPLED_LINES);
    let lines: Vec<_> = lines.map(str::trim_start).collect();
    let count = |separator: u8| {
        let has_it =
            |line: &str| line.split('"').step_by(2).any(|part| part.contains(separator as char));
        lines.iter().filter(|line| has_it(line)).count()
    };
    let counts = SEPARATORS.map(count);
    let most = counts.into_iter().max().unwrap_or(0).max(1);
    counts.iter().position(|count| 10 * count >= 8 * most).map_or(b',', |first| SEPARATORS[first])
}

fn read_columns(
    text: &str,
    separator: u8,
    line_end: u8,
    width: usize,
) -> PolarsResult<Vec<StringChunked>> {
    // polars takes its width from the first line, which may be a title, so it gets one of ours.
    let names: Vec<String> = (0..width).map(|column| format!("c{column}")).collect();
    let mut bytes = names.join(&(separator as char).to_string()).into_bytes();
    bytes.push(line_end);
    bytes.extend_from_slice(text.as_bytes());
    let fields = names.iter().map(|name| Field::new(name.into(), DataType::String));
    let frame = CsvReadOptions::default()
        .with_schema(Some(Arc::new(Schema::from_iter(fields))))
        .with_infer_schema_length(Some(0))
        .with_parse_options(
            CsvParseOptions::default().with_separator(separator).with_eol_char(line_end),
        )
        .into_reader_with_file_handle(Cursor::new(bytes))
        .finish()?;
    frame.columns().iter().map(|column| Ok(column.str()?.rechunk().into_owned())).collect()
}

/// With every cell read as text, only quoting can go wrong.
fn unbalanced(text: &str, line_end: char, cause: &str) -> Error {
    let remedy = "put a cell wholly in quotes or not at all, and double any quote inside it";
    match text.split(line_end).position(|line| line.matches('"').count() % 2 == 1) {
        Some(line) => Error::new("a quote is not closed", remedy).at_line(line + 1),
        None => {
            let cause = cause.lines().next().unwrap_or_default();
            Error::new(format!("this is not valid CSV: {cause}"), remedy)
        }
    }
}
