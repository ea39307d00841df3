//! Trains several times and keeps the dictionary that does best on the tune rows.

use std::cmp::Ordering;

use nnksc_coding::{
    Dictionary, Learned, Params, Schedule, WarmAtom, clustered, learn, reconstruction_error,
};
use nnksc_core::{Progress, Seed};
use rayon::prelude::*;

use crate::metrics::accuracy;
use crate::predict::predict;
use crate::training_data::{ExtraSamples, Refit, TrainingData, TrainingSet};

/// How well a model does on the tune rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TuneScore {
    /// `None` without labels.
    pub accuracy: Option<f64>,
    /// `None` for a baseline that reconstructs nothing.
    pub reconstruction_error: Option<f64>,
}

impl TuneScore {
    /// Better scores sort first: by accuracy, and then by the lower error.
    pub fn rank(&self, other: &Self) -> Ordering {
        // Means of equal accuracies, summed in another order, differ in their last bits.
        let accuracy = |score: &Self| (score.accuracy.unwrap_or(0.0) * 1e12).round();
        let error = |score: &Self| score.reconstruction_error.unwrap_or(0.0);
        accuracy(other).total_cmp(&accuracy(self)).then(error(self).total_cmp(&error(other)))
    }
}

/// The dictionary that was kept, and its score on the tune rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Selected {
    pub learned: Learned,
    pub score: TuneScore,
    /// The settings that cross-validation chose, if it was run.
    pub tuned: Option<Tuned>,
}

/// The settings that cross-validation can choose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuned {
    pub atom_share: Option<f64>,
    pub sparsity: usize,
    pub beta: f64,
}

impl Selected {
    /// The settings that the dictionary was trained with, given the manifest's.
    pub fn params(&self, given: &Params) -> Params {
        self.tuned.map_or(*given, |Tuned { atom_share, sparsity, beta }| Params {
            atom_share,
            sparsity,
            beta,
            ..*given
        })
    }
}

/// Learns the final dictionary of one split. `progress` advances by one for each restart.
pub fn train_dictionary(
    data: &TrainingData,
    params: &Params,
    seed: Seed,
    progress: &dyn Progress,
) -> Selected {
    let (winner, score) = best_restart(data, params, seed, progress);
    if data.refit.is_none() && data.extra.tuning == 0 {
        return Selected { learned: winner.learned, score, tuned: None };
    }
    // The winner goes on for as many iterations again, with the tune rows.
    let Learned { dictionary, iterations, converged, tune_errors } = winner.learned;
    let learning = data.fitted().learning(params);
    let problem = data.fitted().problem(&learning).with_extra_rows(data.extra.rows_for_fit(true));
    let start = match &data.refit {
        Some(_) if winner.began_clustered => clustered(&problem),
        Some(Refit { positions, .. }) => reindexed(dictionary, positions),
        None => dictionary,
    };
    let mut learned = learn(&problem, &start, Schedule::Iterations(iterations), seed);
    learned.converged &= converged;
    learned.tune_errors = tune_errors;
    Selected { learned, score, tuned: None }
}

/// The dictionary that [`train_dictionary`] ends with, where the iterations are fixed and there is
/// one start, from clusters. It needs no tune rows, and has no score on them.
pub fn train_untuned(
    set: &TrainingSet,
    extra: &ExtraSamples,
    params: &Params,
    iterations: usize,
    seed: Seed,
) -> Selected {
    let learning = set.learning(params);
    let problem = set.problem(&learning).with_extra_rows(extra.rows_for_fit(true));
    let learned = learn(&problem, &clustered(&problem), Schedule::Iterations(iterations), seed);
    Selected { learned, score: TuneScore::default(), tuned: None }
}

struct Restart {
    learned: Learned,
    began_clustered: bool,
}

fn best_restart(
    data: &TrainingData,
    params: &Params,
    seed: Seed,
    progress: &dyn Progress,
) -> (Restart, TuneScore) {
    let TrainingData { train, tune, warm_atoms, extra, iterations, .. } = data;
    let learning = train.learning(params);
    let labels = train.labels.as_ref();
    let problem = train.problem(&learning).with_extra_rows(extra.rows_for_fit(false));
    best_of(params.restarts, seed, |restart_seed| {
        let is_first = restart_seed == seed.derive(0);
        let start = if is_first && params.starts_clustered {
            clustered(&problem)
        } else {
            Dictionary::default()
        };
        let start = if is_first { WarmAtom::take_over(warm_atoms, &problem, start) } else { start };
        let began_clustered = is_first && params.starts_clustered && warm_atoms.is_empty();
        let schedule =
            iterations.map_or(Schedule::UntilStalled(&tune.samples), Schedule::Iterations);
        let learned = learn(&problem, &start, schedule, restart_seed);
        let codes = problem.coder(&learned.dictionary).code_new(&tune.samples);
        let predicted = predict(&codes, &learned.dictionary, labels, params.label_rule);
        progress.advance(1);
        let accuracy = accuracy(&predicted, labels, tune.labels.as_ref());
        let reconstruction_error = Some(reconstruction_error(&codes));
        (Restart { learned, began_clustered }, TuneScore { accuracy, reconstruction_error })
    })
}

/// Makes at least one attempt, and gives the first of those with the best score.
pub(crate) fn best_of<T: Send>(
    restarts: usize,
    seed: Seed,
    attempt: impl Fn(Seed) -> (T, TuneScore) + Sync,
) -> (T, TuneScore) {
    let restarts = (0..restarts.max(1)).into_par_iter().with_max_len(1);
    let attempts = restarts.map(|restart| (restart, attempt(seed.derive(restart))));
    let best = attempts.min_by(|(restart, (_, score)), (other_restart, (_, other_score))| {
        score.rank(other_score).then(restart.cmp(other_restart))
    });
    let (_, best) = best.expect("there is at least one restart");
    best
}

/// The same atoms over a larger set, in which their samples are at `positions`.
pub(crate) fn reindexed(mut dictionary: Dictionary, positions: &[usize]) -> Dictionary {
    for (sample, _) in dictionary.atoms.iter_mut().flatten() {
        *sample = positions[*sample];
    }
    dictionary
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accuracy_ranks_first_and_error_breaks_ties() {
        let score = |accuracy, error| TuneScore { accuracy, reconstruction_error: Some(error) };
        assert!(score(Some(0.9), 0.5).rank(&score(Some(0.8), 0.1)).is_lt());
        assert!(score(Some(0.9), 0.1).rank(&score(Some(0.9), 0.2)).is_lt());
        assert!(score(Some(0.3), 0.1).rank(&score(Some(0.1 + 0.2), 0.2)).is_lt());
        assert!(score(None, 0.3).rank(&score(None, 0.2)).is_gt());
    }
}
