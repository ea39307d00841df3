//! Cuts a recording, or labelled spans of it, into segments.

mod changes;
mod cycles;
mod signal;

pub use cycles::cycles;

use std::ops::Range;

use ndarray::s;
use nnksc_core::{Duration, Error, Recording, Result};
use nnksc_cycles::Cycle;

/// Frames that stand for a second where there is no rate.
const NOMINAL_RATE: f64 = 100.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Takes the spans as they are.
    #[default]
    Spans,
    Windows,
    Cycles,
    Changes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cutting {
    pub method: Method,
    /// The length of a window, or of the shortest segment between changes.
    pub length: Option<Duration>,
    /// The time from one window's start to the next.
    pub step: Option<Duration>,
    /// The rough length of a cycle.
    pub period: Option<Duration>,
    /// Whether a span in which no cycle is found is cut into windows.
    pub falls_back_on_windows: bool,
}

/// The frames of a window, and those from its start to the next one's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowSize {
    pub length: usize,
    pub step: usize,
}

impl Cutting {
    pub fn window_size(&self, rate: Option<f64>) -> Result<WindowSize> {
        let second = rate.unwrap_or(NOMINAL_RATE).round().max(2.0) as usize;
        let length = in_frames(self.length, rate, &LENGTH_PROBLEMS)?.unwrap_or(second);
        let step = in_frames(self.step, rate, &STEP_PROBLEMS)?.unwrap_or(length);
        Ok(WindowSize { length, step })
    }

    /// The cycles within `frames`, whatever the method, and also those that are partial.
    pub fn cycles(&self, recording: &Recording, frames: Range<usize>) -> Result<Vec<Cycle>> {
        let rate = recording.timing.rate;
        let period = in_frames(self.period, rate, &PERIOD_PROBLEMS)?;
        let values = recording.values.slice(s![frames.clone(), ..]);
        let cycles = cycles(values, &recording.channels, period, rate).into_iter();
        Ok(cycles
            .map(|cycle| Cycle { frames: shifted(cycle.frames, frames.start), ..cycle })
            .collect())
    }

    /// The segments within `frames`, in order. There may be none.
    pub fn cut(&self, recording: &Recording, frames: Range<usize>) -> Result<Vec<Range<usize>>> {
        let rate = recording.timing.rate;
        let length = in_frames(self.length, rate, &LENGTH_PROBLEMS)?;
        let windows = || -> Result<Vec<_>> {
            let WindowSize { length, step } = self.window_size(rate)?;
            let starts = (0..(frames.len() + 1).saturating_sub(length)).step_by(step);
            Ok(starts.map(|start| start..start + length).collect())
        };
        let segments: Vec<_> = match self.method {
            Method::Spans => return Ok(vec![frames]),
            Method::Windows => windows()?,
            Method::Cycles => {
                // A piece of a cycle would be a poor sample of its movement.
                let whole = self
                    .cycles(recording, frames.clone())?
                    .into_iter()
                    .filter(|cycle| !cycle.is_partial);
                let cycles = Vec::from_iter(whole.map(|cycle| cycle.frames));
                if !cycles.is_empty() || !self.falls_back_on_windows {
                    return Ok(cycles);
                }
                windows()?
            }
            Method::Changes => {
                let values = recording.values.slice(s![frames.clone(), ..]);
                changes::find(&signal::pose(values, &recording.channels), length, rate)
            }
        };
        Ok(segments.into_iter().map(|segment| shifted(segment, frames.start)).collect())
    }
}

fn shifted(frames: Range<usize>, by: usize) -> Range<usize> {
    by + frames.start..by + frames.end
}

/// What is said of a setting that cannot be counted in frames.
struct Problems {
    too_short: &'static str,
    no_rate: &'static str,
}

const LENGTH_PROBLEMS: Problems = Problems {
    too_short: "segment.length is shorter than a frame",
    no_rate: "segment.length is in seconds, but the recording has no rate",
};
const STEP_PROBLEMS: Problems = Problems {
    too_short: "segment.step is shorter than a frame",
    no_rate: "segment.step is in seconds, but the recording has no rate",
};
const PERIOD_PROBLEMS: Problems = Problems {
    too_short: "segment.period is shorter than a frame",
    no_rate: "segment.period is in seconds, but the recording has no rate",
};

fn in_frames(
    setting: Option<Duration>,
    rate: Option<f64>,
    problems: &Problems,
) -> Result<Option<usize>> {
    let Some(duration) = setting else { return Ok(None) };
    match duration.frames(rate) {
        Some(0) => {
            let remedy = "lengthen it, or check the rate with `nnksc inspect`";
            Err(Error::new(problems.too_short, remedy))
        }
        Some(frames) => Ok(Some(frames)),
        None => Err(Error::new(problems.no_rate, "set data.rate")),
    }
}

#[cfg(test)]
mod tests;
