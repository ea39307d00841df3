//! Runs the stages in order.

use std::path::PathBuf;

use nnksc_core::{Progress, Result};
use nnksc_dtw::Level;
use nnksc_eval::Selected;
use serde::Serialize;

use crate::cache::{Cache, Keyed};
use crate::manifest::Manifest;
use crate::resources::Resources;
use crate::results::{Figures, ResultRow};
use crate::stage::{Stage, StageReport};
use crate::stages::distance::Distances;
use crate::stages::split::Fold;
use crate::study::{DataSummary, Study};

/// How to run. None of this changes a result.
#[derive(Clone, Debug)]
pub struct Options {
    pub artifacts: PathBuf,
    /// Stages to compute even if they are cached.
    pub force: Vec<Stage>,
    pub simd: Level,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub data: DataSummary,
    pub stages: Vec<StageReport>,
    /// Empty when the run stopped before `evaluate`.
    pub results: Vec<ResultRow>,
}

pub fn run(
    manifest: &Manifest,
    until: Stage,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Outcome> {
    let cache = Cache::new(options, progress);
    let study = Study::prepare(manifest, &cache, until)?;
    let pipeline = Pipeline::new(&study, &cache, until);
    let products = pipeline.run(&study.folds)?;
    Ok(pipeline.outcome(&products))
}

pub(crate) struct Pipeline<'a> {
    pub study: &'a Study<'a>,
    pub cache: &'a Cache<'a>,
    pub distances: Distances<'a>,
    pub resources: Resources,
    pub until: Stage,
}

/// One of each for every fold, or none where the stage did not run.
pub(crate) struct Products {
    pub models: Vec<Keyed<Selected>>,
    pub figures: Vec<Figures>,
}

impl<'a> Pipeline<'a> {
    /// `study` was prepared for `until`. Nothing is written yet.
    pub fn new(study: &'a Study, cache: &'a Cache, until: Stage) -> Self {
        let distances = cache.timed(Stage::Distance, || Distances::scan(study, cache));
        let resources = Resources::estimate(study, distances.series_count());
        Self { study, cache, distances, resources, until }
    }

    pub fn check_fits(&self, memory: u64) -> Result<()> {
        self.resources.check_fits(memory).map_err(|error| error.in_file(&self.study.manifest.path))
    }

    pub fn run(&self, folds: &[Fold]) -> Result<Products> {
        self.check_fits(self.resources.memory(self.until))?;
        self.cache.commit()?;
        self.stage(Stage::Distance, || self.distances.run())?;
        let grams = self.stage(Stage::Gram, || self.run_gram(folds))?;
        let models = self.stage(Stage::Train, || self.run_train(folds, &grams))?;
        let figures = self.stage(Stage::Evaluate, || self.run_evaluate(folds, &models))?;
        Ok(Products { models, figures })
    }

    fn stage<T: Default>(&self, stage: Stage, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if stage <= self.until { self.cache.timed(stage, work) } else { Ok(T::default()) }
    }

    pub fn outcome(&self, products: &Products) -> Outcome {
        let method = if self.study.labels.is_some() { "lc-nnksc" } else { "nnksc" };
        let row = (!products.figures.is_empty()).then(|| ResultRow::new(method, &products.figures));
        let mut stages = self.cache.reports();
        stages.retain(|stage| stage.name <= self.until);
        Outcome { data: self.study.summary(), stages, results: row.into_iter().collect() }
    }
}
