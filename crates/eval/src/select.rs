//! Trains several times and keeps the dictionary that does best on the tune rows.

use std::cmp::Ordering;

use nnksc_coding::{
    Dictionary, LabelRule, Learned, Problem, Schedule, learn, reconstruction_error,
};
use nnksc_core::{Progress, Seed};
use rayon::prelude::*;

use crate::assess::HeldOut;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TuneScore {
    /// `None` without labels.
    pub accuracy: Option<f64>,
    pub reconstruction_error: f64,
}

impl TuneScore {
    /// Better scores sort first: by accuracy, and then by the lower error.
    pub fn rank(&self, other: &Self) -> Ordering {
        let by_accuracy = other.accuracy.unwrap_or(0.0).total_cmp(&self.accuracy.unwrap_or(0.0));
        by_accuracy.then(self.reconstruction_error.total_cmp(&other.reconstruction_error))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Selected {
    pub learned: Learned,
    pub score: TuneScore,
}

/// `progress` advances by one for each restart, of which there is at least one.
pub fn best_of_restarts(
    problem: &Problem,
    tune: &HeldOut,
    restarts: usize,
    rule: LabelRule,
    seed: Seed,
    progress: &dyn Progress,
) -> Selected {
    let attempt = |restart| {
        let schedule = Schedule::UntilStalled(&tune.samples);
        let learned = learn(problem, &Dictionary::default(), schedule, seed.derive(restart));
        let score = score(problem, &learned.dictionary, tune, rule);
        progress.advance(1);
        (restart, Selected { learned, score })
    };
    let attempts = (0..restarts.max(1)).into_par_iter().with_max_len(1).map(attempt);
    let best = attempts.min_by(|a, b| a.1.score.rank(&b.1.score).then(a.0.cmp(&b.0)));
    best.expect("there is at least one restart").1
}

/// The final fit of a fixed split: the winner goes on for as many iterations again, on a problem
/// that also holds the tune rows. `positions` says where its own samples are in that problem.
pub fn refit(whole: &Problem, winner: Selected, positions: &[usize], seed: Seed) -> Selected {
    let Learned { mut dictionary, iterations, converged } = winner.learned;
    for (sample, _) in dictionary.atoms.iter_mut().flatten() {
        *sample = positions[*sample];
    }
    let mut learned = learn(whole, &dictionary, Schedule::Iterations(iterations), seed);
    learned.converged &= converged;
    Selected { learned, score: winner.score }
}

fn score(problem: &Problem, dictionary: &Dictionary, tune: &HeldOut, rule: LabelRule) -> TuneScore {
    let codes = problem.coder(dictionary).code_new(&tune.samples);
    let accuracy = tune.accuracy(&codes, problem, dictionary, rule);
    TuneScore { accuracy, reconstruction_error: reconstruction_error(&codes) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accuracy_ranks_first_and_error_breaks_ties() {
        let score = |accuracy, reconstruction_error| TuneScore { accuracy, reconstruction_error };
        assert!(score(Some(0.9), 0.5).rank(&score(Some(0.8), 0.1)).is_lt());
        assert!(score(Some(0.9), 0.1).rank(&score(Some(0.9), 0.2)).is_lt());
        assert!(score(None, 0.3).rank(&score(None, 0.2)).is_gt());
    }
}
