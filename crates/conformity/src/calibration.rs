//! Turns how far a recording departs into the share of held-out recordings that depart as far.

use crate::band::MIN_STRENGTH;
use crate::statistics::{largest, median, quantile};

/// A recording is unusual where fewer than this share of the class depart as far.
const UNUSUAL_SHARE: f64 = 0.05;
/// A single deviation makes it so at so many times the class's strongest. Those have a long tail,
/// and a lower limit would use up the false alarms.
const BEYOND_STRONGEST: f64 = 1.5;
/// The same for its duration, in which one person can differ from all others.
const BEYOND_DURATIONS: f64 = 2.0;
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
    /// Where each distance becomes unusual.
    limits: Distances,
    /// The overall distances of the held-out recordings, in ascending order.
    scores: Vec<f64>,
}

impl Calibration {
    /// There is at least one held-out recording.
    pub fn new(held_out: &[Distances]) -> Self {
        let all = |kind: fn(&Distances) -> f64| held_out.iter().map(kind);
        let mut scores = Vec::from_iter(all(|distances| distances.overall));
        scores.sort_by(f64::total_cmp);
        let durations = BEYOND_DURATIONS * largest(all(|distances| distances.duration));
        let strongest = BEYOND_STRONGEST * largest(all(|distances| distances.strongest));
        let limits = Distances {
            overall: quantile(scores.iter().copied(), 1.0 - UNUSUAL_SHARE).max(f64::EPSILON),
            strongest: strongest.max(MIN_STRENGTH),
            duration: durations.max(USUAL_DURATIONS.ln()),
        };
        Self { limits, scores }
    }

    pub fn is_unusual_duration(&self, distances: Distances) -> bool {
        distances.duration > self.limits.duration
    }

    /// The overall distance, unless another is further beyond its limit.
    fn score(&self, Distances { overall, strongest, duration }: Distances) -> f64 {
        let excess = (strongest / self.limits.strongest).max(duration / self.limits.duration);
        if excess > 1.0 { overall.max(excess * self.limits.overall) } else { overall }
    }

    /// The recording counts as one more of the held-out ones. The share is interpolated between
    /// their scores, and falls exponentially past the last, so that it still ranks what lies beyond.
    pub fn conformity(&self, distances: Distances) -> f64 {
        let (scores, score) = (&self.scores, self.score(distances));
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
