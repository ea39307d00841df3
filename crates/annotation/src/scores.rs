//! How well the found timelines of some takes agree with the true ones.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::event::TestedTake;
use crate::matching::{Comparison, Hit};

/// What becomes of the frames that no true event holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unlabelled {
    /// They are a class of their own, in which nothing is to be found.
    Scored,
    /// They are neither right nor wrong.
    LeftOut,
}

/// All takes are pooled, and each counts once for every split that tests it. The figures in
/// seconds and minutes need a rate for every take.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TimelineScores {
    pub frame_accuracy: f64,
    /// The frame accuracy of always giving the commonest answer, which may be no label.
    pub frame_chance: f64,
    pub event_f1: f64,
    pub event_precision: f64,
    pub event_recall: f64,
    pub true_events: usize,
    /// The found events that match a true one.
    pub hits: usize,
    /// The found events that match none.
    pub false_alarms: usize,
    pub false_alarms_per_minute: Option<f64>,
    /// The mean absolute errors of the hits.
    pub start_error_frames: Option<f64>,
    pub end_error_frames: Option<f64>,
    pub start_error_seconds: Option<f64>,
    pub end_error_seconds: Option<f64>,
    /// The number of distinct takes.
    pub takes: usize,
    pub unlabelled_frames: Unlabelled,
    pub per_class: Vec<ClassEvents>,
    /// What was scored. It is too long for a list of results.
    #[serde(skip)]
    pub tested: Vec<TestedTake>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ClassEvents {
    pub label: String,
    pub true_events: usize,
    pub hits: usize,
    pub false_alarms: usize,
}

/// A sum of lengths of time.
#[derive(Clone, Copy)]
struct Time {
    frames: usize,
    seconds: Option<f64>,
}

impl Time {
    const ZERO: Self = Self { frames: 0, seconds: Some(0.0) };

    fn add(&mut self, frames: usize, rate: Option<f64>) {
        self.frames += frames;
        self.seconds = self.seconds.zip(rate).map(|(sum, rate)| sum + frames as f64 / rate);
    }
}

impl TimelineScores {
    pub fn new(tested: Vec<TestedTake>, unlabelled: Unlabelled) -> Self {
        let [mut scored, mut start_errors, mut end_errors] = [Time::ZERO; 3];
        let mut right_frames = 0;
        let mut frames_by_label = BTreeMap::<Option<String>, usize>::new();
        let mut classes = BTreeMap::<String, ClassEvents>::new();
        for take in &tested {
            let comparison = match unlabelled {
                Unlabelled::Scored => Comparison::of_all_frames(take),
                Unlabelled::LeftOut => Comparison::of_labelled_frames(take),
            };
            let matches = comparison.matches();
            scored.add(comparison.frames, take.rate);
            right_frames += matches.right_frames;
            *frames_by_label.entry(None).or_default() += comparison.unlabelled_frames();
            for event in &comparison.truth {
                *frames_by_label.entry(Some(event.label.clone())).or_default() +=
                    event.frames.len();
                classes.entry(event.label.clone()).or_default().true_events += 1;
            }
            for Hit { truth, found } in matches.hits {
                classes.entry(truth.label.clone()).or_default().hits += 1;
                start_errors.add(truth.frames.start.abs_diff(found.frames.start), take.rate);
                end_errors.add(truth.frames.end.abs_diff(found.frames.end), take.rate);
            }
            for event in matches.false_alarms {
                classes.entry(event.label.clone()).or_default().false_alarms += 1;
            }
        }

        let per_class = classes.into_iter().map(|(label, class)| ClassEvents { label, ..class });
        let per_class: Vec<_> = per_class.collect();
        let total = |count: fn(&ClassEvents) -> usize| per_class.iter().map(count).sum::<usize>();
        let true_events = total(|class| class.true_events);
        let hits = total(|class| class.hits);
        let false_alarms = total(|class| class.false_alarms);
        let per_hit = |sum: f64| (hits > 0).then(|| sum / hits as f64);
        let minutes = scored.seconds.map(|seconds| seconds / 60.0).filter(|&minutes| minutes > 0.0);
        Self {
            frame_accuracy: share(right_frames, scored.frames),
            frame_chance: share(frames_by_label.into_values().max().unwrap_or(0), scored.frames),
            event_f1: share(2 * hits, true_events + hits + false_alarms),
            event_precision: share(hits, hits + false_alarms),
            event_recall: share(hits, true_events),
            true_events,
            hits,
            false_alarms,
            false_alarms_per_minute: minutes.map(|minutes| false_alarms as f64 / minutes),
            start_error_frames: per_hit(start_errors.frames as f64),
            end_error_frames: per_hit(end_errors.frames as f64),
            start_error_seconds: start_errors.seconds.and_then(per_hit),
            end_error_seconds: end_errors.seconds.and_then(per_hit),
            takes: BTreeSet::from_iter(tested.iter().map(|take| take.position)).len(),
            unlabelled_frames: unlabelled,
            per_class,
            tested,
        }
    }

    /// Each tested take once, as the first split that tests it has it, in the study's order.
    pub fn first_tests(&self) -> Vec<&TestedTake> {
        let mut takes = Vec::from_iter(&self.tested);
        takes.sort_by_key(|take| (take.position, take.split));
        takes.dedup_by_key(|take| take.position);
        takes
    }
}

/// A share of nothing is 0.
fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
