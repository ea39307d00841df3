//! How long the training samples are, which says what to make of a new take's length.

/// A recording is one movement unless it is this many times as long as any sample in training.
const LONG_TAKE_FACTOR: f64 = 1.5;

/// They are in prepared frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lengths {
    pub median: usize,
    /// A longer take is cut, and a longer bout is coded by so many of its first frames.
    pub longest_movement: usize,
}

impl Lengths {
    /// There is at least one sample.
    pub(crate) fn of(mut lengths: Vec<usize>) -> Self {
        lengths.sort_unstable();
        let longest_movement = (LONG_TAKE_FACTOR * lengths[lengths.len() - 1] as f64) as usize;
        Self { median: lengths[lengths.len() / 2], longest_movement }
    }
}
