//! Finds the frames of a prepared sample in its file.

use std::ops::Range;

use ndarray::ArrayView2;
use nnksc_core::Timing;

use crate::predictor::Sample;

/// A prepared sample, and where it lies in its file.
#[derive(Clone)]
pub struct Located<'a> {
    pub values: ArrayView2<'a, f64>,
    /// Its frames in the file, counted from 0.
    pub frames: Range<usize>,
    /// The file's timing.
    pub timing: &'a Timing,
}

impl<'a> Located<'a> {
    /// The sample is of a recording, and no row of distances.
    pub(super) fn of_sample(Sample { place, take, values, .. }: &'a Sample) -> Self {
        let located = place.start_frame.zip(place.end_frame).zip(take.as_ref());
        let ((first, last), take) = located.expect("it has frames");
        Self { values: values.view(), frames: first - 1..last, timing: &take.timing }
    }

    /// The frames that some prepared ones have in the file. There is at least one.
    pub(super) fn in_file(&self, prepared: &Range<usize>) -> Range<usize> {
        let start = self.boundary(prepared.start).min(self.frames.end - 1);
        start..self.boundary(prepared.end).max(start + 1)
    }

    /// Where a prepared frame is on an axis: in seconds or, without a rate, in the file's frames from 1.
    pub(super) fn place_of(&self, prepared: usize) -> f64 {
        self.time_of(prepared).unwrap_or_else(|| (self.boundary(prepared) + 1) as f64)
    }

    /// The time at which a prepared frame begins, if the file has a rate.
    fn time_of(&self, prepared: usize) -> Option<f64> {
        let (start, end) =
            (self.timing.time_of(self.frames.start)?, self.timing.time_of(self.frames.end)?);
        Some(start + (end - start) * prepared as f64 / self.values.nrows() as f64)
    }

    /// Prepared frames are even in time, and the file's may have another rate or skip some.
    fn boundary(&self, prepared: usize) -> usize {
        let Range { start, end } = self.frames;
        match self.time_of(prepared).and_then(|time| self.timing.frame_at(time)) {
            Some(frame) => frame.clamp(start as i64, end as i64) as usize,
            None => start + prepared * (end - start) / self.values.nrows(),
        }
    }
}
