//! The baselines' part of the evaluate stage. Each is fitted and scored in one step, under a key
//! that holds only what it depends on, so that a sweep over α computes most of them once.

use std::time::Instant;

use nnksc_config::Describe;
use nnksc_core::{Digest, Result};
use nnksc_estimator::WarmDistances;
use nnksc_eval::Assessment;
use nnksc_eval::baselines::{Baseline, Evidence};
use nnksc_gram::GramMap;
use nnksc_scores::TestOutput;
use nnksc_store::Recipe;

use super::context::{Halt, Pipeline, Trial, seed_digest};
use super::train;
use crate::cache::{Keyed, Part, WithKeys};
use crate::stage::Stage;

const REVISION: u32 = 2;

impl Pipeline<'_> {
    fn baseline_part(&self, baseline: Baseline, trial: &Trial) -> Part {
        let manifest = trial.manifest;
        let (params, settings) =
            baseline.relevant(&manifest.estimator.params, manifest.baseline_settings);
        let recipe = Recipe::new(Stage::Evaluate, REVISION)
            .setting("baseline", baseline.name())
            .with_keys(settings.describe());
        let recipe = self.with_test(recipe, trial);
        let work = self.forecast(manifest, trial.fold).baseline(baseline, &manifest.baselines);
        if baseline.needs_kernel() {
            let recipe =
                self.with_training(recipe, trial, &params).setting("training", train::REVISION);
            return Part { recipe, group: trial.kernel_group(), steps: 1, work };
        }
        let distances = trial.fold.gram_rows().map(|rows| self.distances_digest(trial, rows));
        Part {
            recipe: self
                .with_tuning(recipe, trial)
                .input("training distances", Digest::of_digests(distances)),
            group: Digest::of_digests([
                seed_digest(trial.fold),
                Digest::of_numbers(&trial.blend.factors),
            ]),
            steps: 1,
            work,
        }
    }

    /// The answers of each baseline on the trial beside it.
    pub(super) fn score_baselines(
        &self,
        wanted: &[(Baseline, &Trial)],
    ) -> Result<Vec<TestOutput>, Halt> {
        self.obtain(
            wanted.iter().map(|&(baseline, trial)| self.baseline_part(baseline, trial)),
            |output: Keyed<TestOutput>| output.value,
            || self.load_for_training(),
            |warm_start, part| {
                let (baseline, trial) = wanted[part];
                self.evidence(baseline, trial, &trial.fold.split.test, warm_start)
            },
            |(evidence, map), part| {
                let (baseline, trial) = wanted[part];
                let start = Instant::now();
                let assessment = assess(baseline, trial, evidence);
                self.cache.account(Stage::Evaluate, |report| {
                    let seconds = report.baseline_seconds.entry(baseline.name()).or_default();
                    *seconds += start.elapsed().as_secs_f64();
                });
                self.cache.progress.advance(1);
                let trained = self.study.dataset.labels_of(&trial.fold.fitted);
                Ok(TestOutput::new(assessment, trained.as_ref(), map.as_ref()))
            },
        )
    }

    /// Fits a baseline afresh, as a run would, and asks it about any samples.
    pub fn consult(
        &self,
        baseline: Baseline,
        trial: &Trial,
        asked: &[usize],
    ) -> Result<Assessment> {
        self.load_distances()?;
        let warm_models = self.study.read_warm_models()?;
        let warm_start = self.compare_warm_models(warm_models.as_ref());
        let (evidence, _) = self.evidence(baseline, trial, asked, warm_start.as_ref())?;
        Ok(assess(baseline, trial, &evidence))
    }

    fn evidence(
        &self,
        baseline: Baseline,
        trial: &Trial,
        asked: &[usize],
        warm_start: Option<&WarmDistances>,
    ) -> Result<(Evidence, Option<GramMap>)> {
        self.steps(trial).evidence(baseline, asked, &|fit| self.gram_map(trial, fit), warm_start)
    }
}

fn assess(
    baseline: Baseline,
    Trial { manifest, fold, .. }: &Trial,
    evidence: &Evidence,
) -> Assessment {
    baseline.assess(evidence, &manifest.estimator.params, manifest.baseline_settings, fold.seed)
}
