use nnksc_coding::{Dictionary, Learned, Learning, Problem, Pursuit};
use nnksc_core::{Labels, Result};
use nnksc_eval::{Selected, TuneScore, best_of_restarts, refit};
use nnksc_store::{Digest, Recipe};
use serde::{Deserialize, Serialize};

use super::distance::Matrix;
use super::gram::{FoldGrams, Kernel};
use super::split::{self, Fold};
use crate::cache::{Job, Keyed, Stored};
use crate::manifest::keys::{LABEL_RULE, name_of};
use crate::run::Pipeline;
use crate::stage::Stage;

const REVISION: u32 = 1;

/// What a dictionary over some rows is learned from.
pub(crate) struct TrainingSet<'a> {
    pub kernel: Kernel<'a>,
    pub labels: Option<Labels>,
    learning: Learning,
}

impl TrainingSet<'_> {
    pub fn problem(&self) -> Problem<'_> {
        Problem::new(self.kernel.values.view(), self.labels.as_ref(), &self.learning)
    }
}

impl Pipeline<'_> {
    pub fn training_set<'m>(
        &self,
        matrix: &'m Matrix,
        rows: &'m [usize],
    ) -> Result<TrainingSet<'m>> {
        let labels = self.study.labels_of(rows);
        let learning = self.study.manifest.model.resolve(rows.len(), labels.as_ref());
        Ok(TrainingSet { kernel: self.kernel(matrix, rows)?, labels, learning })
    }

    /// α and β enter as the weights that they add up to, so equal sums share one training.
    pub fn train_recipe(&self, fold: &Fold, grams: FoldGrams) -> Recipe {
        let model = &self.study.manifest.model;
        let labels =
            [&fold.split.train, fold.tune(), &fold.fitted].map(|rows| self.study.labels_of(rows));
        let inner = model.resolve(fold.split.train.len(), labels[0].as_ref());
        let Learning { groups, pursuit, lambda, shrink_own_class, max_iterations, .. } =
            model.resolve(fold.fitted.len(), labels[2].as_ref());
        let Pursuit { sparsity, min_gain } = pursuit;
        let groups = [inner.groups, groups].concat();
        Recipe::new(Stage::Train, REVISION)
            .setting(
                "atoms (in a class, if labelled)",
                listed(groups.iter().map(|g| g.atoms as f64)),
            )
            .setting(
                "atoms · model.alpha + model.beta",
                listed(groups.iter().map(|g| g.label_weight)),
            )
            .setting("model.sparsity", sparsity)
            .setting("model.min_gain", min_gain)
            .setting("model.lambda", lambda)
            .setting("model.shrink_own_class", shrink_own_class)
            .setting("model.max_iterations", max_iterations)
            .setting("model.restarts", model.restarts)
            .setting("model.label_rule", name_of(&LABEL_RULE, model.label_rule))
            .input("seed", Digest::of_bytes(&fold.seed.0.to_le_bytes()))
            .input("Gram matrix", Digest::of_digests(grams))
            .input("tune distances", self.distances.fingerprint(fold.tune()))
            .input(
                "labels",
                Digest::of_digests(labels.map(|labels| split::digest_of(labels.as_ref()))),
            )
    }

    pub fn run_train(&self, folds: &[Fold], grams: &[FoldGrams]) -> Result<Vec<Keyed<Selected>>> {
        let recipes: Vec<_> =
            folds.iter().zip(grams).map(|(f, &g)| self.train_recipe(f, g)).collect();
        let steps_each = self.study.manifest.model.restarts;
        self.cache.obtain_all(
            Job { recipes: &recipes, steps_each, at_once: self.resources.folds_at_once },
            |model| model,
            || self.distances.matrix(),
            |matrix, index| self.train(matrix, &folds[index]),
        )
    }

    fn train(&self, matrix: &Matrix, fold: &Fold) -> Result<Selected> {
        let (model, progress) = (&self.study.manifest.model, self.cache.progress);
        let winner = {
            let set = self.training_set(matrix, &fold.split.train)?;
            let tune = self.held_out(&set.kernel, fold.tune());
            best_of_restarts(
                &set.problem(),
                &tune,
                model.restarts,
                model.label_rule,
                fold.seed,
                progress,
            )
        };
        if !fold.has_refit() {
            return Ok(winner);
        }
        // A fixed split's fitted rows are 0, 1, 2, …, so a row's number is its position.
        let whole = self.training_set(matrix, &fold.fitted)?;
        Ok(refit(&whole.problem(), winner, &fold.split.train, fold.seed))
    }
}

/// One number where all are equal, as they usually are.
fn listed(values: impl Iterator<Item = f64>) -> String {
    let values: Vec<_> = values.map(|value| value.to_string()).collect();
    if values.iter().all(|value| *value == values[0]) {
        values[0].clone()
    } else {
        values.join("/")
    }
}

/// The values are the atoms' weights, one atom after another.
#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    /// Each atom's samples, as positions among the fitted rows.
    atoms: Vec<Vec<usize>>,
    iterations: usize,
    converged: bool,
    tune_accuracy: Option<f64>,
    tune_reconstruction_error: f64,
}

impl Stored for Selected {
    const STAGE: Stage = Stage::Train;
    type Header = Header;

    fn encode(&self) -> (Header, Vec<f64>) {
        let Learned { dictionary, iterations, converged } = &self.learned;
        let header = Header {
            atoms: dictionary.atoms.iter().map(|atom| atom.iter().map(|a| a.0).collect()).collect(),
            iterations: *iterations,
            converged: *converged,
            tune_accuracy: self.score.accuracy,
            tune_reconstruction_error: self.score.reconstruction_error,
        };
        (header, dictionary.atoms.iter().flatten().map(|&(_, weight)| weight).collect())
    }

    fn decode(header: Header, values: Vec<f64>) -> Option<Self> {
        let Header { atoms, iterations, converged, tune_accuracy, tune_reconstruction_error } =
            header;
        let mut weights = values.into_iter();
        let atom =
            |samples: Vec<usize>| samples.into_iter().map(|s| Some((s, weights.next()?))).collect();
        let dictionary = Dictionary { atoms: atoms.into_iter().map(atom).collect::<Option<_>>()? };
        let score =
            TuneScore { accuracy: tune_accuracy, reconstruction_error: tune_reconstruction_error };
        Some(Self { learned: Learned { dictionary, iterations, converged }, score })
    }
}
