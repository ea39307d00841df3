//! Says what a run would do, and why, without writing anything.

use std::collections::HashSet;

use nnksc_core::{Progress, Result, count_of};
use nnksc_eval::Selected;
use nnksc_gram::GramMap;
use nnksc_store::{Digest, Recipe};
use serde::Serialize;

use crate::cache::{Cache, Stored};
use crate::manifest::Manifest;
use crate::results::Figures;
use crate::run::{Options, Pipeline, Trial};
use crate::stage::{Stage, Status};
use crate::stages::blend::Blend;
use crate::study::Study;
use crate::summary::DataSummary;

#[derive(Clone, Debug, Serialize)]
pub struct Plan {
    pub data: DataSummary,
    pub stages: Vec<PlannedStage>,
    /// Of the stages that would run: the pairs, the peak memory and the new files.
    pub pairs: usize,
    pub memory_bytes: u64,
    pub disk_bytes: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct PlannedStage {
    pub name: Stage,
    pub status: Status,
    /// Why it would run.
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairs: Option<usize>,
    pub memory_bytes: u64,
    pub disk_bytes: u64,
}

pub fn plan(
    manifest: &Manifest,
    until: Stage,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Plan> {
    let cache = Cache::for_looking(options, progress);
    let mut study = Study::prepare(manifest, &cache, until)?;
    study.look_ahead(&cache, until);
    let pipeline = Pipeline::new(&study, &cache, until)?;
    if let Err(error) = pipeline.check_fits() {
        progress.warn(&format!("a run would be refused: {error}"));
    }
    let mut planner = Planner { pipeline: &pipeline, stages: Vec::new() };
    planner.plan_all()?;
    let mut stages = planner.stages;
    stages.retain(|stage| stage.name <= until);
    Ok(Plan {
        data: study.summary(),
        pairs: stages.iter().filter_map(|stage| stage.pairs).sum(),
        memory_bytes: stages.iter().map(|stage| stage.memory_bytes).max().unwrap_or(0),
        disk_bytes: stages.iter().map(|stage| stage.disk_bytes).sum(),
        stages,
    })
}

struct Planner<'a> {
    pipeline: &'a Pipeline<'a>,
    stages: Vec<PlannedStage>,
}

impl Planner<'_> {
    fn plan_all(&mut self) -> Result<()> {
        let pipeline = self.pipeline;
        self.plan_held(Stage::Ingest);
        self.plan_held(Stage::Segment);
        let (manifest, folds) = (pipeline.study.manifest, &pipeline.study.folds);
        let (mut blends, mut unknown) = (Vec::new(), Vec::new());
        for fold in folds {
            match pipeline.blend_recipe(manifest, fold) {
                None => blends.push(Blend::default()),
                Some(recipe) => match pipeline.cache.lookup::<Blend>(&recipe)? {
                    Some(found) => blends.push(found.value),
                    None => unknown.push(recipe),
                },
            }
        }
        // Until the weights are known, any view may be needed for the test recordings.
        let any = Blend { factors: vec![1.0; pipeline.study.views.len()], ..Blend::default() };
        blends
            .iter()
            .chain(unknown.first().map(|_| &any))
            .for_each(|own| pipeline.distances.adopt(own));
        self.plan_distance();
        self.plan_held(Stage::Split);
        if let Some(recipe) = unknown.first() {
            self.push(Stage::Gram, folds.len(), Some(self.explain(Stage::Gram, recipe)));
            self.plan_parts::<Selected>(folds.iter().map(|_| None))?;
            return self.plan_parts::<Figures>(folds.iter().map(|_| None)).map(drop);
        }

        let trials = Trial::all(&[manifest], folds, &blends);
        let recipes = trials
            .iter()
            .flat_map(|&own| own.gram_rows().map(|rows| Some(pipeline.gram_recipe(own, rows))));
        let grams = self.plan_parts::<GramMap>(recipes)?;
        let with_grams =
            || trials.iter().zip(grams.chunks(2).map(|both| Some([both[0]?, both[1]?])));
        let recipes =
            with_grams().map(|(&trial, grams)| Some(pipeline.train_recipe(trial, grams?)));
        let models = self.plan_parts::<Selected>(recipes)?;
        let own =
            trials.iter().zip(models).map(|(&t, model)| Some(pipeline.evaluate_recipe(t, model?)));
        let baselines = manifest.baselines.iter().flat_map(|&baseline| {
            with_grams()
                .map(move |(&trial, grams)| pipeline.baseline_recipe(baseline, trial, grams))
        });
        self.plan_parts::<Figures>(own.chain(baselines)).map(drop)
    }

    /// These stages have already been worked out in memory, to check the input.
    fn plan_held(&mut self, stage: Stage) {
        let reason = self.pipeline.cache.held(stage).map(|recipe| self.explain(stage, &recipe));
        self.push(stage, usize::from(reason.is_some()), reason);
    }

    fn plan_distance(&mut self) {
        let views = &self.pipeline.distances;
        let missing: Vec<_> = views.missing_pairs().collect();
        let (pairs, distances) = missing
            .iter()
            .copied()
            .zip(&views.each)
            .rev()
            .max_by_key(|own| own.0)
            .expect("there is a view");
        let in_views = match missing.iter().filter(|&&own| own > 0).count() {
            count @ 2.. => format!(" in {count} views"),
            _ => String::new(),
        };
        let reason = (pairs > 0).then(|| {
            let cause = match distances.new_series_count() {
                0 => "not stored yet".to_owned(),
                all if all == distances.series_count() => {
                    self.explain(Stage::Distance, distances.folder.recipe())
                }
                new => count_of(new, "new recording"),
            };
            format!("{cause}: {}{in_views}", count_of(pairs, "pair"))
        });
        self.push(Stage::Distance, missing.iter().sum(), reason);
        self.stages.last_mut().expect("it was just pushed").pairs = Some(pairs);
    }

    /// Gives the digest of each part that is cached. A recipe is `None` when it hangs on the
    /// output of a part that is not, which a dry run cannot know.
    fn plan_parts<T: Stored>(
        &mut self,
        recipes: impl Iterator<Item = Option<Recipe>>,
    ) -> Result<Vec<Option<Digest>>> {
        let (mut reason, mut unknown, mut missing) = (None, 0, HashSet::new());
        let digests = recipes.map(|recipe| {
            let Some(recipe) = recipe else {
                unknown += 1;
                reason.get_or_insert_with(|| {
                    format!("follows {}", Stage::ALL[T::STAGE as usize - 1])
                });
                return Ok(None);
            };
            let found = self.pipeline.cache.lookup::<T>(&recipe)?;
            if found.is_none() {
                missing.insert(recipe.key());
                reason.get_or_insert_with(|| self.explain(T::STAGE, &recipe));
            }
            Ok(found.map(|found| found.digest))
        });
        let digests = digests.collect::<Result<_>>()?;
        self.push(T::STAGE, unknown + missing.len(), reason);
        Ok(digests)
    }

    /// How a recipe differs from the most similar one in the cache.
    fn explain(&self, stage: Stage, recipe: &Recipe) -> String {
        let cache = self.pipeline.cache;
        if cache.is_forced(stage) {
            return "forced".to_owned();
        }
        let earlier = cache.store.recent_recipes(recipe);
        match earlier.iter().map(|earlier| recipe.changes_since(earlier)).min_by_key(Vec::len) {
            Some(changes) if !changes.is_empty() => changes.join("; "),
            _ => "not stored yet".to_owned(),
        }
    }

    fn push(&mut self, name: Stage, parts: usize, reason: Option<String>) {
        let resources = &self.pipeline.resources;
        self.stages.push(PlannedStage {
            name,
            status: if parts > 0 { Status::WouldRun } else { Status::Cached },
            reason,
            pairs: None,
            memory_bytes: if parts > 0 { resources.memory(name) } else { 0 },
            disk_bytes: resources.disk(name, parts),
        });
    }
}
