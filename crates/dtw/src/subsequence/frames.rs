//! A series whose frames lie one after another, which is quicker to go through than a view.

use std::ops::Range;

use ndarray::{ArrayRef2, ArrayView2};

use crate::wavefront::Side;

#[derive(Clone, Copy)]
pub(super) struct Frames<'a> {
    values: &'a [f64],
    frames: usize,
    channels: usize,
}

impl<'a> Frames<'a> {
    /// The array must be row-major.
    pub fn new(array: &'a ArrayRef2<f64>) -> Self {
        let (frames, channels) = array.dim();
        Self { values: array.as_slice().expect("it is row-major"), frames, channels }
    }

    pub fn view(self) -> ArrayView2<'a, f64> {
        ArrayView2::from_shape((self.frames, self.channels), self.values)
            .expect("it has that shape")
    }

    pub fn part(self, frames: Range<usize>) -> Self {
        let values = &self.values[frames.start * self.channels..frames.end * self.channels];
        Self { values, frames: frames.len(), ..self }
    }

    #[inline(always)]
    pub fn frame(self, frame: usize) -> &'a [f64] {
        &self.values[frame * self.channels..][..self.channels]
    }
}

impl Side<f64> for Frames<'_> {
    #[inline(always)]
    fn frames(&self) -> usize {
        self.frames
    }

    #[inline(always)]
    fn channels(&self) -> usize {
        self.channels
    }

    #[inline(always)]
    fn write<'s>(&self, frame: usize, slots: impl Iterator<Item = &'s mut f64>) -> f64 {
        let values = self.frame(frame);
        slots.zip(values).for_each(|(slot, &value)| *slot = value);
        values.iter().map(|value| value * value / 2.0).sum()
    }
}
