//! Cuts a recording, or labelled spans of it, into segments.

mod changes;
mod cycles;
mod signal;

use std::ops::Range;

use ndarray::s;
use nnksc_core::{Duration, Error, Recording, Result};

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
    /// Of a window, or of the shortest segment between changes.
    pub length: Option<Duration>,
    /// From one window's start to the next.
    pub step: Option<Duration>,
    /// The rough length of a cycle.
    pub period: Option<Duration>,
    /// Whether a span in which no cycle is found is cut into windows.
    pub falls_back_on_windows: bool,
}

impl Cutting {
    /// The segments within `frames`, in order. There may be none.
    pub fn cut(&self, recording: &Recording, frames: Range<usize>) -> Result<Vec<Range<usize>>> {
        let in_frames = |name: &str, duration: Option<Duration>| {
            let Some(duration) = duration else { return Ok(None) };
            let (problem, remedy) = match duration.frames(recording.timing.rate) {
                Some(frames @ 1..) => return Ok(Some(frames)),
                Some(_) => (
                    "is shorter than a frame",
                    "lengthen it, or check the rate with `nnksc inspect`",
                ),
                None => ("is in seconds, but the recording has no rate", "set data.rate"),
            };
            Err(Error::new(format!("segment.{name} {problem}"), remedy))
        };
        let (length, rate) = (in_frames("length", self.length)?, recording.timing.rate);
        let windows = || {
            let length = length.unwrap_or(rate.unwrap_or(NOMINAL_RATE).round().max(2.0) as usize);
            let starts = (0..(frames.len() + 1).saturating_sub(length))
                .step_by(in_frames("step", self.step)?.unwrap_or(length));
            Ok(starts.map(|start| start..start + length).collect())
        };
        let pose =
            || signal::pose(recording.values.slice(s![frames.clone(), ..]), &recording.channels);
        let found: Result<Vec<_>> = match self.method {
            Method::Spans => return Ok(vec![frames]),
            Method::Windows => windows(),
            Method::Cycles => {
                match cycles::find(&pose(), in_frames("period", self.period)?, rate) {
                    none if none.is_empty() && self.falls_back_on_windows => windows(),
                    cycles => Ok(cycles),
                }
            }
            Method::Changes => Ok(changes::find(&pose(), length, rate)),
        };
        Ok(found?.into_iter().map(|own| frames.start + own.start..frames.start + own.end).collect())
    }
}

#[cfg(test)]
mod tests;
