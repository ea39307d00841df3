//! The stretches in which the body is away from the pose in which it began and ended.

use std::ops::Range;

use crate::pose::{Pose, mean, mean_square, moving_mean, quantile};

/// Heights are shares of the distance from rest that this share of the poses stay within.
const USUAL_TOP: f32 = 0.98;
/// Where the body is nearly always at rest, they are shares of this much of the largest distance.
const LEAST_TOP: f32 = 0.3;
/// Above this height the body is away from rest.
const AWAY: f32 = 0.3;
/// An excursion must reach this height.
const LEAST_HEIGHT: f32 = 0.4;
/// Two peaks belong to one movement unless the height between them falls below this.
const RETURNED: f32 = 0.22;
/// Below this height the body is at rest.
const AT_REST: f32 = 0.1;
/// The recording must begin and end below this height.
const HIGHEST_END: f32 = 0.25;
/// Rougher excursions are noise.
const MOST_ROUGHNESS: f32 = 0.03;
/// The mean of the excursions' directions must be this long, or they are different movements.
const LEAST_AGREEMENT: f32 = 0.65;
/// A body that goes further than this to the other side swings about its rest.
const MOST_OVERSHOOT: f32 = 0.25;
/// One movement swings about its rest at most so many times.
const MOST_SWINGS: usize = 3;
/// It then needs ends below this height, and less than this roughness.
const HIGHEST_END_OF_SWINGS: f32 = 0.08;
const MOST_ROUGHNESS_OF_SWINGS: f32 = 0.01;
/// So many excursions are no rare events.
const MANY: usize = 24;

pub(crate) struct Excursions {
    /// The poses that are far from rest, in order.
    stretches: Vec<Range<usize>>,
    /// Each smoothed pose, measured from rest.
    offsets: Vec<Pose>,
    /// Each one's length, as a share of the usual largest.
    heights: Vec<f32>,
    /// The mean square of what smoothing took away, in the same measure.
    roughness: f32,
}

impl Excursions {
    /// `memory` is in poses.
    pub fn new(poses: &[Pose], memory: usize) -> Self {
        let smooth = moving_mean(poses, (memory / 2).max(3));
        let heights_over = |rest: Pose| {
            let lengths = Vec::from_iter(smooth.iter().map(|&pose| (pose - rest).length()));
            let reached = |share| quantile(lengths.iter().copied(), share);
            let top = reached(USUAL_TOP).max(LEAST_TOP * reached(1.0)).max(f32::MIN_POSITIVE);
            (Vec::from_iter(lengths.iter().map(|length| length / top)), top)
        };
        let ends = mean(&[smooth[0], smooth[smooth.len() - 1]]);
        let (heights, _) = heights_over(ends);
        let near = smooth.iter().zip(heights).filter(|&(_, height)| height < AWAY);
        let rest = mean(&Vec::from_iter(near.map(|(&pose, _)| pose).chain([ends])));
        let (heights, top) = heights_over(rest);

        let mut stretches = Vec::new();
        let mut start = 0;
        for run in heights.chunk_by(|&a, &b| (a > AWAY) == (b > AWAY)) {
            if run.iter().any(|&height| height > LEAST_HEIGHT) {
                stretches.push(start..start + run.len());
            }
            start += run.len();
        }
        let noise = mean_square(poses.iter().zip(&smooth).map(|(&pose, &smooth)| pose - smooth));
        let offsets = smooth.into_iter().map(|pose| (pose - rest) * top.recip()).collect();
        Self { stretches, offsets, heights, roughness: noise / top.powi(2) }
    }

    /// Whether the body is seldom at rest, or never for long.
    pub fn is_restless(&self) -> bool {
        let away: usize = self.stretches.iter().map(Range::len).sum();
        self.stretches.len() >= MANY || 4 * away > 3 * self.heights.len()
    }

    /// A typical run of `count` excursions, with some rest on each side. There must be two such.
    pub fn typical(&self, count: usize) -> Option<Range<usize>> {
        let stretches = &self.stretches;
        if stretches.len() < 2 * count {
            return None;
        }
        let run = |first: usize| stretches[first].start..stretches[first + count - 1].end;
        let mut firsts = Vec::from_iter(0..=stretches.len() - count);
        firsts.sort_by_key(|&first| run(first).len());
        // The runs that are true cycles span no pause, and so are the shortest.
        let first = firsts[firsts.len() / (2 * count)];
        let run = run(first);
        let margin = (AWAY * run.len() as f32) as usize;
        let before = stretches[..first].last().map_or(0, |other| other.end.midpoint(run.start));
        let after = stretches
            .get(first + count)
            .map_or(self.heights.len(), |other| other.start.midpoint(run.end));
        Some(run.start.saturating_sub(margin).max(before)..(run.end + margin).min(after))
    }

    /// The movements, if the recording is plainly some that each leave rest and return to it.
    pub fn movements(&self) -> Option<Vec<Range<usize>>> {
        let Self { stretches, heights, offsets, .. } = self;
        let whole = stretches.first()?.start..stretches.last()?.end;
        let end_height = heights[0].max(heights[heights.len() - 1]);
        let direction = |stretch: &Range<usize>| mean(&offsets[stretch.clone()]).unit();
        let outward = mean(&Vec::from_iter(stretches.iter().map(direction)));
        let inward = outward.unit() * -1.0;
        let overshoot = offsets.iter().map(|offset| offset.dot(inward)).fold(0.0, f32::max);
        if self.roughness > MOST_ROUGHNESS || end_height > HIGHEST_END {
            return None;
        }
        let gap = |before: &Range<usize>, after: &Range<usize>| &heights[before.end..after.start];
        let stays_away =
            |before: &_, after: &_| gap(before, after).iter().all(|&height| height > RETURNED);
        let joined =
            stretches.chunk_by(stays_away).map(|peaks| peaks[0].start..peaks[peaks.len() - 1].end);
        let movements = Vec::from_iter(joined.map(|movement| self.widened(movement)));
        let returns_often = 2 * movements.len() >= stretches.len();
        if outward.length() >= LEAST_AGREEMENT && overshoot < MOST_OVERSHOOT && returns_often {
            return Some(movements);
        }
        // A velocity or an acceleration swings through its rest within one movement.
        let is_one = stretches.len() <= MOST_SWINGS
            && stretches
                .array_windows()
                .all(|[before, after]| 4 * gap(before, after).len() < whole.len())
            && end_height < HIGHEST_END_OF_SWINGS
            && self.roughness < MOST_ROUGHNESS_OF_SWINGS;
        is_one.then(|| vec![self.widened(whole)])
    }

    /// Follows a stretch down its two flanks to rest.
    fn widened(&self, mut poses: Range<usize>) -> Range<usize> {
        let descends =
            |from: usize, to: usize| (AT_REST..self.heights[from]).contains(&self.heights[to]);
        while poses.start > 0 && descends(poses.start, poses.start - 1) {
            poses.start -= 1;
        }
        while poses.end < self.heights.len() && descends(poses.end - 1, poses.end) {
            poses.end += 1;
        }
        poses
    }
}
