//! Where the header block has its fields. Its 16-bit words count from 1, as in the specification.

pub(super) const POINTS: usize = 2;
/// The analog samples in each frame, of all channels together.
pub(super) const ANALOG_SAMPLES: usize = 3;
pub(super) const FIRST_FRAME: usize = 4;
pub(super) const LAST_FRAME: usize = 5;
/// The float that multiplies integer coordinates. It is negative in a file of floats.
pub(super) const SCALE: usize = 7;
/// The block at which the frames start.
pub(super) const DATA_START: usize = 9;
/// The samples of one analog channel in each frame.
pub(super) const SAMPLES_PER_FRAME: usize = 10;
/// The frames per second, as a float.
pub(super) const RATE: usize = 11;
/// The key that says how long the events' names are.
pub(super) const EVENT_KEY: usize = 150;
pub(super) const EVENT_COUNT: usize = 151;
/// The first of the events' times, which take two words each.
pub(super) const EVENT_TIMES: usize = 153;
/// The first of the events' names, which take two words each.
pub(super) const EVENT_NAMES: usize = 199;

/// The byte at which a word starts.
pub(super) fn offset(word: usize) -> usize {
    2 * (word - 1)
}
