//! The cycles that were found, and where each begins and ends.

use std::ops::Range;

/// The most that is added to each end of a movement, as a share of its length.
pub(crate) const WIDEST_MARGIN: f64 = 0.125;
/// A rest is no pause unless it takes more than this share of a movement's length from each side.
const BRIEF_REST: f64 = 0.125;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cycle {
    pub frames: Range<usize>,
    /// Whether the start or the end of the recording cuts much of it off.
    pub is_partial: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// They are in order, and never overlap.
    pub cycles: Vec<Cycle>,
    /// About the share of the movement's variance that its repeating explains.
    pub quality: f32,
}

impl Found {
    /// The frames in the cycles, each counted by how well it is explained.
    pub fn explained(&self) -> f32 {
        self.quality * self.cycles.iter().map(|cycle| cycle.frames.len()).sum::<usize>() as f32
    }
}

/// The frames in which the body is away from rest.
pub(crate) struct Movement {
    pub frames: Range<f64>,
    pub is_partial: bool,
}

/// Gives each movement its slow start and end, which are the `margin`'s share of its length.
/// Neighbours with no pause between them meet half way.
pub(crate) fn with_margins(movements: &[Movement], margin: f64, frame_count: usize) -> Vec<Cycle> {
    let last_frame = frame_count as f64;
    let length = |frames: &Range<f64>| frames.end - frames.start;
    let reach = |frames: &Range<f64>| (margin + BRIEF_REST) * length(frames);
    let meeting = |before: &Range<f64>, after: &Range<f64>| {
        let is_brief = after.start - before.end <= reach(before) + reach(after);
        is_brief.then(|| before.end.midpoint(after.start))
    };
    let cycles = movements.iter().enumerate().map(|(position, Movement { frames, is_partial })| {
        let start = match movements[..position].last() {
            Some(before) => meeting(&before.frames, frames),
            None => (frames.start <= reach(frames)).then_some(0.0),
        };
        let end = match movements.get(position + 1) {
            Some(after) => meeting(frames, &after.frames),
            None => (last_frame - frames.end <= reach(frames)).then_some(last_frame),
        };
        let start = start.unwrap_or(frames.start - margin * length(frames));
        let end = end.unwrap_or(frames.end + margin * length(frames));
        Cycle { frames: start.round() as usize..end.round() as usize, is_partial: *is_partial }
    });
    cycles.filter(|cycle| !cycle.frames.is_empty()).collect()
}
