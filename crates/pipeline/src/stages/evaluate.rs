use nnksc_core::Result;
use nnksc_eval::assess;
use nnksc_store::{Digest, Recipe};

use super::gram::Grams;
use super::split;
use super::train::Model;
use crate::cache::{HeaderOnly, Keyed, Part};
use crate::results::Figures;
use crate::run::{Pipeline, Trial};
use crate::stage::Stage;

const REVISION: u32 = 2;

impl Pipeline<'_> {
    /// The model's digest covers its recipe, and so every setting that coding needs.
    pub fn evaluate_recipe(&self, trial: Trial, model: Digest) -> Recipe {
        self.with_test(Recipe::new(Stage::Evaluate, REVISION), trial).input("model", model)
    }

    pub fn with_test(&self, recipe: Recipe, trial: Trial) -> Recipe {
        let test = &trial.fold.split.test;
        recipe
            .input("test distances", self.distances.fingerprint(trial.blend, test))
            .input("test labels", split::digest_of(self.study.labels_of(test).as_ref()))
    }

    pub fn run_evaluate(
        &self,
        trials: &[Trial],
        grams: &[Grams],
        models: &[Model],
    ) -> Result<Vec<Figures>> {
        let parts = trials.iter().zip(grams).zip(models).map(|((&trial, &grams), model)| Part {
            recipe: self.evaluate_recipe(trial, model.digest),
            group: trial.kernel_group(grams),
            steps: 1,
        });
        self.cache.obtain_all(
            self.job(parts),
            |figures: Keyed<Figures>| figures.value,
            || self.distances.loaded(),
            |views, index| {
                let fold = trials[index].fold;
                let basis = self.basis(views, trials[index], &fold.fitted)?;
                Ok((basis.training_set(), basis.held_out(&fold.split.test), basis.map))
            },
            |(set, test, map), index| {
                let verdict =
                    assess(set, &trials[index].manifest.model, &models[index].value, test);
                self.cache.progress.advance(1);
                Ok(Figures::new(&verdict.scores, Some(map)))
            },
        )
    }
}

impl HeaderOnly for Figures {
    const STAGE: Stage = Stage::Evaluate;
}
