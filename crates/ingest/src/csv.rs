//! A CSV file that holds one recording: a frame in each row and a channel in each column.

use std::collections::HashSet;

use ndarray::Array2;
use nnksc_core::{Error, Recording, Result};

use crate::columns::{self, Role};
use crate::layout::Layout;
use crate::number::{self, excerpt};
use crate::table::Table;
use crate::{Entry, Gaps, Origin, composed, numbered_channel};

pub(crate) fn parse(text: &str, name: &str, gaps: Gaps) -> Result<Entry> {
    let table = Table::parse(text)?;
    let reader = Reader { layout: Layout::find(&table)?, table: &table };
    let mut recording = Recording {
        id: name.to_owned(),
        channels: Vec::new(),
        values: Array2::zeros((0, 0)),
        rate: None,
        label: None,
    };
    let mut origin = Origin::default();
    let mut channel_columns = Vec::new();
    for column in 0..table.width() {
        let Some((name, role)) = reader.describe(column)? else { continue };
        if matches!(role, Role::Clock(_) | Role::Counter) {
            reader.check_rows_are_frames(column)?;
        }
        match role {
            Role::Channel => {
                channel_columns.push(column);
                recording.channels.push(name);
                continue;
            }
            Role::Clock(ticks) => recording.rate = recording.rate.or(reader.rate(column, ticks)),
            Role::Label if recording.label.is_none() => {
                (recording.label, origin.label_changes_at) = reader.first_text(column);
            }
            Role::Other => {
                if let (Some(note), None) = reader.first_text(column) {
                    origin.notes.push((name.clone(), note));
                }
            }
            Role::Id => reader.check_single_recording(column, &name)?,
            _ => {}
        }
        origin.other_columns.push(name);
    }
    reader.check_names(&recording.channels)?;
    recording.values = reader.values(&channel_columns, &recording.channels, gaps)?;
    Ok(Entry { recording, origin })
}

struct Reader<'a> {
    table: &'a Table,
    layout: Layout<'a>,
}

impl Reader<'_> {
    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.table.column(column, self.layout.frames)
    }

    fn numbers(&self, column: usize) -> Option<Vec<f64>> {
        self.cells(column).map(number::parse_either_mark).collect()
    }

    fn line(&self, frame: usize) -> usize {
        self.table.line(self.layout.frames[frame])
    }

    /// A column's name and role, or `None` for the blank ones that spreadsheets add.
    fn describe(&self, column: usize) -> Result<Option<(String, Role)>> {
        let first_filled = self.cells(column).position(|cell| !cell.is_empty());
        let Some(header) = self.layout.header else {
            return Ok(first_filled.map(|_| (numbered_channel(column), Role::Channel)));
        };
        // NumPy writes its header as a comment.
        let name = self.table.cell(header, column).trim_start_matches("# ");
        if name.is_empty() {
            return match first_filled {
                None => Ok(None),
                // pandas and R write their row numbers first, with no name.
                Some(_) if column == 0 => Ok(Some(("(row numbers)".to_owned(), Role::Counter))),
                Some(frame) => Err(Error::new(
                    format!(
                        "column {} has a value, but no name on line {}",
                        column + 1,
                        self.table.line(header)
                    ),
                    "name every column in one header line; with decimal commas, separate the \
                     columns by semicolons",
                )
                .at_line(self.line(frame))),
            };
        }
        let unit = self.layout.units.map_or("", |units| self.table.cell(units, column));
        let role = match (columns::role(name), columns::role(&format!("{name} {unit}"))) {
            (_, with_unit @ (Role::Clock(_) | Role::ClockIfRising(_))) => with_unit,
            (role, _) => role,
        };
        let steps_are = |holds: fn(f64) -> bool| {
            self.numbers(column).is_some_and(|values| values.windows(2).all(|w| holds(w[1] - w[0])))
        };
        let role = match role {
            Role::ClockIfRising(ticks) if steps_are(|step| step >= 0.0) => Role::Clock(ticks),
            Role::CounterIfCounting if steps_are(|step| step >= 1.0 && step.fract() == 0.0) => {
                Role::Counter
            }
            Role::Channel | Role::ClockIfRising(_) | Role::CounterIfCounting => {
                let is_words = self.cells(column).all(|cell| cell.is_empty() || is_word(cell));
                if is_words && first_filled.is_some() { Role::Other } else { Role::Channel }
            }
            role => role,
        };
        Ok(Some((composed(name), role)))
    }

    fn check_names(&self, channels: &[String]) -> Result<()> {
        let mut seen = HashSet::new();
        let error = match channels.iter().find(|name| !seen.insert(*name)) {
            Some(name) => Error::new(
                format!("two columns are named \"{}\"", excerpt(name)),
                "give each channel its own name, in one header line",
            ),
            None if channels.is_empty() => Error::new(
                "no column is a channel",
                "add columns of numbers; if this is the label table, name it as data.labels",
            ),
            None => return Ok(()),
        };
        Err(error.at_line(self.layout.header.map_or(1, |header| self.table.line(header))))
    }

    /// A word among the times marks a row such as "mean" or "total", which is no frame.
    fn check_rows_are_frames(&self, column: usize) -> Result<()> {
        let starts_with_digit = |cell: &str| cell.starts_with(|c: char| c.is_ascii_digit());
        if !self.cells(column).next().is_some_and(starts_with_digit) {
            return Ok(());
        }
        let Some((frame, word)) = self.cells(column).enumerate().find(|(_, cell)| is_word(cell))
        else {
            return Ok(());
        };
        let problem =
            format!("\"{}\" stands where a time or a frame number belongs", excerpt(word));
        Err(Error::new(problem, "remove the rows that are not frames").at_line(self.line(frame)))
    }

    /// An id that is constant names the recording, and one that never repeats numbers its rows.
    fn check_single_recording(&self, column: usize, name: &str) -> Result<()> {
        let distinct = self.cells(column).collect::<HashSet<_>>().len();
        if distinct == 1 || distinct == self.layout.frames.len() {
            return Ok(());
        }
        let problem = format!("column \"{name}\" names {distinct} recordings in one file");
        Err(Error::new(problem, "save each recording in a file of its own"))
    }

    fn rate(&self, column: usize, ticks_per_second: Option<f64>) -> Option<f64> {
        let time = |row: &usize| number::parse_either_mark(self.table.cell(*row, column));
        let frames = self.layout.frames;
        let duration = time(frames.last()?)? - time(frames.first()?)?;
        let rate = ticks_per_second? * (frames.len() - 1) as f64 / duration;
        // Times are written with few digits, so more than these would be noise.
        format!("{rate:.4e}").parse().ok().filter(|rate: &f64| rate.is_finite() && *rate > 0.0)
    }

    /// The column's first text, and the line at which it changes.
    fn first_text(&self, column: usize) -> (Option<String>, Option<usize>) {
        let mut labels = self.cells(column).enumerate().filter(|(_, cell)| !cell.is_empty());
        let first = labels.next().map(|(_, label)| label);
        let change = labels.find(|&(_, label)| Some(label) != first);
        (first.map(str::to_owned), change.map(|(frame, _)| self.line(frame)))
    }

    fn values(&self, columns: &[usize], names: &[String], gaps: Gaps) -> Result<Array2<f64>> {
        let mut values = Array2::zeros((self.layout.frames.len(), columns.len()));
        let mut has_commas = false;
        for ((mut channel, &column), name) in
            values.columns_mut().into_iter().zip(columns).zip(names)
        {
            for (frame, (value, cell)) in channel.iter_mut().zip(self.cells(column)).enumerate() {
                let parsed = number::parse_noting_commas(cell, &mut has_commas);
                *value = number::accept(cell, parsed, gaps).map_err(|error| {
                    number::at_value(error, frame, name).at_line(self.line(frame))
                })?;
            }
        }
        if has_commas {
            number::check_commas_are_decimal(self.table, self.layout.frames, columns)?;
        }
        Ok(values)
    }
}

/// Cells such as "12 mm" are values that were written wrongly, not words.
fn is_word(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic) && number::parse(cell).is_none()
}
