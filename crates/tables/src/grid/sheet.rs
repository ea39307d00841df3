//! The rows of a table that are frames. Columns hold numbers where polars could read them so.

use ndarray::{Array2, Axis, ShapeBuilder};
use nnksc_core::{Error, Result};
use polars::prelude::{DataFrame, Float64Chunked, StringChunked};

use super::Table;
use super::table::clean;
use crate::number;
use crate::values::ROWS_AT_ONCE;

#[derive(Clone)]
enum Cells {
    Numbers(Float64Chunked),
    Text(StringChunked),
}

/// How far a column of numbers has been copied. polars holds it in several chunks.
struct CopyCursor<Chunks> {
    /// The column of the copy that it goes to.
    position: usize,
    height: usize,
    /// The chunks that are not yet wholly copied.
    chunks: Chunks,
    /// How many values of the first of those are copied.
    taken: usize,
}

pub struct Sheet {
    columns: Vec<Cells>,
    /// The row of each frame.
    rows: Vec<usize>,
    separator: u8,
    /// The line on which row 0 is. A Parquet file has no lines.
    first_line: Option<usize>,
}

impl Sheet {
    pub fn of_table(table: &Table, rows: &[usize]) -> Self {
        Self {
            columns: table.columns.iter().cloned().map(Cells::Text).collect(),
            rows: rows.to_vec(),
            separator: table.separator,
            first_line: Some(table.first_line),
        }
    }

    /// Takes the rows of `frame`, each of whose columns is of floats or of text.
    pub fn of_frame(frame: &DataFrame, separator: u8, first_line: Option<usize>) -> Self {
        let columns = frame.columns().iter().filter_map(|column| match column.f64() {
            Ok(numbers) => Some(Cells::Numbers(numbers.clone())),
            Err(_) => Some(Cells::Text(column.str().ok()?.rechunk().into_owned())),
        });
        let rows = (0..frame.height()).collect();
        let mut sheet = Self { columns: columns.collect(), rows, separator, first_line };
        let is_full =
            |cells: &Cells| matches!(cells, Cells::Numbers(numbers) if numbers.null_count() == 0);
        if first_line.is_some() && !sheet.columns.iter().any(is_full) {
            let mut is_filled = vec![false; frame.height()];
            for column in 0..sheet.width() {
                for (is_row_filled, is_cell_filled) in
                    is_filled.iter_mut().zip(sheet.filled(column))
                {
                    *is_row_filled |= is_cell_filled;
                }
            }
            sheet.rows.retain(|&row| is_filled[row]);
        }
        sheet
    }

    /// Keeps the first of every so many frames.
    pub fn every(&self, step: usize) -> Self {
        let rows = self.rows.iter().copied().step_by(step).collect();
        Self { columns: self.columns.clone(), rows, ..*self }
    }

    /// Keeps these columns in this order, and these frames, which must rise.
    pub fn select(&self, columns: &[usize], frames: impl Iterator<Item = usize>) -> Self {
        let rows: Vec<_> = frames.map(|frame| self.rows[frame]).collect();
        let height = rows.last().map_or(0, |last| last + 1);
        let columns = columns.iter().map(|&column| match &self.columns[column] {
            Cells::Numbers(numbers) => Cells::Numbers(numbers.slice(0, height)),
            texts => texts.clone(),
        });
        Self { columns: columns.collect(), rows, ..*self }
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn frames(&self) -> usize {
        self.rows.len()
    }

    /// For each frame, whether its cell has something in it.
    pub fn filled(&self, column: usize) -> Box<dyn Iterator<Item = bool> + '_> {
        match &self.columns[column] {
            Cells::Numbers(numbers) => {
                Box::new(self.of_frames(numbers.iter().map(|cell| cell.is_some())))
            }
            Cells::Text(_) => Box::new(self.texts(column).map(|cell| !cell.is_empty())),
        }
    }

    /// How many frames there are, up to the last that has something in a column.
    pub fn filled_length(&self, column: usize) -> usize {
        match &self.columns[column] {
            Cells::Numbers(numbers) if numbers.null_count() == numbers.len() => 0,
            Cells::Numbers(numbers) => {
                let last = numbers.last_non_null();
                self.rows.partition_point(|&row| Some(row) <= last)
            }
            Cells::Text(_) => {
                let last = (0..self.frames()).rfind(|&frame| !self.text(column, frame).is_empty());
                last.map_or(0, |last| last + 1)
            }
        }
    }

    /// One frame's number in a column, if it has one.
    pub fn number(&self, column: usize, frame: usize) -> Option<f64> {
        match &self.columns[column] {
            Cells::Numbers(numbers) => {
                numbers.get(self.rows[frame]).filter(|&value| number::is_usable(value))
            }
            Cells::Text(_) => number::parse_finite(self.text(column, frame)),
        }
    }

    /// Each frame's cell in a column of text. A column of numbers gives none.
    pub fn texts(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let cells = match &self.columns[column] {
            Cells::Text(texts) => Some(texts.downcast_as_array()),
            Cells::Numbers(_) => None,
        };
        self.rows.iter().map_while(move |&row| Some(clean(cells?.get(row))))
    }

    /// One frame's cell in a column of text. In a column of numbers it is empty.
    pub fn text(&self, column: usize, frame: usize) -> &str {
        match &self.columns[column] {
            Cells::Text(texts) => clean(texts.get(self.rows[frame])),
            Cells::Numbers(_) => "",
        }
    }

    /// Whether two frames have the same in a column.
    pub fn are_equal(&self, column: usize, frame: usize, other: usize) -> bool {
        match &self.columns[column] {
            Cells::Numbers(numbers) => {
                numbers.get(self.rows[frame]) == numbers.get(self.rows[other])
            }
            Cells::Text(_) => self.text(column, frame) == self.text(column, other),
        }
    }

    /// Each frame's number in a column. Text goes through `read`, and gives `None` if that fails.
    pub fn numbers(&self, column: usize, read: fn(&str) -> Option<f64>) -> Option<Vec<f64>> {
        match &self.columns[column] {
            Cells::Numbers(numbers) => {
                Some(self.of_frames(numbers.iter()).map(|cell| cell.unwrap_or(f64::NAN)).collect())
            }
            Cells::Text(_) => self.texts(column).map(read).collect(),
        }
    }

    /// Frames × `columns`, with NaN for an empty cell. `place` gets a fault, its frame and its
    /// position among the columns.
    pub fn values(
        &self,
        columns: &[usize],
        place: impl Fn(Error, usize, usize) -> Error,
    ) -> Result<Array2<f64>> {
        let mut values = self.copy_numbers(columns);
        let mut has_commas = false;
        for (position, (mut target, &column)) in
            values.columns_mut().into_iter().zip(columns).enumerate()
        {
            for (frame, (value, cell)) in target.iter_mut().zip(self.texts(column)).enumerate() {
                let parsed = number::parse(cell).or_else(|| {
                    has_commas = true;
                    number::parse_either_mark(cell)
                });
                *value = parsed.ok_or_else(|| {
                    self.locate(place(number::not_a_number(cell), frame, position), frame)
                })?;
            }
        }
        if has_commas {
            self.check_commas_are_decimal(columns)?;
        }
        Ok(values)
    }

    /// The line of each frame. A quoted cell can span several.
    pub fn lines(&self) -> Vec<usize> {
        let Some(first_line) = self.first_line else { return Vec::new() };
        let mut spans = vec![1; self.rows.last().map_or(0, |last| last + 1)];
        for cells in &self.columns {
            if let Cells::Text(texts) = cells {
                let breaks =
                    texts.iter().map(|cell| cell.unwrap_or_default().matches('\n').count());
                spans.iter_mut().zip(breaks).for_each(|(span, breaks)| *span += breaks);
            }
        }
        let starts =
            spans.iter().scan(first_line, |line, span| Some(std::mem::replace(line, *line + span)));
        self.of_frames(starts).collect()
    }

    pub fn locate(&self, error: Error, frame: usize) -> Error {
        match self.lines().get(frame) {
            Some(&line) => error.at_line(line),
            None => error.at(format_args!("row {}", frame + 1)),
        }
    }

    /// Takes one item for each row, and keeps those of the rows that are frames.
    fn of_frames<T>(&self, items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        let mut rows = self.rows.iter().peekable();
        items.enumerate().filter_map(move |(row, item)| rows.next_if_eq(&&row).map(|_| item))
    }

    /// Copies the columns of numbers side by side. Columns of text are left at 0.
    fn copy_numbers(&self, columns: &[usize]) -> Array2<f64> {
        let sources = columns.iter().enumerate().filter_map(|(position, &column)| {
            let Cells::Numbers(numbers) = &self.columns[column] else { return None };
            let chunks =
                numbers.downcast_iter().filter(|chunk| !chunk.values().is_empty()).peekable();
            Some(CopyCursor { position, height: numbers.len(), chunks, taken: 0 })
        });
        let mut sources: Vec<_> = sources.collect();
        let width = columns.len();
        let height = sources.first().map_or(self.frames(), |source| source.height);
        if sources.is_empty() {
            // Text is read column by column, which is far faster if they lie that way.
            return Array2::zeros((height, width).f());
        }
        let mut values = vec![0.0; height * width];
        for block in values.chunks_mut(ROWS_AT_ONCE * width.max(1)) {
            for CopyCursor { position, chunks, taken, .. } in &mut sources {
                let mut rest = &mut *block;
                while let Some(chunk) = chunks.peek().filter(|_| !rest.is_empty()) {
                    let count = (rest.len() / width).min(chunk.len() - *taken);
                    let (rows, later) = rest.split_at_mut(count * width);
                    for (row, &value) in rows.chunks_exact_mut(width).zip(&chunk.values()[*taken..])
                    {
                        row[*position] = value;
                    }
                    if let Some(validity) = chunk.validity() {
                        for row in (0..count).filter(|row| !validity.get_bit(*taken + row)) {
                            rows[row * width + *position] = f64::NAN;
                        }
                    }
                    rest = later;
                    *taken += count;
                    if *taken == chunk.len() {
                        chunks.next();
                        *taken = 0;
                    }
                }
            }
        }
        let values = Array2::from_shape_vec((height, width), values).expect("so it was sized");
        if height == self.frames() { values } else { values.select(Axis(0), &self.rows) }
    }

    /// "1,234" is about 1 in Germany and 1234 in Britain. Something in the file must say which.
    fn check_commas_are_decimal(&self, columns: &[usize]) -> Result<()> {
        let with = |mark: char| {
            let cells = columns.iter().flat_map(|&column| self.texts(column).enumerate());
            cells.filter(move |(_, cell)| cell.contains(mark))
        };
        let could_group_thousands = |cell: &str| {
            let (before, after) = cell.trim_start_matches('-').split_once(',').unwrap_or_default();
            (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3
        };
        let Some((frame, cell)) = with(',').next() else { return Ok(()) };
        let problem = if let Some((_, other)) = with('.').next() {
            format!("\"{cell}\" has a comma, but \"{other}\" has a decimal point")
        } else if self.separator != b';' && with(',').all(|(_, cell)| could_group_thousands(cell)) {
            format!("the comma in \"{cell}\" could be a decimal mark or a thousands separator")
        } else {
            return Ok(());
        };
        let remedy = "write every number with a decimal point and no thousands separator";
        Err(self.locate(Error::new(problem, remedy), frame))
    }
}
