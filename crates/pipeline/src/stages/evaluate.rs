use nnksc_core::Result;
use nnksc_eval::{Extremes, Selected, assess};
use nnksc_store::{Digest, Recipe};

use super::distance::Matrix;
use super::split::{self, Fold};
use crate::cache::{Job, Keyed, Stored};
use crate::results::Figures;
use crate::run::Pipeline;
use crate::stage::Stage;

const REVISION: u32 = 1;

impl Pipeline<'_> {
    /// The model's digest covers its recipe, and so every setting that coding needs.
    pub fn evaluate_recipe(&self, fold: &Fold, model: Digest) -> Recipe {
        let test = &fold.split.test;
        Recipe::new(Stage::Evaluate, REVISION)
            .input("model", model)
            .input("test distances", self.distances.fingerprint(test))
            .input("test labels", split::digest_of(self.study.labels_of(test).as_ref()))
    }

    pub fn run_evaluate(&self, folds: &[Fold], models: &[Keyed<Selected>]) -> Result<Vec<Figures>> {
        let recipes: Vec<_> = folds
            .iter()
            .zip(models)
            .map(|(f, model)| self.evaluate_recipe(f, model.digest))
            .collect();
        self.cache.obtain_all(
            Job { recipes: &recipes, steps_each: 1, at_once: self.resources.folds_at_once },
            |figures: Keyed<Figures>| figures.value,
            || self.distances.matrix(),
            |matrix, index| self.evaluate(matrix, &folds[index], &models[index].value),
        )
    }

    fn evaluate(&self, matrix: &Matrix, fold: &Fold, model: &Selected) -> Result<Figures> {
        let set = self.training_set(matrix, &fold.fitted)?;
        let test = self.held_out(&set.kernel, &fold.split.test);
        let (dictionary, map) = (&model.learned.dictionary, &set.kernel.map);
        let scores =
            assess(&set.problem(), dictionary, &test, self.study.manifest.model.label_rule);
        self.cache.progress.advance(1);
        let best = |figure: Option<Extremes>| figure.map(|figure| figure.best);
        let worst = |figure: Option<Extremes>| figure.map(|figure| figure.worst);
        Ok(Figures {
            accuracy: scores.accuracy,
            reconstruction_error: Some(scores.reconstruction_error),
            train_reconstruction_error: Some(scores.train_reconstruction_error),
            best_sp: best(scores.train_sp),
            worst_sp: worst(scores.train_sp),
            test_best_sp: best(scores.test_sp),
            test_worst_sp: worst(scores.test_sp),
            best_ds: best(scores.ds),
            worst_ds: worst(scores.ds),
            atoms: Some(dictionary.atoms.len() as f64),
            atoms_per_code: Some(scores.atoms_per_code),
            empty_codes: Some(scores.empty_codes as f64),
            clamped_residuals: Some(scores.clamped_residuals as f64),
            tune_accuracy: model.score.accuracy,
            tune_reconstruction_error: Some(model.score.reconstruction_error),
            iterations: Some(model.learned.iterations as f64),
            sigma: Some(map.sigma),
            negative_eigenvalues: Some(map.negative_count() as f64),
            negative_eigenvalue_share: Some(map.negative_share()),
            converged: model.learned.converged,
        })
    }
}

impl Stored for Figures {
    const STAGE: Stage = Stage::Evaluate;
    type Header = Self;

    fn encode(&self) -> (Self, Vec<f64>) {
        (self.clone(), Vec::new())
    }

    fn decode(header: Self, _: Vec<f64>) -> Option<Self> {
        Some(header)
    }
}
