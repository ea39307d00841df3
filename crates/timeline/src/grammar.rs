//! How long each state usually lasts, and which follows which without a rest.
//!
//! Nothing is remembered across a rest, so the order of a study's script is not learned.

use serde::{Deserialize, Serialize};

use crate::lessons::{Lessons, Run};

/// A step's score counts 1. Log probabilities count so much beside it.
const DURATION_WEIGHT: f64 = 0.3;
const TRANSITION_WEIGHT: f64 = 0.5;
/// Log durations follow Student's t, whose wide tails let a bout last far longer than any seen.
const DEGREES_OF_FREEDOM: f64 = 4.0;
/// New people vary at least so much in the log of a duration, however alike the known ones were.
const LEAST_SPREAD: f64 = 0.2;
/// Every transition counts as seen so often, and one into or out of a rest so often.
const UNSEEN_COUNT: f64 = 0.1;
const UNSEEN_REST_COUNT: f64 = 0.8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct State {
    /// Idling has none.
    pub class: Option<usize>,
    /// No bout has fewer steps.
    pub shortest: usize,
    /// The mean and the spread of the log of the number of steps.
    log_duration: f64,
    spread: f64,
    /// The score for opening a take, and for following each state.
    opening: f64,
    after: Vec<f64>,
}

pub(crate) fn states(Lessons { classes, runs, .. }: &Lessons) -> Vec<State> {
    let unseen = |from: &Option<usize>, to: &Option<usize>| match from.and(*to) {
        Some(_) => UNSEEN_COUNT,
        None => UNSEEN_REST_COUNT,
    };
    let mut counts: Vec<Vec<_>> =
        classes.iter().map(|from| classes.iter().map(|to| unseen(from, to)).collect()).collect();
    for [before, after] in runs.iter().flat_map(|runs| runs.array_windows()) {
        if after.steps.start <= before.steps.end {
            counts[before.state][after.state] += 1.0;
        }
    }
    let score = |from: usize, to: usize| {
        TRANSITION_WEIGHT * libm::log(counts[from][to] / counts[from].iter().sum::<f64>())
    };
    let state = |(state, &class): (usize, &Option<usize>)| {
        let bouts = runs.iter().flatten().filter(|run| run.state == state);
        let lengths: Vec<_> = bouts.map(|Run { steps, .. }| steps.len()).collect();
        let logs = ndarray::Array1::from_iter(lengths.iter().map(|&steps| libm::log(steps as f64)));
        let shortest = lengths.iter().min().filter(|_| class.is_some());
        let has_rests = classes[0].is_none();
        State {
            class,
            shortest: shortest.map_or(1, |steps| steps.div_ceil(2)),
            log_duration: logs.mean().unwrap_or_default(),
            spread: libm::hypot(logs.std(0.0), LEAST_SPREAD),
            opening: if has_rests && class.is_some() { score(0, state) } else { 0.0 },
            after: (0..classes.len()).map(|from| score(from, state)).collect(),
        }
    };
    classes.iter().enumerate().map(state).collect()
}

impl State {
    /// The score for beginning after a state, or at the start of a take. One rest follows no other.
    pub fn entry(&self, previous: Option<(usize, &State)>) -> f64 {
        match previous {
            None => self.opening,
            Some((_, State { class: None, .. })) if self.class.is_none() => f64::NEG_INFINITY,
            Some((previous, _)) => self.after[previous],
        }
    }

    /// The score for lasting so many steps.
    pub fn lasting(&self, steps: usize) -> f64 {
        if steps < self.shortest { f64::NEG_INFINITY } else { self.at(libm::log(steps as f64)) }
    }

    /// The score for a bout that goes on, and may yet reach its usual duration.
    pub fn lasting_at_least(&self, steps: usize) -> f64 {
        self.at(libm::log(steps as f64).max(self.log_duration))
    }

    fn at(&self, log_steps: f64) -> f64 {
        let square = ((log_steps - self.log_duration) / self.spread).powi(2);
        let density = -(DEGREES_OF_FREEDOM + 1.0) / 2.0 * libm::log1p(square / DEGREES_OF_FREEDOM);
        DURATION_WEIGHT * (density - libm::log(self.spread) - log_steps)
    }

    /// Whether a state that was read from a file suits a model.
    pub fn fits(&self, state_count: usize, class_count: usize) -> bool {
        self.after.len() == state_count
            && self.spread > 0.0
            && self.class.is_none_or(|class| class < class_count)
    }
}
