//! Reads the lines below a stream's header, and keeps count of the frames where one is bad.

use ndarray::{ArrayView2, Axis, concatenate};
use nnksc_config::Manifest;
use nnksc_core::{Error, Recording, Result, Timing, count_of};
use nnksc_segment::Standard;
use nnksc_tables::columns::Role;
use nnksc_tables::live_clock::LiveClock;
use nnksc_tables::number;

use super::Line;
use super::head::Separator;
use super::shares::Share;

/// A clock that repeats its stamps gives a rate that may be off by this share, after so few frames.
const ROUGH_RATE: f64 = 0.05;
/// No more bad lines than this wait for the clock to say whether they were frames.
const MAX_UNREAD: usize = 1000;

/// How a column's cells are read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cells {
    Values,
    Confidences,
    Ticks,
    Unread,
}

pub(super) struct Body {
    separator: Separator,
    columns: Vec<Cells>,
    shares: Vec<Share>,
    /// The lines of the header, which a device may send again.
    header: Vec<String>,
    clock: Option<LiveClock>,
    timing: Timing,
    rows_per_frame: usize,
    /// The rows that have not been taken, and the times of their frames if there is a clock.
    rows: Vec<f64>,
    times: Vec<f64>,
    /// The bad lines since the last good one, which may or may not have been frames.
    unread: usize,
}

impl Body {
    pub fn new(
        separator: Separator,
        mut shares: Vec<Share>,
        header: &[Line],
        name: &str,
        manifest: &Manifest,
        standard: &Standard,
    ) -> Self {
        let mut columns = Vec::new();
        for Share { columns: range, layout, .. } in &shares {
            columns.resize(range.end, Cells::Unread);
            let others = layout.others.iter();
            for column in others.filter(|column| matches!(column.field.role, Role::Confidence(_))) {
                columns[range.start + column.position] = Cells::Confidences;
            }
            for column in &layout.channels {
                columns[range.start + column.position] = Cells::Values;
            }
        }
        let (timing, clock) = timing_of(&mut shares, name, manifest, standard);
        clock.iter().for_each(|clock| columns[clock.column] = Cells::Ticks);
        Self {
            separator,
            columns,
            rows_per_frame: shares[0].layout.rows_per_frame,
            shares,
            header: header.iter().map(|line| line.text.trim().to_owned()).collect(),
            clock,
            timing,
            rows: Vec::new(),
            times: Vec::new(),
            unread: 0,
        }
    }

    /// An error is about this line alone.
    pub fn read(&mut self, line: &Line) -> Result<()> {
        let text = line.text.trim_start_matches('\u{feff}');
        let cells = self.separator.cells(text);
        if cells.iter().all(|cell| cell.is_empty()) {
            return Ok(());
        }
        let error = match self.numbers(&cells) {
            Ok(row) => {
                let tick = self.clock.as_ref().map_or(f64::NAN, |clock| row[clock.column]);
                self.add_row(&row, tick);
                return Ok(());
            }
            Err(error) => error,
        };
        // A spreadsheet's error, such as #DIV/0!, starts a frame and not a comment.
        if text.trim_start().starts_with('#') && cells.len() != self.columns.len() {
            return Ok(());
        } else if self.header.iter().any(|header| header == text.trim()) {
            return Err(Error::new("the header comes again", "it is passed over"));
        }
        self.unread += 1;
        if self.clock.is_none() || self.rows_per_frame > 1 || self.unread == MAX_UNREAD {
            self.count_unread();
        }
        Err(Error { remedy: "its values are taken as missing".to_owned(), ..error })
    }

    /// Takes the bad lines that no good one has followed for frames.
    pub fn count_unread(&mut self) {
        if self.unread > 0 {
            self.unread -= 1;
            self.add_row(&vec![f64::NAN; self.columns.len()], f64::NAN);
        }
    }

    fn numbers(&self, cells: &[&str]) -> Result<Vec<f64>> {
        let width = self.columns.len();
        let needed = self.columns.iter().rposition(|&kind| kind != Cells::Unread);
        if cells.len() <= needed.unwrap_or(0)
            || cells.iter().skip(width).any(|cell| !cell.is_empty())
        {
            let problem = format!("it has {}, and not {width}", count_of(cells.len(), "column"));
            return Err(Error::new(problem, ""));
        }
        let number = |(column, kind): (usize, &Cells)| {
            let value = match kind {
                Cells::Values => number::parse_either_mark(cells[column]).map(number::accept),
                Cells::Ticks => LiveClock::tick(cells[column]).map(Ok),
                Cells::Confidences => {
                    Some(Ok(number::parse_either_mark(cells[column]).unwrap_or(f64::NAN)))
                }
                Cells::Unread => Some(Ok(f64::NAN)),
            };
            let value = value.unwrap_or_else(|| Err(number::not_a_number(cells[column])));
            value.map_err(|error| error.at(format_args!("column {}", column + 1)))
        };
        self.columns.iter().enumerate().map(number).collect()
    }

    fn add_row(&mut self, row: &[f64], tick: f64) {
        let starts_frame = self.rows.len().is_multiple_of(self.frame_size());
        let unread = std::mem::take(&mut self.unread);
        if let Some(clock) = self.clock.as_mut().filter(|_| starts_frame) {
            let times = clock.times(tick, unread, self.timing.rate.map_or(1.0, f64::recip));
            self.rows.resize(self.rows.len() + (times.len() - 1) * row.len(), f64::NAN);
            self.times.extend(times);
        }
        self.rows.extend(row);
    }

    /// The numbers in the rows of one frame.
    fn frame_size(&self) -> usize {
        self.columns.len() * self.rows_per_frame
    }

    /// Gives all the whole frames that have been read, if there are `wanted` of them.
    pub fn take(&mut self, wanted: usize) -> Option<Recording> {
        let frames = self.rows.len() / self.frame_size();
        if frames < wanted.max(1) {
            return None;
        }
        let numbers = Vec::from_iter(self.rows.drain(..frames * self.frame_size()));
        let shape = (frames * self.rows_per_frame, self.columns.len());
        let rows = ArrayView2::from_shape(shape, &numbers).expect("the rows are whole");
        let parts = self.shares.iter_mut().map(|share| share.recording(rows));
        let joined = parts.reduce(|mut joined, part| {
            joined.values = concatenate![Axis(1), joined.values, part.values];
            joined.channels.extend(part.channels);
            joined
        })?;
        let times = self.times.drain(..frames.min(self.times.len())).collect();
        Some(Recording { timing: Timing { times, ..self.timing }, ..joined })
    }
}

/// The stream's rate and start, and the clock that it goes by. Its column counts among all.
fn timing_of(
    shares: &mut [Share],
    name: &str,
    manifest: &Manifest,
    standard: &Standard,
) -> (Timing, Option<LiveClock>) {
    if let Some(&(_, rate)) = manifest.input.reading.rates.iter().find(|(ids, _)| ids.matches(name))
    {
        return (Timing::even(Some(rate), 0.0), None);
    }
    let fastest = shares.iter().filter_map(|share| share.unstated_rate).reduce(f64::max);
    let timed = shares.iter().position(|share| share.layout.clock.is_some());
    let Share { columns, layout, .. } = &mut shares[timed.unwrap_or(0)];
    let mut clock = layout.clock.take();
    clock.iter_mut().for_each(|clock| clock.column += columns.start);

    let is_rough = layout.is_rate_measured && !clock.as_ref().is_some_and(LiveClock::tells_seconds);
    let rate = match (layout.timing.rate, standard.rate) {
        (Some(rate), Some(usual)) if is_rough && (rate / usual - 1.0).abs() < ROUGH_RATE => {
            Some(usual)
        }
        (rate, _) => rate.or(fastest),
    };
    (Timing::even(rate, layout.timing.start), clock)
}
