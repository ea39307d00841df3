//! The latest frames of a stream as they came, each with its time.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, ArrayView2, s};
use nnksc_core::{Recording, Timing};

use crate::prepare::skips::MIN_SKIP_STEP;

/// A time that falls by no more steps than this is of a clock that was set right.
const SLIGHT_FALL: f64 = 10.0;
/// A frame whose time does not rise is put this share of a step after the one before.
const LEAST_STEP: f64 = 0.01;
/// Times within this share of a step from a straight line are even, and were only rounded.
const ROUNDING: f64 = 0.25;

/// Frames count from the start of the stream. Times are in seconds, or in frames with no rate.
pub(super) struct Backlog {
    /// All that the stream says but its frames.
    pub form: Recording,
    /// The first frame that is still kept.
    pub start: usize,
    values: Vec<f64>,
    times: Vec<f64>,
}

impl Backlog {
    pub fn new(first: &Recording) -> Self {
        let form = Recording {
            channels: first.channels.clone(),
            timing: Timing::even(first.timing.rate, first.timing.start),
            skeleton: first.skeleton.clone(),
            up: first.up,
            ..Recording::new(&first.id, Vec::new(), Array2::default((0, first.channels.len())))
        };
        Self { form, start: 0, values: Vec::new(), times: Vec::new() }
    }

    pub fn end(&self) -> usize {
        self.start + self.times.len()
    }

    fn width(&self) -> usize {
        self.form.channels.len()
    }

    /// The usual time from one frame to the next.
    pub fn step(&self) -> f64 {
        self.form.timing.rate.map_or(1.0, f64::recip)
    }

    /// The frame may be the one that is still to come.
    pub fn time_of(&self, frame: usize) -> f64 {
        match self.times.get(frame - self.start) {
            Some(&time) => time,
            None => self.times.last().map_or(self.form.timing.start, |last| last + self.step()),
        }
    }

    /// Adds a frame. One that came late takes its place in time, unless that is before `movable`.
    pub fn push(&mut self, frame: ArrayView1<f64>, time: Option<f64>, movable: usize) {
        let step = self.step();
        let mut time = time.unwrap_or(self.form.timing.start + self.end() as f64 * step);
        let mut place = self.times.len();
        if let Some(&last) = self.times.last().filter(|&&last| time <= last) {
            let is_hole = |&place: &usize| {
                let (before, after) = (self.times[place - 1], self.times[place]);
                before < time && time < after && after - before >= MIN_SKIP_STEP * step
            };
            match (movable - self.start + 1..place).rfind(is_hole) {
                Some(hole) => place = hole,
                None if last - time <= SLIGHT_FALL * step => time = last + LEAST_STEP * step,
                None => {}
            }
        }
        self.times.insert(place, time);
        let offset = place * self.width();
        self.values.splice(offset..offset, frame.iter().copied());
    }

    pub fn forget_before(&mut self, frame: usize) {
        // The last time is needed for the next.
        let count = frame.min(self.end() - 1).saturating_sub(self.start);
        self.times.drain(..count);
        self.values.drain(..count * self.width());
        self.start += count;
    }

    fn times(&self, frames: &Range<usize>) -> &[f64] {
        &self.times[frames.start - self.start..frames.end - self.start]
    }

    fn values(&self, frames: &Range<usize>) -> ArrayView2<'_, f64> {
        let all = ArrayView2::from_shape((self.times.len(), self.width()), &self.values);
        let rows = frames.start - self.start..frames.end - self.start;
        all.expect("each frame has a value for each channel").slice_move(s![rows, ..])
    }

    /// The first of these frames at which the clock starts again.
    pub fn restart_in(&self, frames: &Range<usize>) -> Option<usize> {
        let falls = self.times(frames).array_windows().position(|[before, time]| time <= before);
        falls.map(|before| frames.start + before + 1)
    }

    /// Whether these frames skip some time, or lack a value that an earlier frame has.
    pub fn has_holes(&self, frames: &Range<usize>) -> bool {
        let mut steps = self.times(frames).array_windows().map(|[before, time]| time - before);
        let values = self.values(frames);
        let kept = self.values(&(self.start..frames.end));
        let has_gap = |column: usize| {
            values.column(column).iter().any(|value| value.is_nan())
                && kept.column(column).iter().any(|value| !value.is_nan())
        };
        steps.any(|step| step >= MIN_SKIP_STEP * self.step()) || (0..self.width()).any(has_gap)
    }

    /// The times of these frames since the first of them.
    pub fn timing(&self, frames: &Range<usize>) -> Timing {
        let stamps = self.times(frames);
        let since_first = || stamps.iter().map(|stamp| stamp - stamps[0]);
        let mean_step = (stamps[stamps.len() - 1] - stamps[0]) / (stamps.len() - 1).max(1) as f64;
        let even = || (0..stamps.len()).map(|frame| frame as f64 * mean_step);
        let is_even =
            since_first().zip(even()).all(|(time, due)| (time - due).abs() < ROUNDING * mean_step);
        let times = if is_even { even().collect() } else { since_first().collect() };
        Timing { rate: self.form.timing.rate, start: 0.0, times }
    }

    pub fn recording(&self, frames: &Range<usize>) -> Recording {
        let values = self.values(frames).to_owned();
        Recording { values, timing: self.timing(frames), ..self.form.clone() }
    }
}
