//! Runs the stages in order.

use std::path::PathBuf;

use nnksc_core::{Progress, Result};
use nnksc_dtw::Level;
use serde::Serialize;

use crate::cache::{Cache, Job, Part};
use crate::chosen::Chosen;
use crate::manifest::Manifest;
use crate::resources::{Resources, check_room};
use crate::results::{ResultRow, Series};
use crate::shard::Shard;
use crate::stage::{Stage, StageReport};
use crate::stages::blend::Blend;
use crate::stages::distance::Views;
use crate::stages::split::Fold;
use crate::stages::train::Model;
use crate::study::Study;
use crate::summary::DataSummary;

/// How to run. None of this changes a result.
#[derive(Clone, Debug)]
pub struct Options {
    pub artifacts: PathBuf,
    /// Stages to compute even if they are cached.
    pub force: Vec<Stage>,
    pub simd: Level,
    /// Does only its share: of the distances in a run that stops there, or of a sweep's points.
    pub shard: Option<Shard>,
}

impl Options {
    pub fn new(artifacts: PathBuf) -> Self {
        Self { artifacts, force: Vec::new(), simd: Level::fastest(), shard: None }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub data: DataSummary,
    pub stages: Vec<StageReport>,
    /// Empty when the run stopped before `evaluate`.
    pub results: Vec<ResultRow>,
    /// For each split. Empty where the manifest leaves nothing to choose.
    pub chosen: Vec<Chosen>,
}

pub fn run(
    manifest: &Manifest,
    until: Stage,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Outcome> {
    let cache = Cache::new(options, progress);
    let mut study = Study::prepare(manifest, &cache, until)?;
    study.look_ahead(&cache, until);
    let pipeline = Pipeline::new(&study, &cache, until)?;
    let products = pipeline.run(&[manifest], &study.folds)?;
    pipeline.finish()?;
    Ok(pipeline.outcome(&products))
}

pub(crate) struct Pipeline<'a> {
    pub study: &'a Study<'a>,
    pub cache: &'a Cache<'a>,
    pub distances: Views<'a>,
    pub resources: Resources,
    pub until: Stage,
}

/// One split under one manifest's settings.
#[derive(Clone, Copy)]
pub(crate) struct Trial<'a> {
    pub fold: &'a Fold,
    pub manifest: &'a Manifest,
    pub blend: &'a Blend,
}

impl<'a> Trial<'a> {
    /// Manifest by manifest.
    pub fn all(manifests: &[&'a Manifest], folds: &'a [Fold], blends: &'a [Blend]) -> Vec<Self> {
        let pairs =
            manifests.iter().flat_map(|&manifest| folds.iter().map(move |fold| (manifest, fold)));
        pairs.zip(blends).map(|((manifest, fold), blend)| Self { fold, manifest, blend }).collect()
    }
}

/// Each is empty where its stage did not run.
pub(crate) struct Products {
    /// These three are for each trial.
    pub blends: Vec<Blend>,
    pub chosen: Vec<Chosen>,
    pub models: Vec<Model>,
    /// For each manifest: the dictionary's figures, and then its baselines'.
    pub series: Vec<Vec<Series>>,
}

impl<'a> Pipeline<'a> {
    /// `study` was prepared for `until`. Nothing is written yet.
    pub fn new(study: &'a Study, cache: &'a Cache, until: Stage) -> Result<Self> {
        let distances = cache.timed(Stage::Distance, || Views::scan(study, cache, until))?;
        let resources = Resources::estimate(study, &distances);
        Ok(Self { study, cache, distances, resources, until })
    }

    pub fn check_memory(&self, memory: u64) -> Result<()> {
        self.resources.check_fits(memory).map_err(|error| error.in_file(&self.study.manifest.path))
    }

    /// Of the disk, it counts only what is certain: the recordings and the missing distances.
    pub fn check_fits(&self) -> Result<()> {
        self.check_memory(self.resources.memory(self.until))?;
        let pairs =
            if self.until >= Stage::Distance { self.distances.missing_pairs().sum() } else { 0 };
        let recordings = usize::from(self.cache.held(Stage::Ingest).is_some());
        let bytes = self.resources.disk(Stage::Distance, pairs)
            + self.resources.disk(Stage::Ingest, recordings);
        check_room(
            &self.cache.options.artifacts,
            bytes,
            "free some, as with `nnksc cache prune`, or name another folder with --artifacts",
        )
    }

    /// Checks the distances that no stage had to read.
    pub fn finish(&self) -> Result<()> {
        self.stage(Stage::Distance, || self.distances.verify())
    }

    /// The manifests agree with the study's on the data, the distances and the splits.
    pub fn run(&self, manifests: &[&Manifest], folds: &[Fold]) -> Result<Products> {
        self.check_fits()?;
        self.cache.commit()?;
        self.stage(Stage::Distance, || self.distances.run())?;
        let blends = self.stage(Stage::Gram, || self.run_blends(manifests, folds))?;
        blends.iter().for_each(|blend| self.distances.adopt(blend));
        self.stage(Stage::Distance, || self.distances.run())?;
        let trials = Trial::all(manifests, folds, &blends);
        let grams = self.stage(Stage::Gram, || self.run_gram(&trials))?;
        let models = self.stage(Stage::Train, || self.run_train(&trials, &grams))?;
        let series = self.stage(Stage::Evaluate, || {
            let own = self.run_evaluate(&trials, &grams, &models)?;
            let mut others = self.run_baselines(&trials, &grams)?;
            let method = if self.study.labels.is_some() { "lc-nnksc" } else { "nnksc" };
            let series = |(manifest, own): (&&Manifest, &[_])| {
                let baselines = manifest.baselines.iter().map(|&baseline| Series {
                    method: baseline.name(),
                    splits: others.entry(baseline).or_default().drain(..folds.len()).collect(),
                });
                [Series { method, splits: own.to_vec() }].into_iter().chain(baselines).collect()
            };
            Ok(manifests.iter().zip(own.chunks(folds.len())).map(series).collect())
        })?;
        let chosen = trials
            .iter()
            .zip(&models)
            .filter_map(|(&trial, model)| Chosen::new(self.study, trial, model))
            .collect();
        Ok(Products { blends, chosen, models, series })
    }

    pub fn job(&self, parts: impl Iterator<Item = Part>) -> Job {
        // With landmarks, one split's rows take most of the memory, and keep all cores busy.
        let shares_at_once = if self.study.landmarks.is_some() { 1 } else { usize::MAX };
        Job { parts: parts.collect(), at_once: self.resources.folds_at_once, shares_at_once }
    }

    fn stage<T: Default>(&self, stage: Stage, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if stage <= self.until { self.cache.timed(stage, work) } else { Ok(T::default()) }
    }

    pub fn outcome(&self, products: &Products) -> Outcome {
        let results = products.series.iter().flatten().map(Series::row).collect();
        let mut stages = self.cache.reports();
        stages.retain(|stage| stage.name <= self.until);
        Outcome { data: self.study.summary(), stages, results, chosen: products.chosen.clone() }
    }
}
