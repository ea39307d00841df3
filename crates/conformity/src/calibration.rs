//! Turns how far a recording departs into the share of held-out recordings that depart as far.

use crate::statistics::{largest, median, quantile};

/// The overall distance is measured against that which this share of the class stays within.
const USUAL_SHARE: f64 = 0.95;
/// One deviation, or the duration, makes a recording as unusual as that only at so many times the
/// class's most extreme. Both have long tails, and would otherwise use up the false alarms.
const BEYOND_EXTREME: f64 = 1.5;
/// A duration is never called unusual within this factor, even in a class of one length.
const USUAL_DURATIONS: f64 = 1.25;

/// Three ways in which a recording can depart. None is negative.
#[derive(Clone, Copy)]
pub(crate) struct Distances {
    /// From its neighbours, over all channels.
    pub overall: f64,
    /// The strength of its strongest deviation.
    pub strongest: f64,
    /// How far the logarithm of its duration is from the usual.
    pub duration: f64,
}

pub(crate) struct Calibration {
    yardsticks: Distances,
    /// The scores of the held-out recordings, in ascending order.
    scores: Vec<f64>,
}

impl Distances {
    fn score(self, yardsticks: Self) -> f64 {
        let ratio = |distance: f64, yardstick: f64| distance / yardstick.max(f64::EPSILON);
        largest([
            ratio(self.overall, yardsticks.overall),
            ratio(self.strongest, yardsticks.strongest),
            ratio(self.duration, yardsticks.duration),
        ])
    }
}

impl Calibration {
    /// There is at least one held-out recording.
    pub fn new(held_out: &[Distances]) -> Self {
        let all = |kind: fn(&Distances) -> f64| held_out.iter().map(kind);
        let durations = BEYOND_EXTREME * largest(all(|distances| distances.duration));
        let yardsticks = Distances {
            overall: quantile(all(|distances| distances.overall), USUAL_SHARE),
            strongest: BEYOND_EXTREME * largest(all(|distances| distances.strongest)),
            duration: durations.max(USUAL_DURATIONS.ln()),
        };
        let mut scores =
            Vec::from_iter(held_out.iter().map(|distances| distances.score(yardsticks)));
        scores.sort_by(f64::total_cmp);
        Self { yardsticks, scores }
    }

    pub fn is_unusual_duration(&self, distances: Distances) -> bool {
        distances.duration > self.yardsticks.duration
    }

    /// The recording counts as one more of the held-out ones. The share is interpolated between
    /// their scores, and falls exponentially past the last, so that it still ranks what lies beyond.
    pub fn conformity(&self, distances: Distances) -> f64 {
        let (scores, score) = (&self.scores, distances.score(self.yardsticks));
        let below = scores.partition_point(|&other| other < score);
        let Some(&before) = scores[..below].last() else { return 1.0 };
        let part = match scores.get(below) {
            Some(after) => (after - score) / (after - before),
            None => ((before - score) / self.tail_length()).exp(),
        };
        ((scores.len() - below) as f64 + part) / (scores.len() + 1) as f64
    }

    /// By how much the upper half of the scores exceeds their median, on average.
    fn tail_length(&self) -> f64 {
        let (middle, upper) =
            (median(self.scores.iter().copied()), &self.scores[self.scores.len() / 2..]);
        (upper.iter().sum::<f64>() / upper.len() as f64 - middle).max(f64::EPSILON)
    }
}
