//! The columns in which a table of segments has its starts and ends, and what they count.

use std::ops::Range;

use nnksc_core::{Error, Quantity, Recording, Result, Unit};
use nnksc_tables::clock;
use nnksc_tables::columns::{Role, name_key, role};
use nnksc_tables::grid::Table;
use nnksc_tables::number::{self, excerpt};

use super::columns::{Columns, MAX_TITLES};
use super::fields::{field_columns, field_names};
use super::ids::Ids;
use crate::Entry;

/// The words that name a column of starts.
const STARTS: [&str; 5] = ["start", "begin", "from", "first", "onset"];
/// The words that name a column of ends.
const ENDS: [&str; 5] = ["end", "stop", "to", "last", "offset"];
/// Times this small are not on a clock that tells the date.
const DATES_FROM: f64 = 1e8;

#[derive(Clone, Copy, PartialEq)]
enum Measure {
    Frames,
    /// A time. The number is the seconds in its unit.
    Time(f64),
    Unstated,
}

/// A column of starts, of ends or of durations.
#[derive(Clone, Copy)]
struct Bound {
    column: usize,
    measure: Measure,
}

impl Bound {
    fn counts_frames(self) -> bool {
        self.measure == Measure::Frames
    }

    /// Reads the bound on a row, in frames or in seconds.
    fn value(self, table: &Table, row: usize) -> Result<f64> {
        let cell = table.cell(row, self.column);
        let (value, what) = match self.measure {
            Measure::Time(tick) => {
                let seconds = number::parse_finite(cell).map(|ticks| ticks * tick);
                (seconds.or(clock::time_of_day(cell)), "a time")
            }
            // "1,200" and "1.200" are twelve hundred to some, and 1.2 to others.
            _ if cell.rsplit_once([',', '.']).is_some_and(|(_, digits)| digits.len() == 3) => {
                (None, "a whole number")
            }
            _ => (number::parse_count(cell).map(|count| count as f64), "a whole number"),
        };
        value.ok_or_else(|| {
            Error::new(
                format!("\"{}\" is not {what}", excerpt(cell)),
                "write frames as 1200, and seconds as 2.5 or 0:02.5",
            )
        })
    }
}

pub(super) struct Bounds {
    header: usize,
    start: Bound,
    end: Bound,
    /// Whether the second column is a duration, not an end.
    is_length: bool,
}

/// What a column's name says after one of `words`, or before it.
fn measure(name: &str, words: &[&str]) -> Option<Measure> {
    let name = name_key(name);
    let rests = words.iter().flat_map(|word| [name.strip_prefix(word), name.strip_suffix(word)]);
    rests.flatten().find_map(|rest| match rest {
        "" => Some(Measure::Unstated),
        "frame" | "frames" | "framenumber" | "sample" | "samples" => Some(Measure::Frames),
        "time" | "t" => Some(Measure::Time(1.0)),
        _ => Unit::size_of(rest.trim_start_matches("time"), Quantity::Time).map(Measure::Time),
    })
}

impl Bounds {
    pub fn find(table: &Table) -> Result<Self> {
        let in_row = |header: usize| {
            let named = |words: &[&str]| {
                let found = table.cells(header).enumerate().filter_map(|(column, name)| {
                    Some(Bound { column, measure: measure(name, words)? })
                });
                // Frames are exact, so they come first where a table has both.
                found.min_by_key(|bound| !bound.counts_frames())
            };
            let end = named(&ENDS);
            Some(Self {
                header,
                start: named(&STARTS)?,
                is_length: end.is_none(),
                end: end.or(named(&["duration", "length"]))?,
            })
        };
        table.rows.iter().take(MAX_TITLES).find_map(|&row| in_row(row)).ok_or_else(|| {
            Error::new(
                "it is not clear which columns hold the starts and the ends",
                "start the table with the line recording,start_frame,end_frame,label; for seconds, write start_time and end_time. Without that line, give such names as segment.columns",
            )
        })
    }

    pub fn columns(&self, table: &Table, ids: &Ids, entries: &[Entry]) -> Result<Columns> {
        let rows = table.rows_below(self.header).to_vec();
        let is_bound = |column| column == self.start.column || column == self.end.column;
        let mut fields = field_columns(table, self.header, &field_names(entries));
        fields.retain(|key| !is_bound(key.column));
        let is_field = |column| fields.iter().any(|key| key.column == column);
        let names = || {
            let names = table.cells(self.header).enumerate();
            names.filter(|&(column, _)| !is_bound(column) && !is_field(column))
        };
        let labels = names().filter(|&(_, name)| role(name) == Role::Label);
        let label = labels
            .min_by_key(|(_, name)| !name.eq_ignore_ascii_case("label"))
            .map(|(column, _)| column);
        let matches =
            |column| table.column(column, &rows).filter(|id| !ids.find(id).is_empty()).count();
        let candidates = names().filter(|&(column, name)| {
            Some(column) != label && !name.is_empty() && matches(column) > 0
        });
        // A column that numbers the segments may also have the spellings of some ids.
        let is_named = |name| role(name) == Role::Id && name_key(name) != "id";
        let id = candidates.max_by_key(|&(column, name)| {
            (is_named(name), matches(column), role(name) == Role::Id)
        });
        let named_id = names().find(|&(_, name)| is_named(name) && fields.is_empty());
        let id = id.or(named_id).map(|(column, _)| column);
        if id.is_none() && fields.is_empty() && entries.len() > 1 {
            let remedy = "add a column called recording, with each file's name, or call columns as \
                          the fields of data.name";
            return Err(Error::new("no column names the recordings", remedy)
                .at_line(table.line(self.header)));
        }
        // One more column of words is the label, whatever it is called.
        let is_words = |column| {
            table.column(column, &rows).any(|cell| number::parse_either_mark(cell).is_none())
        };
        let is_free = |name: &str| {
            !name.is_empty() && (role(name) == Role::Channel || name.eq_ignore_ascii_case("name"))
        };
        let rest: Vec<_> = names()
            .filter(|&(column, name)| Some(column) != id && is_free(name) && is_words(column))
            .collect();
        let label = label.or(if let [(only, _)] = rest[..] { Some(only) } else { None });
        if let Some(row) = table.first_wider_row(&rows, table.width_of(&[self.header])) {
            let remedy =
                "name every column; with decimal commas, separate the columns by semicolons";
            return Err(Error::new("this row has more cells than the header", remedy)
                .at_line(table.line(row)));
        }
        let fields = if id.is_some() { Vec::new() } else { fields };
        Ok(Columns { header: Some(self.header), id, fields, label, rows })
    }

    /// Bare "start" and "end" are seconds if they have fractions, and frames if there is no rate.
    pub fn settle(&mut self, table: &Table, rows: &[usize], entries: &[Entry]) -> Result<()> {
        let mut cells = [self.start.column, self.end.column]
            .into_iter()
            .flat_map(|column| table.column(column, rows));
        let settled = match [self.start.measure, self.end.measure] {
            [Measure::Unstated, Measure::Unstated]
                if cells.any(|cell| number::parse_count(cell).is_none()) =>
            {
                Measure::Time(1.0)
            }
            [Measure::Unstated, Measure::Unstated]
                if entries.iter().all(|entry| entry.recording.timing.rate.is_none()) =>
            {
                Measure::Frames
            }
            [Measure::Unstated, Measure::Unstated] => {
                let remedy =
                    "call the columns start_frame and end_frame, or start_time and end_time";
                return Err(Error::new("the starts and ends could be frames or seconds", remedy)
                    .at_line(table.line(self.header)));
            }
            [Measure::Unstated, stated] | [stated, _] => stated,
        };
        for bound in [&mut self.start, &mut self.end] {
            if bound.measure == Measure::Unstated {
                bound.measure = settled;
            }
        }
        if self.start.counts_frames() != self.end.counts_frames() {
            let error = Error::new(
                "one bound is in frames, and the other is a time",
                "give both in one unit",
            );
            return Err(error.at_line(table.line(self.header)));
        }
        Ok(())
    }

    /// The frames of `recording` that the segment on a row covers, counted from 0.
    pub fn frames(
        &self,
        table: &Table,
        row: usize,
        recording: &Recording,
        from_start: bool,
    ) -> Result<Range<usize>> {
        let (timing, count) = recording.in_file();
        let id = &recording.id;
        let start = self.start.value(table, row)?;
        let end = self.end.value(table, row)?;
        let (frames, extent, remedy) = if self.start.counts_frames() {
            let end = if self.is_length { start - 1.0 + end } else { end };
            (
                start as i64 - 1..end as i64,
                format!("frames 1 to {count}"),
                "count frames from 1 at the file's first, with the end included",
            )
        } else {
            let is_relative = from_start || (timing.start > DATES_FROM && start < DATES_FROM);
            let zero = if is_relative { timing.start } else { 0.0 };
            let end = if self.is_length { start + end } else { end };
            let (Some(start), Some(end), Some(last)) =
                (timing.frame_at(zero + start), timing.frame_at(zero + end), timing.time_of(count))
            else {
                let problem = format!("the table is in seconds, but \"{id}\" has no rate");
                return Err(Error::new(problem, "give its frames per second as data.rate"));
            };
            // A time that was rounded up may lie just past the end.
            let end = if end == count as i64 + 1 { end - 1 } else { end };
            let extent = format!("{:.3} to {:.3} s", timing.start - zero, last - zero);
            (
                start..end,
                extent,
                "times are on the file's own clock; segment.clock = \"start\" counts them from its first frame",
            )
        };
        match frames {
            _ if frames.is_empty() => {
                Err(Error::new("this segment holds no frame", "let it end after it starts"))
            }
            _ if frames.start < 0 || frames.end > count as i64 => Err(Error::new(
                format!("this segment does not lie within \"{id}\", which has {extent}"),
                remedy,
            )),
            _ => Ok(frames.start as usize..frames.end as usize),
        }
    }
}
