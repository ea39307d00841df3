//! Chooses among a table's time columns: one gives the rate, and one is shared with other files.

use crate::clock::{self, Clock};
use crate::columns::Role;
use crate::grid::Sheet;
use crate::heading::Column;

/// The spans of two clocks may differ by so many seconds, as one may tick in whole seconds.
const SPAN_SLACK: f64 = 1.0;
/// They may differ by this share beyond that, as clocks drift.
const SPAN_TOLERANCE: f64 = 0.05;

/// The time columns that can be read. There is at least one, and the first gives the rate.
pub struct Clocks(Vec<Clock>);

impl Clocks {
    pub fn find(sheet: &Sheet, columns: &[Column]) -> Option<Self> {
        let named = columns.iter().filter_map(|column| match column.field.role {
            Role::Clock(tick) => Some((column.position, tick)),
            _ => None,
        });
        let dates = columns.iter().filter_map(|column| match column.field.role {
            Role::Dates(tick) => Some((column.position, tick)),
            _ => None,
        });
        let clocks =
            named.chain(dates).filter_map(|(column, tick)| clock::read(sheet, column, tick));
        Some(Self(clocks.collect())).filter(|Self(clocks)| !clocks.is_empty())
    }

    /// The times by which some frames get their rate, and on which their spans are given.
    pub fn times(&self, frames: &[usize]) -> Vec<f64> {
        frames.iter().map(|&frame| self.0[0].times[frame]).collect()
    }

    /// The times of some frames on the clock that has run longest, which other files are most
    /// likely to share: a date comes before a time of day, and that before the time elapsed.
    pub fn stamps(&self, sheet: &Sheet, frames: &[usize]) -> Vec<f64> {
        let first = self.0[0].stamps(sheet, frames);
        let span = |times: &[f64]| times[times.len() - 1] - times[0];
        let agrees = |times: &[f64]| {
            span(times) > 0.0
                && (span(times) - span(&first)).abs() <= SPAN_SLACK + SPAN_TOLERANCE * span(&first)
        };
        // A count from 1970 is in no time zone, so it comes before a written date.
        let rank = |clock: &Clock, times: &[f64]| {
            (!clock.is_written && clock::is_date(times[0]), times[0])
        };
        let mut best = rank(&self.0[0], &first);
        let mut shared = None;
        for clock in &self.0[1..] {
            let times = clock.stamps(sheet, frames);
            if agrees(&times) && rank(clock, &times) > best {
                best = rank(clock, &times);
                shared = Some(times);
            }
        }
        match shared {
            None => first,
            Some(shared) if rises(&shared) || !rises(&first) => shared,
            Some(coarse) => shifted_onto(first, &coarse),
        }
    }
}

fn rises(times: &[f64]) -> bool {
    times.is_sorted_by(|earlier, later| earlier < later)
}

/// Moves `fine` times by their median distance from those of a clock that repeats itself.
fn shifted_onto(fine: Vec<f64>, coarse: &[f64]) -> Vec<f64> {
    let mut offsets: Vec<_> =
        coarse.iter().zip(&fine).map(|(coarse, fine)| coarse - fine).collect();
    let (_, &mut offset, _) = offsets.select_nth_unstable_by(fine.len() / 2, f64::total_cmp);
    fine.into_iter().map(|time| time + offset).collect()
}
