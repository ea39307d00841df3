//! Scores each trial's dictionary on its test rows.

use nnksc_core::Result;
use nnksc_scores::{Figures, Series};
use nnksc_store::Recipe;

use super::context::{Halt, Pipeline, Trained, Trial};
use crate::cache::{HeaderOnly, Keyed, Part};
use crate::stage::Stage;

const REVISION: u32 = 2;

impl Pipeline<'_> {
    /// The model's digest covers its recipe, and so every setting that coding needs.
    fn evaluate_recipe(&self, Trained { trial, model }: &Trained) -> Recipe {
        self.with_test(Recipe::new(Stage::Evaluate, REVISION), trial).input("model", model.digest)
    }

    pub(super) fn with_test(&self, recipe: Recipe, trial: &Trial) -> Recipe {
        let test = &trial.fold.split.test;
        recipe
            .input("test distances", self.distances_digest(trial, test))
            .input("test labels", self.labels_digest(test))
    }

    /// Gives for each manifest the dictionary's figures, and then those of its baselines.
    pub fn evaluate(&self, trained: &[Trained]) -> Result<Vec<Vec<Series>>, Halt> {
        let by_manifest: Vec<_> =
            trained.chunk_by(|a, b| std::ptr::eq(a.trial.manifest, b.trial.manifest)).collect();
        let mut of_dictionaries = self.score_dictionaries(trained)?.into_iter();
        let wanted = by_manifest.iter().flat_map(|&folds| {
            let baselines = folds[0].trial.manifest.baselines.iter();
            baselines
                .flat_map(move |&baseline| folds.iter().map(move |fold| (baseline, &fold.trial)))
        });
        let mut of_baselines = self.score_baselines(&Vec::from_iter(wanted))?.into_iter();

        let method = if self.study.labels().is_some() { "lc-nnksc" } else { "nnksc" };
        let series_of = |folds: &[Trained]| {
            let splits = of_dictionaries.by_ref().take(folds.len()).collect();
            let baselines = folds[0].trial.manifest.baselines.iter().map(|baseline| Series {
                method: baseline.name(),
                splits: of_baselines.by_ref().take(folds.len()).collect(),
            });
            [Series { method, splits }].into_iter().chain(baselines).collect()
        };
        Ok(by_manifest.into_iter().map(series_of).collect())
    }

    fn score_dictionaries(&self, trained: &[Trained]) -> Result<Vec<Figures>, Halt> {
        let parts = trained.iter().map(|trained| Part {
            recipe: self.evaluate_recipe(trained),
            group: trained.trial.kernel_group(),
            steps: 1,
        });
        self.obtain(
            parts,
            |figures: Keyed<Figures>| figures.value,
            || self.load_distances(),
            |(), part| {
                let trial = &trained[part].trial;
                let basis = self.steps(trial).basis(&|fit| self.gram_map(trial, fit))?;
                Ok((basis.training_set(), basis.held_out(&trial.fold.split.test), basis.map))
            },
            |(set, test, map), part| {
                let trained = &trained[part];
                let assessment = self.steps(&trained.trial).assess(set, trained.selected(), test);
                self.cache.progress.advance(1);
                Ok(Figures::new(&assessment.scores, Some(map)))
            },
        )
    }
}

impl HeaderOnly for Figures {
    const STAGE: Stage = Stage::Evaluate;
}
