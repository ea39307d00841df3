//! Reads a clock that ticks more slowly than the frames come, so that several share each stamp.
//!
//! Only a frame at which the stamp changes has a known time, as the first and the last tick are
//! seen in part.

use std::ops::Range;

use super::steps::{SKIP_IN_STEPS, median, pace, share, usual_rise};

/// A clock that repeats fewer of its stamps than this only stutters.
const MIN_REPEATS: f64 = 0.1;
/// A tick lasts at least this many frames. Shorter ones lie within bursts.
const MIN_TICK_IN_FRAMES: f64 = 0.9;

/// Whether many frames share their stamps with others.
pub(crate) fn repeats(stamps: &[f64]) -> bool {
    stamps.len() > 1 && share(stamps, |step| step == 0.0) >= MIN_REPEATS
}

/// The seconds between the stamps of a coarse clock, and `None` for any other.
pub(super) fn tick(stamps: &[f64]) -> Option<f64> {
    if !repeats(stamps) {
        return None;
    }
    usual_rise(stamps).filter(|&tick| tick >= MIN_TICK_IN_FRAMES * pace(stamps))
}

/// A coarse clock, whose stamps are in order.
pub(super) struct Coarse<'a> {
    pub stamps: &'a [f64],
    pub tick: f64,
    /// The number of steps from the first frame to each.
    pub places: &'a [f64],
}

impl Coarse<'_> {
    /// The seconds from one frame to the next, if the stamps tell.
    pub fn step(&self) -> Option<f64> {
        let Self { stamps, places, tick } = *self;
        let (mut seconds, mut steps) = (0.0, 0.0);
        for stretch in self.stretches() {
            let mut changes = self.changes(stretch);
            if let (Some(first), Some(last)) = (changes.next(), changes.next_back()) {
                seconds += stamps[last] - stamps[first];
                steps += places[last] - places[first];
            }
        }
        if steps > 0.0 {
            return Some(seconds / steps);
        }
        // No tick is known to be whole. Parts of seconds would give a rate that is far too low.
        let lengths = || stamps.chunk_by(|a, b| a == b).map(<[f64]>::len);
        let longest = lengths().max()?;
        (tick < 1.0 || lengths().all(|length| length == longest)).then(|| tick / longest as f64)
    }

    /// The time of each frame. Where the stamps leave out a tick, whole steps are left out.
    pub fn times(&self, step: f64) -> Vec<f64> {
        let mut times = Vec::with_capacity(self.stamps.len());
        let mut zero = None;
        for stretch in self.stretches() {
            let zero_by = |frame: usize| self.stamps[frame] - self.places[frame] * step;
            let found = median(self.changes(stretch.clone()).map(zero_by))
                .unwrap_or_else(|| zero_by(stretch.start));
            let zero = zero.get_or_insert(found);
            if found - *zero > self.tick / 2.0 {
                *zero += step * ((found - *zero) / step).round();
            }
            times.extend(self.places[stretch].iter().map(|place| *zero + place * step));
        }
        times
    }

    /// The runs of frames in which no tick is left out.
    fn stretches(&self) -> impl Iterator<Item = Range<usize>> {
        let runs =
            self.stamps.chunk_by(|earlier, later| later - earlier < SKIP_IN_STEPS * self.tick);
        runs.scan(0, |end, run| {
            *end += run.len();
            Some(*end - run.len()..*end)
        })
    }

    /// The frames of a stretch, after its first, at which the stamp changes.
    fn changes(&self, stretch: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        (stretch.start + 1..stretch.end)
            .filter(|&frame| self.stamps[frame] > self.stamps[frame - 1])
    }
}
