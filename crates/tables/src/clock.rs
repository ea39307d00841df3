//! Finds a recording's rate and times from its time column.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};
use nnksc_core::{Error, Timing};

use crate::grid::Sheet;
use crate::number;

/// Seconds since 1970 lie in this range, and no other unit of them does.
const EPOCH: std::ops::Range<f64> = 5e8..5e9;
/// The seconds in a day.
const DAY: f64 = 86_400.0;
/// The seconds in a tick of the clocks that tell dates, from seconds to nanoseconds.
const DATE_TICKS: [f64; 4] = [1.0, 1e-3, 1e-6, 1e-9];
/// Times that would step by fewer seconds than this are not dates in a finer unit.
const MIN_DATE_STEP: f64 = 1e-4;
/// Times within this share of a step from an even grid are on it, up to rounding.
const GRID_TOLERANCE: f64 = 0.25;
/// A step of this many median steps has skipped a frame.
const SKIP_IN_STEPS: f64 = 1.75;
/// The clock's times are kept only if its rate is within this share of the recording's.
const RATE_TOLERANCE: f64 = 0.05;
/// Sensors deliver a few samples out of order. A longer fall is another take.
const MAX_FALL_IN_STEPS: f64 = 10.0;
/// A time of day has at most hours, minutes and seconds.
const MAX_TIME_PARTS: usize = 3;

/// A time column that has been read.
pub struct Clock {
    column: usize,
    /// Each frame's time in seconds. Written dates count from the first frame.
    pub times: Vec<f64>,
    /// Whether the cells are dates or times of day, and not counts.
    pub is_written: bool,
}

impl Clock {
    /// The times of some frames as the file states them. Dates count from 1970.
    pub fn stamps(&self, sheet: &Sheet, frames: &[usize]) -> Vec<f64> {
        let offset_at = |&frame: &usize| {
            let cell = sheet.text(self.column, frame);
            Some(since_1970(cell).or(time_of_day(cell))? - self.times[frame])
        };
        let offset = if self.is_written { frames.iter().find_map(offset_at) } else { None };
        frames.iter().map(|&frame| self.times[frame] + offset.unwrap_or(0.0)).collect()
    }
}

/// Reads a column, if most frames have a time and the unit is known. `tick` is the seconds in the
/// unit that the column's name states.
pub fn read(sheet: &Sheet, column: usize, tick: Option<f64>) -> Option<Clock> {
    let read = |parse| interpolate_missing(sheet.numbers(column, parse)?);
    // Trying written times as numbers would double the work.
    let has_colon = |frame| sheet.text(column, frame).contains(':');
    let is_written = has_colon(0) && has_colon(sheet.frames() / 2);
    if !is_written && let Some(times) = read(|cell| number::parse_finite(cell).or(Some(f64::NAN))) {
        return Some(Clock { column, times: in_seconds(times, tick)?, is_written: false });
    }
    // Among dates with times, a bare date is midnight.
    sheet.texts(column).find(|cell| cell.contains(':'))?;
    let mut times = read(|cell| {
        time_of_day(cell).or_else(|| Some(since_1970(cell).map_or(f64::NAN, |_| 0.0)))
    })?;
    // A time of day starts anew at midnight.
    for frame in 1..times.len() {
        times[frame] += DAY * ((times[frame - 1] - times[frame]) / DAY).round().max(0.0);
    }
    let has_date = sheet.texts(column).next()?.contains(['-', '/', ' ']);
    let start = if has_date { times[0] } else { 0.0 };
    let times = times.into_iter().map(|time| time - start).collect();
    Some(Clock { column, times, is_written: true })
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

/// Converts times to seconds. With no `tick`, they are seconds if they step by less than 1, or
/// else dates. Other times may be milliseconds or frames, and give `None`.
pub fn in_seconds(mut times: Vec<f64>, tick: Option<f64>) -> Option<Vec<f64>> {
    let first = *times.first().filter(|_| times.iter().all(|&time| number::is_usable(time)))?;
    let small_steps = times.windows(2).filter(|pair| (pair[1] - pair[0]).abs() < 1.0).count();
    let is_fine = 2 * small_steps >= times.len() && times.iter().any(|time| time.fract() != 0.0);
    // A device's own microseconds can pass for a date in seconds, but step far more.
    let extent = times[times.len() - 1] - first;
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

/// The timing of frames at these times. A rate that the file states comes before the clock's.
/// An error comes with the frame that it is about.
pub fn timing(times: Vec<f64>, stated: Option<f64>) -> Result<Timing, (Error, usize)> {
    let start = times[0];
    let count = times.len() - 1;
    let steps = || times.windows(2).map(|pair| pair[1] - pair[0]);
    let usual = steps().map(f64::abs).sum::<f64>() / count as f64;
    let fall = steps().position(|step| {
        step < -MAX_FALL_IN_STEPS * usual || (step < 0.0 && times[count] <= start)
    });
    let restart = || {
        (2..=count).find(|&frame| times[frame] <= start && times[frame - 1] > times[1].max(start))
    };
    if let Some(frame) = fall.map(|step| step + 1).or_else(restart) {
        let problem = format!("the time falls from {} to {}", times[frame - 1], times[frame]);
        let remedy = "sort the rows by time; if several recordings share the file, name the column \
                      that tells them apart as data.id";
        return Err((Error::new(problem, remedy), frame));
    }
    let mean = (times[count] - start) / count as f64;
    let is_on_grid = (0..).zip(&times).all(|(frame, time)| {
        (time - start - f64::from(frame) * mean).abs() < GRID_TOLERANCE * mean
    });
    // A clock that is coarser than the sampling repeats itself, and tells only the mean rate.
    if count == 0 || is_on_grid || steps().any(|step| step <= 0.0) {
        return Ok(Timing::even(stated.or(rate_of(mean)), start));
    }
    // Skips do not lower the rate. Where samples arrive in bursts, long steps are no skips.
    let mut sorted: Vec<_> = steps().collect();
    let (_, &mut median, _) = sorted.select_nth_unstable_by(count / 2, f64::total_cmp);
    let (sum, kept) = steps()
        .filter(|&step| step < SKIP_IN_STEPS * median)
        .fold((0.0, 0), |(sum, kept), step| (sum + step, kept + 1));
    let are_skips_rare = 10 * kept >= 9 * count;
    let step = if are_skips_rare { sum / kept as f64 } else { mean };
    let timing = Timing::even(stated.or(rate_of(step)), start);
    let agrees = timing.rate.is_some_and(|rate| (rate * step - 1.0).abs() < RATE_TOLERANCE);
    Ok(Timing { times: if agrees { times } else { Vec::new() }, ..timing })
}

/// The rate to five digits. Times are written with few, so more would be noise.
fn rate_of(step: f64) -> Option<f64> {
    format!("{:.4e}", 1.0 / step).parse().ok()
}
