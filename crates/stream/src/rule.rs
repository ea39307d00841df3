//! How a model cuts a stream, and how late that makes its rows.

use std::fmt;

use nnksc_core::{Result, count_of};
use nnksc_estimator::{Preprocessor, RecordingInput};
use nnksc_segment::{Method, WindowSize};
use nnksc_timeline::Labeller;
use serde::Serialize;

use crate::text::HEAD_FRAMES;

#[derive(Clone, Copy)]
pub enum Rule<'a> {
    Bouts(&'a Labeller),
    Windows(WindowSize),
}

/// A row comes out at most this long after its end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Delay {
    /// They are at the model's rate.
    pub frames: usize,
    pub seconds: Option<f64>,
}

impl<'a> Rule<'a> {
    /// The preprocessor is the input's, perhaps with a user's changes. Cycles and changes are found
    /// from a whole take, so windows of the usual length stand in for them.
    pub fn of(input: &'a RecordingInput, preprocessor: &Preprocessor) -> Result<Self> {
        if let Some(labeller) = input.labeller_for(preprocessor) {
            return Ok(Self::Bouts(labeller));
        }
        let cutting = preprocessor.segmenting.cutting;
        Ok(Self::Windows(match cutting.filter(|cutting| cutting.method == Method::Windows) {
            Some(cutting) => cutting.window_size(preprocessor.standard.rate)?,
            None => {
                let length = input.lengths().median;
                WindowSize { length, step: length }
            }
        }))
    }

    pub fn delay(self, Preprocessor { preparation, standard, .. }: &Preprocessor) -> Delay {
        let of_cutting = match self {
            Self::Bouts(labeller) => labeller.delay(),
            Self::Windows(size) => size.length,
        };
        let frames = (preparation.live_delay(standard) + of_cutting).max(HEAD_FRAMES);
        Delay { frames, seconds: standard.rate.map(|rate| frames as f64 / rate) }
    }
}

impl fmt::Display for Delay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frames = count_of(self.frames, "frame");
        match self.seconds {
            Some(seconds) => write!(f, "{seconds:.2} s ({frames})"),
            None => f.write_str(&frames),
        }
    }
}
