//! Time as a figure shows it: in seconds, or in frames where the recordings have no rate.

use nnksc_report::{Axis, Spacing, number};
use nnksc_study::CutRecordings;

#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub rate: Option<f64>,
}

impl Clock {
    pub fn of(cut: &CutRecordings) -> Self {
        Self { rate: cut.recordings().report.standard.rate }
    }

    /// The place on the axis after so many frames.
    pub fn at(self, frames: f64) -> f64 {
        frames / self.rate.unwrap_or(1.0)
    }

    /// An axis that reaches from 0 to so many frames.
    pub fn axis(self, frames: f64) -> Axis {
        let axis = match self.rate {
            Some(_) => Axis::named("seconds"),
            None => Axis::named("frames").spaced(Spacing::Whole),
        };
        axis.covering([0.0, self.at(frames)])
    }

    /// So many frames, as "2.5 s" or "75 frames".
    pub fn length(self, frames: f64) -> String {
        format!("{}\u{a0}{}", self.amount(frames), if self.rate.is_some() { "s" } else { "frames" })
    }

    /// Two numbers of frames, as "1.2 to 2.5 s". Equal ones are written once.
    pub fn range(self, least: f64, most: f64) -> String {
        match self.amount(least) {
            amount if amount == self.amount(most) => self.length(most),
            amount => format!("{amount} to {}", self.length(most)),
        }
    }

    fn amount(self, frames: f64) -> String {
        if self.rate.is_some() { number(self.at(frames)) } else { format!("{frames:.0}") }
    }
}
