//! How a stream is divided into blocks.

use crate::prepare::{Preparation, Standard, skips};

/// Frames that stand for a second where there is no rate.
const NOMINAL_RATE: f64 = 50.0;
/// Each block gives this many seconds of new frames, and at least this many frames.
const HOP_SECONDS: f64 = 0.25;
const LEAST_HOP: f64 = 4.0;
/// A stream waits no longer than this for a gap to end.
const LONGEST_WAIT_SECONDS: f64 = 1.0;
/// The filter before resampling settles within so many of the new frames.
const ANTI_ALIAS_FRAMES: f64 = 5.0;
/// After this many periods of its cutoff, a filter has forgotten all but a 5000th of an end.
const FILTER_PERIODS: f64 = 2.0;
/// A block with a gap reaches this far back, to learn how its markers move together. A sensor's
/// dropout may then be as long as in a long take.
const HISTORY_SECONDS: f64 = 10.0;

/// Lengths in frames.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// The new frames of each block.
    pub hop: usize,
    /// The frames on either side of those, which are prepared with them and then dropped.
    pub margin: usize,
    pub history: usize,
}

impl Pace {
    /// For a stream at this `rate`. The lengths in seconds are the same at any.
    pub fn new(settings: &Preparation, standard: &Standard, rate: Option<f64>) -> Self {
        let second = standard.rate.unwrap_or(NOMINAL_RATE);
        let gap = (skips::limit(settings, standard.rate) as f64).min(LONGEST_WAIT_SECONDS * second);
        let smoothing = settings.smooth.map_or(0.0, |cutoff| FILTER_PERIODS * second / cutoff);
        let margin = (gap + 1.0).max(ANTI_ALIAS_FRAMES) + smoothing + settings.differentiate as f64;

        let speed = rate.zip(standard.rate).map_or(1.0, |(rate, standard)| rate / standard);
        let frames = |length: f64| ((length.round() * speed).round() as usize).max(1);
        Self {
            hop: frames((HOP_SECONDS * second).max(LEAST_HOP)),
            margin: frames(margin),
            history: frames((HISTORY_SECONDS * second).max(margin)),
        }
    }
}
