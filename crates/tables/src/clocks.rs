//! Chooses among a table's clocks and counters: one gives the frames their times, and one is shared
//! with other files.

use nnksc_core::Result;

use crate::clock::{
    self, Clock, Count, Fall, RATE_TOLERANCE, Timeline, median, pace, repeats, rises,
};
use crate::columns::{Role, name_key};
use crate::grid::Sheet;
use crate::heading::Column;
use crate::live_clock::LiveClock;

/// The spans of two clocks may differ by so many seconds, as one may tick in whole seconds.
const SPAN_SLACK: f64 = 1.0;
/// They may differ by this share beyond that, as clocks drift.
const SPAN_TOLERANCE: f64 = 0.05;
/// These count the rows of some former table, or the samples within a frame, and so tell no time.
const ROW_COUNTERS: [&str; 4] = ["rownumbers", "unnamed0", "row", "subframe"];

/// The columns of a sheet that may tell time.
pub struct Clocks<'a> {
    sheet: &'a Sheet,
    /// The clocks by name, and then the other dates.
    clocks: Vec<Clock>,
    counters: Vec<Counter>,
}

struct Counter {
    column: usize,
    numbers: Vec<f64>,
}

/// A clock with a known unit, and the seconds that it gives each of a recording's rows.
struct Reading<'a> {
    clock: &'a Clock,
    seconds: Vec<f64>,
}

impl<'a> Clocks<'a> {
    pub fn find(sheet: &'a Sheet, columns: &[Column]) -> Self {
        let named = columns.iter().filter_map(|column| match column.field.role {
            Role::Clock(tick) => Some((column.position, tick)),
            _ => None,
        });
        let dates = columns.iter().filter_map(|column| match column.field.role {
            Role::Dates(tick) => Some((column.position, tick)),
            _ => None,
        });
        let clocks =
            named.chain(dates).filter_map(|(column, tick)| Clock::read(sheet, column, tick));
        let counters = columns.iter().filter(|column| {
            column.field.role == Role::Counter
                && !ROW_COUNTERS.contains(&name_key(column.name()).as_str())
        });
        let counters = counters.filter_map(|&Column { position: column, .. }| {
            Some(Counter { column, numbers: clock::numbers(sheet, column)? })
        });
        Self { sheet, clocks: clocks.collect(), counters: counters.collect() }
    }

    /// The timeline of the recording on these rows of the sheet. Its `rows` are the sheet's, and its
    /// `times` are on the clock that other files are most likely to share.
    pub fn timeline(&self, rows: &[usize], stated: Option<f64>) -> Result<Timeline> {
        let mut readings = Vec::new();
        let mut unitless = Vec::new();
        for clock in &self.clocks {
            match clock.seconds(rows) {
                Some(seconds) => readings.push(Reading { clock, seconds }),
                None => unitless.push(clock),
            }
        }
        // A clock that stands still only says when the recording began.
        if readings.iter().any(Reading::runs) {
            readings.retain(Reading::runs);
        }
        let count = || Ok(self.count(rows, &unitless)?.map(|(_column, count)| count));
        let finest = readings.iter().find(|reading| !repeats(&reading.seconds));
        let timeline = match (finest, readings.first()) {
            (Some(fine), _) => Timeline::of_clock(fine.seconds.clone(), stated),
            (None, Some(coarse)) => match count() {
                Ok(Some(count)) => {
                    Timeline::of_counted_clock(coarse.seconds.clone(), count, stated)
                }
                _ => Timeline::of_clock(coarse.seconds.clone(), stated),
            },
            (None, None) => count().map(|count| {
                count.map_or(Timeline::even(stated), |count| Timeline::of_counter(count, stated))
            }),
        };
        let mut timeline =
            timeline.map_err(|Fall { error, frame }| self.sheet.locate(error, rows[frame]))?;
        if let Some(first) = readings.first() {
            let chosen = finest.unwrap_or(first);
            // Spans are given on the first clock, also where a finer one gives the rate.
            timeline.timing.shift(first.seconds[0] - chosen.seconds[0]);
            timeline.times = self.shared_times(&timeline, chosen, &readings, rows);
        }
        timeline.rows.iter_mut().flatten().for_each(|row| *row = rows[*row]);
        Ok(timeline)
    }

    /// The clock by which a stream goes on that begins with these rows. One that repeats its
    /// stamps, or runs against the `stated` rate, cannot tell the time of a single frame.
    pub fn live(&self, rows: &[usize], stated: Option<f64>, start: f64) -> Option<LiveClock> {
        let mut unitless = Vec::new();
        for clock in &self.clocks {
            let Some(seconds) = clock.seconds(rows) else {
                unitless.push(clock);
                continue;
            };
            let is_right = |rate: f64| (rate * pace(&seconds) - 1.0).abs() < RATE_TOLERANCE;
            if seconds.len() > 1 && !repeats(&seconds) && stated.is_none_or(is_right) {
                let mut units =
                    seconds.iter().zip(clock.ticks(rows)).map(|(time, tick)| time / tick);
                let unit = units.find(|unit| unit.is_finite())?;
                let first_seconds = seconds[0] + clock.zero(self.sheet, rows);
                return Some(LiveClock::of_seconds(clock.column, start, unit, first_seconds));
            }
        }
        let (column, _) = self.count(rows, &unitless).ok()??;
        Some(LiveClock::of_counter(column, start))
    }

    /// The column of the first steady one among the clocks with no unit and the counters, and what
    /// it says.
    fn count(&self, rows: &[usize], unitless: &[&Clock]) -> Result<Option<(usize, Count)>, Fall> {
        let clocks =
            unitless.iter().map(|clock| (clock.column, clock::count(&clock.ticks(rows), true)));
        let counters = self.counters.iter().filter_map(|Counter { column, numbers }| {
            let numbers: Vec<_> = rows.iter().map(|&row| numbers[row]).collect();
            let are_whole = numbers.iter().all(|number| number.fract() == 0.0);
            are_whole.then(|| (*column, clock::count(&numbers, false)))
        });
        let mut all = clocks.chain(counters);
        all.find_map(|(column, count)| Some(count.transpose()?.map(|count| (column, count))))
            .transpose()
    }

    /// The frames' times on the clock that has run longest: a date comes before a time of day, and
    /// that before the time elapsed.
    fn shared_times(
        &self,
        timeline: &Timeline,
        chosen: &Reading,
        readings: &[Reading],
        rows: &[usize],
    ) -> Vec<f64> {
        let since_zero = |reading: &Reading, times: Vec<f64>| {
            let zero = reading.clock.zero(self.sheet, rows);
            Vec::from_iter(times.into_iter().map(|time| time + zero))
        };
        let fine = since_zero(chosen, timeline.times.clone());
        let span = |times: &[f64]| times[times.len() - 1] - times[0];
        let agrees = |times: &[f64]| {
            span(times) > 0.0
                && (span(times) - span(&fine)).abs() <= SPAN_SLACK + SPAN_TOLERANCE * span(&fine)
        };
        // A count from 1970 is in no time zone, so it comes before a written date.
        let rank = |reading: &Reading, times: &[f64]| {
            (!reading.clock.is_written && clock::is_date(times[0]), times[0])
        };
        let mut best = rank(chosen, &fine);
        let mut shared = None;
        for other in readings.iter().filter(|&other| !std::ptr::eq(other, chosen)) {
            let in_order = match &timeline.rows {
                Some(order) => order.iter().map(|&row| other.seconds[row]).collect(),
                None => other.seconds.clone(),
            };
            let times = since_zero(other, in_order);
            if agrees(&times) && rank(other, &times) > best {
                best = rank(other, &times);
                shared = Some(times);
            }
        }
        match shared {
            None => fine,
            Some(shared) if rises(&shared) || !rises(&fine) => shared,
            Some(coarse) => shifted_onto(fine, &coarse),
        }
    }
}

impl Reading<'_> {
    fn runs(&self) -> bool {
        self.seconds.iter().any(|&time| time != self.seconds[0])
    }
}

/// Moves `fine` times to a clock that repeats itself, by the frames at which that one ticks.
fn shifted_onto(fine: Vec<f64>, coarse: &[f64]) -> Vec<f64> {
    let ticks = (1..fine.len()).filter(|&frame| coarse[frame] > coarse[frame - 1]);
    let offset = median(ticks.map(|frame| coarse[frame] - fine[frame])).unwrap_or_default();
    fine.into_iter().map(|time| time + offset).collect()
}
