//! Turns the times of a recording's rows into the order, the rate and the times of its frames.

use nnksc_core::{Error, Timing};

use super::coarse::{self, Coarse};
use super::counter::Count;
use super::interpolate_missing;
use super::order::{self, Restart};
use super::steps::{GRID_TOLERANCE, SKIP_IN_STEPS, is_multiple, median, pace, share, steps};

/// A clock that is further than this share from the rate that its file states runs wrongly.
pub(crate) const RATE_TOLERANCE: f64 = 0.05;
/// The share of the steps that must fit a rate.
const MOST_STEPS: f64 = 0.9;

/// When a recording's rows were taken.
pub struct Timeline {
    /// The row of each frame, if some came late.
    pub rows: Option<Vec<usize>>,
    pub timing: Timing,
    /// The time of each frame on the clock, also where its stamps repeat. With no clock it is empty.
    pub times: Vec<f64>,
}

/// The refusal of a time that starts again.
#[derive(Debug)]
pub struct Fall {
    pub error: Error,
    pub frame: usize,
}

pub(super) fn fall_at(what: &str, times: &[f64], frame: usize) -> Fall {
    let problem = format!("the {what} falls from {} to {}", times[frame - 1], times[frame]);
    let remedy = "if several recordings share the file, name the column that tells them apart as \
                  data.id, or give each a file; if it is one recording, correct that column";
    Fall { error: Error::new(problem, remedy), frame }
}

impl Timeline {
    /// The timeline of rows at these seconds. A rate that the file states comes before the clock's.
    pub fn of_clock(mut times: Vec<f64>, stated: Option<f64>) -> Result<Self, Fall> {
        let rows =
            order::sort(&mut times).map_err(|Restart(frame)| fall_at("time", &times, frame))?;
        Ok(Self { rows, ..Self::of_ordered(times, None, stated) })
    }

    /// The same for a clock whose stamps repeat, beside a counter that knows each row's place.
    pub fn of_counted_clock(
        times: Vec<f64>,
        Count { rows, places }: Count,
        stated: Option<f64>,
    ) -> Result<Self, Fall> {
        let counted = match &rows {
            Some(rows) => rows.iter().map(|&row| times[row]).collect(),
            None => times.clone(),
        };
        match counted.is_sorted() {
            true => Ok(Self { rows, ..Self::of_ordered(counted, Some(places), stated) }),
            false => Self::of_clock(times, stated),
        }
    }

    /// The timeline of rows that have only a counter.
    pub fn of_counter(Count { rows, places }: Count, stated: Option<f64>) -> Self {
        let has_skips = places[places.len() - 1] >= places.len() as f64;
        let mut timing =
            Timing { times: if has_skips { places } else { Vec::new() }, ..Timing::default() };
        timing.assume_rate(stated);
        Self { rows, timing, times: Vec::new() }
    }

    /// The timeline of rows that say nothing of time.
    pub fn even(stated: Option<f64>) -> Self {
        Self { rows: None, timing: Timing::even(stated, 0.0), times: Vec::new() }
    }

    fn of_ordered(stamps: Vec<f64>, places: Option<Vec<f64>>, stated: Option<f64>) -> Self {
        let start = stamps[0];
        let (step, times) = match coarse::tick(&stamps) {
            Some(tick) => {
                let places =
                    places.unwrap_or_else(|| (0..stamps.len()).map(|row| row as f64).collect());
                let clock = Coarse { stamps: &stamps, tick, places: &places };
                let step = stated.map(f64::recip).or_else(|| clock.step());
                (step, step.map(|step| clock.times(step)).unwrap_or(stamps))
            }
            None => {
                let times = without_repeats(stamps);
                (step_of(&times), times)
            }
        };
        let mut timing = Timing::even(stated.or(step.and_then(rate_of)), start);
        if let (Some(step), Some(rate)) = (step, timing.rate)
            && !is_even(&times)
            && rises(&times)
        {
            let is_right = (rate * step - 1.0).abs() < RATE_TOLERANCE;
            let stretch = if is_right { 1.0 } else { 1.0 / (rate * step) };
            timing.times = match is_right && times[0] == start {
                true => times.clone(),
                false => times.iter().map(|time| start + (time - times[0]) * stretch).collect(),
            };
        }
        Self { rows: None, timing, times }
    }
}

pub(crate) fn rises(times: &[f64]) -> bool {
    times.is_sorted_by(|earlier, later| earlier < later)
}

/// Lays the few frames that repeat a stamp between their neighbours.
fn without_repeats(stamps: Vec<f64>) -> Vec<f64> {
    if rises(&stamps) {
        return stamps;
    }
    let later =
        stamps.array_windows().map(|&[before, time]| if time > before { time } else { f64::NAN });
    interpolate_missing(std::iter::once(stamps[0]).chain(later).collect()).unwrap_or(stamps)
}

fn mean_step(times: &[f64]) -> f64 {
    (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64
}

fn is_even(times: &[f64]) -> bool {
    let mean = mean_step(times);
    let is_on_grid = |(frame, time): (usize, &f64)| {
        (time - times[0] - frame as f64 * mean).abs() < GRID_TOLERANCE * mean
    };
    times.iter().enumerate().all(is_on_grid)
}

/// The seconds from one frame to the next. Skips do not lengthen it, and where samples arrive in
/// bursts, the long steps are no skips.
fn step_of(times: &[f64]) -> Option<f64> {
    let mean = Some(mean_step(times)).filter(|&mean| mean > 0.0)?;
    if is_even(times) || !rises(times) {
        return Some(mean);
    }
    let longest = SKIP_IN_STEPS * median(steps(times))?;
    let (sum, count) = steps(times)
        .filter(|&step| step < longest)
        .fold((0.0, 0.0), |(sum, count), step| (sum + step, count + 1.0));
    let usual = sum / count;
    let are_skips_rare = share(times, |step| step < longest) >= MOST_STEPS;
    let are_whole_frames_lost =
        || pace(times) < 2.0 * usual && share(times, |step| is_multiple(step, usual)) >= MOST_STEPS;
    Some(if are_skips_rare || are_whole_frames_lost() { usual } else { mean })
}

/// The rate to five digits. Times are written with few, so more would be noise.
fn rate_of(step: f64) -> Option<f64> {
    format!("{:.4e}", 1.0 / step).parse().ok()
}
