//! The latest prepared frames of a stream, each with its place among the stream's own.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, s};
use nnksc_segment::Boundary;

/// Some prepared frames that are to be coded.
#[derive(Clone, Debug)]
pub struct Cut {
    pub start: Boundary,
    pub end: Boundary,
    pub values: Array2<f64>,
}

/// Frames count from the last break.
#[derive(Default)]
pub(crate) struct Kept {
    start: usize,
    width: usize,
    values: Vec<f64>,
    /// The start of each frame, and the end of the last.
    boundaries: Vec<Boundary>,
}

impl Kept {
    pub fn end(&self) -> usize {
        self.start + self.boundaries.len().saturating_sub(1)
    }

    pub fn push(&mut self, values: ArrayView2<f64>, boundaries: &[Boundary]) {
        self.width = values.ncols();
        self.values.extend(values);
        self.boundaries.pop();
        self.boundaries.extend(boundaries);
    }

    pub fn forget_before(&mut self, frame: usize) {
        let count = frame.min(self.end()).saturating_sub(self.start);
        self.values.drain(..count * self.width);
        self.boundaries.drain(..count);
        self.start += count;
    }

    pub fn start(&self) -> usize {
        self.start
    }

    pub fn boundary(&self, frame: usize) -> Boundary {
        self.boundaries[frame - self.start]
    }

    pub fn cut(&self, frames: Range<usize>) -> Cut {
        let all = ArrayView2::from_shape((self.end() - self.start, self.width), &self.values);
        let rows = frames.start - self.start..frames.end - self.start;
        let values = all.expect("the frames are whole").slice(s![rows, ..]).to_owned();
        Cut { start: self.boundary(frames.start), end: self.boundary(frames.end), values }
    }
}
