//! Follows a stream's clock or counter from one row to the next.

use crate::clock::{self, Count, DAY};
use crate::number;

/// At least so many of the latest ticks show whether a counter is steady, and where a clock wraps.
const KEPT_TICKS: usize = 256;

/// Times are in seconds, or in frames where there is no rate.
pub struct LiveClock {
    pub column: usize,
    /// The seconds in a tick. A counter has none.
    unit: Option<f64>,
    start: f64,
    ticks: Vec<f64>,
    /// What must be added to a clock's seconds to give the time.
    offset: f64,
    /// The time of the latest tick, and that of the latest frame.
    ticked: f64,
    latest: Option<f64>,
}

impl LiveClock {
    /// `start` is the time of the first frame.
    pub(crate) fn of_counter(column: usize, start: f64) -> Self {
        Self {
            column,
            unit: None,
            start,
            ticks: Vec::new(),
            offset: 0.0,
            ticked: start,
            latest: None,
        }
    }

    /// The clock shows `first_seconds` at the time `start`, and each tick is `unit` seconds.
    pub(crate) fn of_seconds(column: usize, start: f64, unit: f64, first_seconds: f64) -> Self {
        Self { unit: Some(unit), offset: start - first_seconds, ..Self::of_counter(column, start) }
    }

    pub fn tells_seconds(&self) -> bool {
        self.unit.is_some()
    }

    /// Reads a number, a date or a time of day. A mark for a missing value gives NaN.
    pub fn tick(cell: &str) -> Option<f64> {
        let number = number::parse_either_mark(cell);
        let tick = number.or_else(|| clock::since_1970(cell)).or_else(|| clock::time_of_day(cell));
        tick.filter(|&tick| tick.is_nan() || number::is_usable(tick))
    }

    /// Gives the time of the frame with this `tick`, which may be NaN. Before it come the times of
    /// those `unread` lines above it that the clock has room for. `step` is the time of one frame.
    pub fn times(&mut self, tick: f64, unread: usize, step: f64) -> Vec<f64> {
        let due = match self.latest {
            Some(latest) => latest + (unread + 1) as f64 * step,
            None if self.tells_seconds() => self.start,
            None => self.start + unread as f64 * step,
        };
        let time = if tick.is_nan() { due } else { self.follow(tick, due, step) };
        let before = self.latest.replace(time).filter(|&latest| latest < time);
        let room = |before: f64| (((time - before) / step).round() as usize).saturating_sub(1);
        let lost = before.map_or(unread, room).min(unread);
        let pace = before.map_or(step, |before| (time - before) / (lost + 1) as f64);
        (0..=lost).rev().map(|frames_before| time - frames_before as f64 * pace).collect()
    }

    /// The time of a tick, which is the time that is `due` where the tick tells none.
    fn follow(&mut self, tick: f64, due: f64, step: f64) -> f64 {
        if self.ticks.len() == 2 * KEPT_TICKS {
            self.ticks.drain(..KEPT_TICKS);
        }
        self.ticks.push(tick);
        self.ticked = match self.unit {
            Some(unit) => {
                self.offset += self.period_passed() * unit;
                self.offset + tick * unit
            }
            None => self.frames_counted().map_or(due, |frames| {
                (self.ticked + frames * step).max(self.latest.unwrap_or(self.start) + step)
            }),
        };
        self.ticked
    }

    /// The ticks that the clock has just lost by wrapping, or by passing midnight.
    fn period_passed(&self) -> f64 {
        let [.., before, tick] = self.ticks[..] else { return 0.0 };
        if tick >= before {
            return 0.0;
        } else if before < DAY && before - tick > DAY - 1.0 {
            return DAY;
        }
        let periods = [false, true].map(|is_written| {
            let mut unwrapped = self.ticks.clone();
            clock::unwrap(&mut unwrapped, is_written);
            let last = unwrapped.len() - 1;
            (unwrapped[last] - tick) - (unwrapped[last - 1] - before)
        });
        periods.into_iter().fold(0.0, f64::max)
    }

    /// By how many frames a steady counter has just gone on.
    fn frames_counted(&self) -> Option<f64> {
        match self.ticks[..] {
            [.., first, second, before, tick]
                if tick - before == before - second && tick - before == second - first =>
            {
                Some(1.0)
            }
            [.., before, tick] if tick > before => {
                let Count { places, .. } = clock::count(&self.ticks, false).ok()??;
                places.last_chunk().map(|[before, place]| place - before)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times(unit: Option<f64>, step: f64, ticks: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let ticks = Vec::from_iter(ticks);
        let mut clock = match unit {
            Some(unit) => LiveClock::of_seconds(0, 0.0, unit, ticks[0] * unit),
            None => LiveClock::of_counter(0, 0.0),
        };
        ticks.into_iter().flat_map(|tick| clock.times(tick, 0, step)).collect()
    }

    #[test]
    fn a_clock_goes_on_where_it_wraps_and_at_midnight() {
        let is_even = |times: Vec<f64>| {
            (0..).zip(times).all(|(frame, time)| (time - 0.02 * f64::from(frame)).abs() < 1e-6)
        };
        let milliseconds = (0..10_000).map(|frame| f64::from((frame * 20 + 60_000) % 65_536));
        assert!(is_even(times(Some(1e-3), 0.02, milliseconds)));
        let of_day = (0..200).map(|frame| (DAY - 1.01 + 0.02 * f64::from(frame)) % DAY);
        assert!(is_even(times(Some(1.0), 0.02, of_day)));
    }

    #[test]
    fn only_a_steady_counter_shows_lost_frames() {
        let steady = times(None, 1.0, (0..40).chain(43..45).map(|frame| f64::from(2 * frame)));
        assert_eq!(steady[39..], [39.0, 43.0, 44.0]);
        let unsteady = times(None, 1.0, [0.0, 4.0, 4.0, 6.0, 10.0, 12.0, 12.0, 40.0]);
        assert_eq!(unsteady[7], 7.0);
    }

    #[test]
    fn an_unread_line_is_a_frame_if_the_clock_has_room_for_it() {
        let mut clock = LiveClock::of_seconds(0, 5.0, 1.0, 5.0);
        assert_eq!(clock.times(5.0, 1, 0.5), [4.5, 5.0]);
        assert_eq!(clock.times(5.5, 1, 0.5), [5.5]);
        assert_eq!(clock.times(6.5, 3, 0.5), [6.0, 6.5]);
        assert_eq!(clock.times(f64::NAN, 1, 0.5), [7.0, 7.5]);
    }
}
