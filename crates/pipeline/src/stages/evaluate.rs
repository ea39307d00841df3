//! Scores each trial's dictionary on its test rows.

use std::sync::Arc;

use nnksc_core::{Result, some_of};
use nnksc_scores::{ResultRow, Series, TestOutput};
use nnksc_store::Recipe;

use super::context::{Halt, Pipeline, Trained, Trial};
use super::timelines::FindEvents;
use crate::cache::{HeaderOnly, Keyed, Part};
use crate::stage::Stage;

const REVISION: u32 = 3;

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

    /// Gives for each manifest the dictionary's results, and then those of its baselines.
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

        let (labels, sampling) = (self.study.labels(), self.study.sampling().map(Arc::new));
        let series = |method, folds: &[Trained], outputs: &mut dyn Iterator<Item = TestOutput>| {
            let splits = folds.iter().zip(outputs).map(|(trained, output)| {
                let is_copy = |sample| self.study.copies.is_tested_copy(sample);
                output.for_samples(&trained.trial.fold.split.test, labels, is_copy)
            });
            Series { method, splits: splits.collect(), sampling: sampling.clone() }
        };
        let method = if labels.is_some() { "lc-nnksc" } else { "nnksc" };
        let series_of = |folds: &[Trained]| {
            let model = series(method, folds, &mut of_dictionaries);
            let baselines = folds[0].trial.manifest.baselines.iter();
            let baselines =
                baselines.map(|baseline| series(baseline.name(), folds, &mut of_baselines));
            [model].into_iter().chain(baselines).collect()
        };
        Ok(by_manifest.into_iter().map(series_of).collect())
    }

    /// Sums up the series of the study's own manifest, and adds the permutation test and the
    /// scores of the `trained` models' timelines.
    pub fn results(
        &self,
        methods: &[Series],
        trained: &[Trained],
        find_events: FindEvents,
    ) -> Result<Vec<ResultRow>, Halt> {
        let mut rows = Series::rows(methods);
        if let Some(scores) = &rows[0].classification
            && !scores.never_predicted.is_empty()
        {
            self.cache.progress.warn(&format!(
                "the model never predicts {}, so judge it by its balanced accuracy",
                some_of(&scores.never_predicted)
            ));
        }
        if let Some(p_value) = self.permutation_p_value(&methods[0])? {
            rows[0] = rows[0].clone().with_p_value_against_chance(p_value);
        }
        let on_given_spans = self.study.has_given_spans();
        rows.iter_mut().for_each(|row| row.on_given_spans = on_given_spans);
        rows[0].timeline = self.timeline_scores(trained, find_events)?;
        Ok(rows)
    }

    fn score_dictionaries(&self, trained: &[Trained]) -> Result<Vec<TestOutput>, Halt> {
        let parts = trained.iter().map(|trained| Part {
            recipe: self.evaluate_recipe(trained),
            group: trained.trial.kernel_group(),
            steps: 1,
            work: self.scoring_work(trained.trial.manifest, trained.trial.fold),
        });
        self.obtain(
            parts,
            |output: Keyed<TestOutput>| output.value,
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
                Ok(TestOutput::new(assessment, set.labels.as_ref(), Some(map)))
            },
        )
    }
}

impl HeaderOnly for TestOutput {
    const STAGE: Stage = Stage::Evaluate;
}
