//! Finds how text is delimited, and has polars split it.

use std::borrow::Cow;
use std::io::Cursor;
use std::sync::Arc;

use nnksc_core::{Error, Result};
use polars::prelude::{
    CsvParseOptions, CsvReadOptions, DataFrame, DataType, Field, PolarsResult, Schema, SerReader,
};

use super::Table;
use crate::number;
use crate::text::line_end_of;

/// The separators, in order of preference. A comma may also be a decimal mark, so it comes last.
const SEPARATORS: [u8; 4] = *b"\t;|,";
/// So many lines at the end of the text show its separator.
const SAMPLED_LINES: usize = 20;
/// A line with more cells than this is no frame.
const MAX_COLUMNS: usize = 20_000;
/// A grid may have so many cells for each byte of its text, as short lines are padded.
const MAX_CELLS_PER_BYTE: usize = 8;
/// So many cells do no harm, however short the text is.
const CELLS_ALWAYS_ALLOWED: usize = 1_000_000;
/// polars splits text of more bytes than this in parallel.
const PARALLEL_BYTES: usize = 1 << 20;

pub struct Delimited<'a> {
    text: Cow<'a, str>,
    pub separator: u8,
    line_end: char,
    /// The line of its file on which the text starts.
    first_line: usize,
}

impl<'a> Delimited<'a> {
    pub fn new(text: &'a str, first_line: usize) -> Result<Self> {
        super::check_table_threads()?;
        if memchr::memchr(0, text.as_bytes()).is_some() {
            return Err(Error::new("this is not a text table", "save it as \"CSV UTF-8\""));
        }
        let line_end = line_end_of(text);
        let last = text.rsplit(line_end).map(str::trim_start).filter(|line| !line.is_empty());
        let last: Vec<_> = last.take(SAMPLED_LINES).collect();
        let (text, separator) = match find_separator(&last) {
            _ if is_spaced(&last) => (with_tabs(text, line_end).into(), b'\t'),
            separator => (text.into(), separator),
        };
        Ok(Self { text, separator, line_end, first_line })
    }

    /// Takes spaces for the separator, whatever the words are.
    pub fn of_words(text: &str) -> Self {
        let line_end = line_end_of(text);
        Self { text: with_tabs(text, line_end).into(), separator: b'\t', line_end, first_line: 1 }
    }

    /// Reads every cell as text.
    pub fn table(&self) -> Result<Table> {
        let text = &*self.text;
        let line_end = self.line_end;
        let widths = text.split(line_end).map(|line| self.width_of(line));
        let (height, width) =
            widths.fold((0, 1), |(height, widest), width| (height + 1, width.max(widest)));
        check_size(height, width, text.len())?;
        // polars takes its width from the first line, which may be a title, so it gets one of ours.
        let names: Vec<_> = (0..width).map(|column| format!("c{column}")).collect();
        let mut bytes = names.join(&(self.separator as char).to_string()).into_bytes();
        bytes.push(line_end as u8);
        bytes.extend_from_slice(text.as_bytes());
        let split = || -> PolarsResult<Vec<_>> {
            let frame = self.split(&bytes, vec![DataType::String; width], true)?;
            frame.columns().iter().map(|column| Ok(column.str()?.rechunk().into_owned())).collect()
        };
        let columns = split().map_err(|cause| self.quoting_error(&cause.to_string()))?;
        Ok(Table::new(columns, self.separator, self.first_line))
    }

    /// The header and so many lines of digits in a row, if far more follow.
    pub fn head(&self, wanted_frames: usize) -> Option<Table> {
        let mut length = 0;
        let mut frames = 0;
        for line in self.text.split_inclusive(self.line_end) {
            let count = |is_counted: fn(&u8) -> bool| line.bytes().filter(is_counted).count();
            let is_frame = count(u8::is_ascii_digit) > count(u8::is_ascii_alphabetic) / 2;
            length += line.len();
            frames = if is_frame { frames + 1 } else { 0 };
            if 4 * length > self.text.len() {
                return None;
            } else if frames == wanted_frames {
                break;
            }
        }
        let Self { separator, line_end, first_line, .. } = *self;
        Delimited { text: self.text[..length].into(), separator, line_end, first_line }.table().ok()
    }

    /// Reads the rows from a line on. Gives `None` if a cell is not of its type.
    pub fn body(&self, line: usize, types: Vec<DataType>) -> Option<DataFrame> {
        let above = self.text.split_inclusive(self.line_end).take(line - self.first_line);
        let body = self.text[above.map(str::len).sum()..].trim_end_matches(['\n', '\r']).as_bytes();
        // polars panics on a last number that is only an opening quote.
        if let [.., before, b'"'] = *body
            && [self.separator, self.line_end as u8].contains(&before)
        {
            return None;
        }
        let height = memchr::memchr_iter(self.line_end as u8, body).count();
        check_size(height, types.len(), body.len()).ok()?;
        self.split(body, types, false).ok()
    }

    fn width_of(&self, line: &str) -> usize {
        memchr::memchr_iter(self.separator, line.as_bytes()).count() + 1
    }

    fn split(
        &self,
        bytes: &[u8],
        types: Vec<DataType>,
        has_header: bool,
    ) -> PolarsResult<DataFrame> {
        let fields =
            (0..).zip(types).map(|(column, dtype)| Field::new(format!("c{column}").into(), dtype));
        let parsing = CsvParseOptions::default().with_separator(self.separator);
        // Looking out for quotes slows polars down.
        let parsing = parsing.with_quote_char(memchr::memchr(b'"', bytes).map(|_| b'"'));
        CsvReadOptions::default()
            .with_has_header(has_header)
            .with_schema(Some(Arc::new(Schema::from_iter(fields))))
            .with_infer_schema_length(Some(0))
            // This only sets the number of pieces, to 1 or 16, and each has a cost for each column.
            .with_n_threads(Some(usize::from(bytes.len() > PARALLEL_BYTES)))
            .with_parse_options(parsing.with_eol_char(self.line_end as u8))
            .into_reader_with_file_handle(Cursor::new(bytes))
            .finish()
    }

    /// Explains why polars failed. With every cell read as text, only quoting can go wrong.
    fn quoting_error(&self, cause: &str) -> Error {
        let remedy = "put a cell wholly in quotes or not at all, and double any quote inside it";
        match self.text.split(self.line_end).position(|line| line.matches('"').count() % 2 == 1) {
            Some(line) => {
                Error::new("a quote is not closed", remedy).at_line(self.first_line + line)
            }
            None => {
                let cause = cause.lines().next().unwrap_or_default();
                Error::new(format!("this is not valid CSV: {cause}"), remedy)
            }
        }
    }
}

/// The grid is a rectangle, so one stray long line must not be allowed to blow it up.
fn check_size(height: usize, width: usize, bytes: usize) -> Result<()> {
    if width <= MAX_COLUMNS && width * height <= MAX_CELLS_PER_BYTE * bytes + CELLS_ALWAYS_ALLOWED {
        return Ok(());
    }
    Err(Error::new(
        format!(
            "one line has {width} columns, far more than the others or the limit of {MAX_COLUMNS}"
        ),
        "write one frame a line and one channel a column",
    ))
}

/// The first separator that most of the last lines have outside quotes. Titles come first, so the
/// end of a file is the better witness.
fn find_separator(lines: &[&str]) -> u8 {
    let count = |separator: u8| {
        let has_separator =
            |line: &str| line.split('"').step_by(2).any(|part| part.contains(separator as char));
        lines.iter().filter(|line| has_separator(line)).count()
    };
    let counts = SEPARATORS.map(count);
    let most = counts.into_iter().max().unwrap_or(0).max(1);
    let is_near_most = |count: &usize| 10 * count >= 8 * most;
    counts.iter().position(is_near_most).map_or(b',', |first| SEPARATORS[first])
}

/// Whether the last line is words with only spaces between them, most of which are numbers.
fn is_spaced(lines: &[&str]) -> bool {
    let Some(last) = lines.first().filter(|line| !line.trim_end().contains(['\t', ';', '|', ',']))
    else {
        return false;
    };
    let is_number = |word: &&str| number::parse(word).is_some();
    let words = last.split_whitespace().count();
    words > 1 && 2 * last.split_whitespace().filter(is_number).count() > words
}

/// Puts tabs between the words, and keeps each line in its place. Spaces in quotes or before a
/// unit in brackets separate nothing.
fn with_tabs(text: &str, line_end: char) -> String {
    let mut tabbed = String::with_capacity(text.len());
    for line in text.split(line_end) {
        let mut is_first = true;
        let mut is_quoted = false;
        for word in line.strip_prefix("# ").unwrap_or(line).split_ascii_whitespace() {
            if !std::mem::take(&mut is_first) {
                let is_unit =
                    word.starts_with(['(', '[']) && !line.trim_start().starts_with(['(', '[']);
                tabbed.push(if is_quoted || is_unit { ' ' } else { '\t' });
            }
            is_quoted = (is_quoted || word.starts_with('"')) && !word.ends_with('"');
            tabbed.push_str(word);
        }
        tabbed.push(line_end);
    }
    tabbed
}
