//! Reads a column of times, and finds from it the order, the rate and the times of the frames.

mod coarse;
mod counter;
mod order;
mod steps;
mod timeline;
mod wrapping;

pub(crate) use coarse::repeats;
pub use counter::Count;
pub(crate) use counter::count;
pub(crate) use steps::{median, pace};
pub use timeline::{Fall, Timeline};
pub(crate) use timeline::{RATE_TOLERANCE, rises};
pub(crate) use wrapping::unwrap;

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};

use crate::grid::Sheet;
use crate::number;

/// Seconds since 1970 lie in this range, and no other unit of them does.
const EPOCH: std::ops::Range<f64> = 5e8..5e9;
/// The seconds in a day.
pub(crate) const DAY: f64 = 86_400.0;
/// The seconds in a tick of the clocks that tell dates, from seconds to nanoseconds.
const DATE_TICKS: [f64; 4] = [1.0, 1e-3, 1e-6, 1e-9];
/// Times that would step by fewer seconds than this are not dates in a finer unit.
const MIN_DATE_STEP: f64 = 1e-4;
/// A time of day has at most hours, minutes and seconds.
const MAX_TIME_PARTS: usize = 3;

/// A time column that has been read.
pub(crate) struct Clock {
    pub column: usize,
    /// Each row's time in the column's unit. Written dates count seconds from the first row.
    ticks: Vec<f64>,
    /// The seconds in that unit, where they are stated.
    tick: Option<f64>,
    /// Whether the cells are dates or times of day, and not counts.
    pub is_written: bool,
}

impl Clock {
    /// Reads a column, if most rows have a time. `tick` is the seconds in the unit that the column's
    /// name states.
    pub fn read(sheet: &Sheet, column: usize, tick: Option<f64>) -> Option<Self> {
        // Trying written times as numbers would double the work.
        let has_colon = |frame| sheet.text(column, frame).contains(':');
        let is_written = has_colon(0) && has_colon(sheet.frames() / 2);
        if !is_written && let Some(ticks) = numbers(sheet, column) {
            return Some(Self { column, ticks, tick, is_written: false });
        }
        // Among dates with times, a bare date is midnight.
        sheet.texts(column).find(|cell| cell.contains(':'))?;
        let mut ticks = interpolate_missing(written_times(sheet.texts(column)))?;
        let has_date = sheet.texts(column).next()?.contains(['-', '/', ' ']);
        let start = if has_date { ticks[0] } else { 0.0 };
        ticks.iter_mut().for_each(|time| *time -= start);
        Some(Self { column, ticks, tick: Some(1.0), is_written: true })
    }

    pub fn ticks(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.ticks[row]).collect()
    }

    /// The times of a recording's rows, if their unit is known.
    pub fn seconds(&self, rows: &[usize]) -> Option<Vec<f64>> {
        let mut ticks = self.ticks(rows);
        if !self.is_written {
            return in_seconds(ticks, self.tick);
        }
        wrapping::unwrap(&mut ticks, true);
        Some(ticks)
    }

    /// What must be added to the seconds of some rows to give their times as the file states them.
    /// Dates count from 1970.
    pub fn zero(&self, sheet: &Sheet, rows: &[usize]) -> f64 {
        let zero_by = |&row: &usize| {
            let cell = sheet.text(self.column, row);
            Some(since_1970(cell).or(time_of_day(cell))? - self.ticks[row])
        };
        if self.is_written { rows.iter().find_map(zero_by).unwrap_or(0.0) } else { 0.0 }
    }
}

/// The numbers in a column of times or of frame numbers, if most rows have one.
pub(crate) fn numbers(sheet: &Sheet, column: usize) -> Option<Vec<f64>> {
    interpolate_missing(
        sheet.numbers(column, |cell| number::parse_finite(cell).or(Some(f64::NAN)))?,
    )
}

/// The seconds from the first cell's midnight to each cell's time, or NaN where it has none.
fn written_times<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<f64> {
    let mut first_midnight = None;
    // Parsing a date is slow, so it is done only where the day or the zone changes.
    let mut known_day = None;
    let mut midnight = None;
    let mut before = 0.0;
    let times = cells.map(|cell| {
        let Some(time) = time_of_day(cell).or_else(|| since_1970(cell).map(|_| 0.0)) else {
            return f64::NAN;
        };
        let day = cell
            .split_at_checked("2024-05-01".len())
            .map(|(date, rest)| (date, rest.rfind(['Z', '+', '-']).map(|zone| &rest[zone..])));
        if day != known_day {
            known_day = day;
            midnight = since_1970(cell).map(|seconds| (seconds - time).round());
        }
        before = match midnight {
            Some(midnight) => midnight - *first_midnight.get_or_insert(midnight) + time,
            // A time of day starts anew at midnight.
            None => time + DAY * ((before - time) / DAY).round().max(0.0),
        };
        before
    });
    times.collect()
}

/// The seconds from 1970 to an ISO date, with or without a time. With no zone it is taken as UTC.
pub fn since_1970(cell: &str) -> Option<f64> {
    // Most cells are no dates, and show it before anything is copied.
    cell.as_bytes().get("2024".len()).filter(|&&byte| byte == b'-')?;
    let cell = cell.replacen(' ', "T", 1).replace(',', ".");
    let zoned = cell.parse::<DateTime<FixedOffset>>().map(|time| time.naive_utc());
    let time = zoned
        .or_else(|_| cell.parse::<NaiveDateTime>())
        .or_else(|_| cell.parse::<NaiveDate>().map(|date| date.and_time(NaiveTime::MIN)));
    Some(time.ok()?.and_utc().timestamp_micros() as f64 / 1e6)
}

/// Whether so many seconds are a date, counted from 1970.
pub fn is_date(seconds: f64) -> bool {
    EPOCH.contains(&seconds)
}

/// Fills in each missing time at the pace of the nearest two, so that it does not cost the rate.
fn interpolate_missing(mut times: Vec<f64>) -> Option<Vec<f64>> {
    let count = times.iter().filter(|&&time| number::is_usable(time)).count();
    if count == times.len() {
        return Some(times);
    } else if count < 2 || 2 * count < times.len() {
        return None;
    }
    let (known, missing): (Vec<_>, Vec<_>) =
        (0..times.len()).partition(|&frame| number::is_usable(times[frame]));
    for frame in missing {
        let next = known.partition_point(|&known_frame| known_frame < frame).clamp(1, count - 1);
        let (left, right) = (known[next - 1], known[next]);
        let rise = times[right] - times[left];
        times[frame] = times[left] + rise * (frame as f64 - left as f64) / (right - left) as f64;
    }
    Some(times)
}

/// Converts times to seconds that do not wrap. With no `tick`, they are seconds if they step by less than 1, or
/// else dates. Other times may be milliseconds or frames, and give `None`.
pub fn in_seconds(mut times: Vec<f64>, tick: Option<f64>) -> Option<Vec<f64>> {
    let first = *times.first().filter(|_| times.iter().all(|&time| number::is_usable(time)))?;
    wrapping::unwrap(&mut times, false);
    let small_steps = times.windows(2).filter(|pair| (pair[1] - pair[0]).abs() < 1.0).count();
    let is_fine = 2 * small_steps >= times.len() && times.iter().any(|time| time.fract() != 0.0);
    // A device's own microseconds can pass for a date in seconds, but step far more.
    let extent = (times[times.len() - 1] - first).abs();
    let count = times.len() as f64;
    let is_date = |&tick: &f64| {
        let duration = extent * tick;
        EPOCH.contains(&(first * tick))
            && duration < count
            && (tick == 1.0 || duration > MIN_DATE_STEP * count)
    };
    let tick = tick.or(is_fine.then_some(1.0)).or(DATE_TICKS.into_iter().find(is_date))?;
    times.iter_mut().for_each(|time| *time *= tick);
    Some(times)
}

/// The seconds in "1:02.5", "10:01:02.5" or "2024-05-01T10:01:02.5Z".
pub fn time_of_day(cell: &str) -> Option<f64> {
    let bytes = cell.as_bytes();
    let colon = bytes.iter().position(|&byte| byte == b':')?;
    let before = bytes[..colon].iter().rposition(|byte| matches!(byte, b' ' | b'T'));
    let mut start = before.map_or(0, |before| before + 1);
    let mut seconds = 0.0;
    for _ in 0..MAX_TIME_PARTS {
        let is_end = |byte: &u8| matches!(byte, b':' | b' ' | b'T' | b'Z' | b'+' | b'-');
        let end = bytes[start..].iter().position(is_end).map_or(cell.len(), |end| start + end);
        let part = &cell[start..end];
        // Most parts are two digits, which need no parser of fractions.
        let value =
            part.parse::<u8>().map(f64::from).ok().or_else(|| number::parse_finite(part))?;
        seconds = 60.0 * seconds + value;
        if bytes.get(end) != Some(&b':') {
            return Some(seconds);
        }
        start = end + 1;
    }
    None
}
