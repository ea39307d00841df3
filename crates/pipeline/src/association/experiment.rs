//! `run`, `sweep` and `plan`, for an experiment.

use std::path::Path;

use nnksc_associate::Associator;
use nnksc_core::{Progress, Result};
use nnksc_store::Recipe;
use serde::Serialize;

use super::design::{Design, Patterns};
use super::scores::Scores;
use crate::cache::{Cache, Stored};
use crate::export::write::{Format, Output};
use crate::manifest::{Grid, Manifest, Settings};
use crate::run::Options;
use crate::stage::{Stage, StageReport, Status};

#[derive(Clone, Debug, Serialize)]
pub struct Experiment {
    pub data: &'static str,
    pub patterns: usize,
    pub stages: Vec<StageReport>,
    /// Medians over the seeds. A sweep's best point comes first.
    pub results: Vec<ExperimentRow>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ExperimentRow {
    #[serde(skip_serializing_if = "Settings::is_empty")]
    pub settings: Settings,
    pub method: &'static str,
    pub seeds: usize,
    #[serde(flatten)]
    pub scores: Scores,
}

impl Experiment {
    /// Its header, its rows, and the first column of numbers.
    pub fn table(&self) -> (Vec<String>, Vec<Vec<String>>, usize) {
        let columns = Scores::columns(&Vec::from_iter(self.results.iter().map(|own| &own.scores)));
        let keys = self.results[0].settings.keys().cloned().chain(["method".to_owned()]);
        let rows = self.results.iter().enumerate().map(|(at, row)| {
            let settings =
                row.settings.values().map(|own| own.to_string()).chain([row.method.to_owned()]);
            settings.chain(columns.iter().map(|own| own.1[at].clone())).collect()
        });
        (
            keys.chain(columns.iter().map(|own| own.0.to_owned())).collect(),
            rows.collect(),
            self.results[0].settings.len() + 1,
        )
    }
}

/// The results also go to `out`, if it is given.
pub fn experiment(
    manifest: &Manifest,
    until: Stage,
    out: Option<&Path>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Experiment> {
    let output = out.map(|path| Output::new(path, "results", Format::RECORDS)).transpose()?;
    let (cache, design) = (Cache::new(options, progress), Design::new(manifest)?);
    let results = design.run(&cache, until)?.0;
    output.map(|output| output.records(&results)).transpose()?;
    Ok(design.outcome(&cache, results))
}

pub fn sweep_experiment(
    grid: &Grid,
    out: Option<&Path>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Experiment> {
    let output = out.map(|path| Output::new(path, "results", Format::RECORDS)).transpose()?;
    let (cache, designs) = (
        Cache::new(options, progress),
        grid.points.iter().map(|own| Design::new(&own.manifest)).collect::<Result<Vec<_>>>()?,
    );
    let points = designs.iter().zip(&grid.points).map(|(design, point)| {
        let rows = design.run(&cache, Stage::Evaluate)?.0.into_iter();
        Ok(Vec::from_iter(
            rows.map(|row| ExperimentRow { settings: point.settings.clone(), ..row }),
        ))
    });
    let mut points = points.collect::<Result<Vec<_>>>()?;
    points.sort_by(|a, b| a[0].scores.loss().total_cmp(&b[0].scores.loss()));
    let results = points.concat();
    output.map(|output| output.records(&results)).transpose()?;
    Ok(designs[0].outcome(&cache, results))
}

pub fn plan_experiment(
    manifest: &Manifest,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Experiment> {
    fn plan<T: Stored>(cache: &Cache, recipes: impl Iterator<Item = Recipe>) -> Result<()> {
        let found = recipes
            .map(|own| Ok(cache.lookup::<T>(&own)?.is_some()))
            .collect::<Result<Vec<_>>>()?;
        cache.account(T::STAGE, |report| {
            report.status = if found.contains(&false) { Status::WouldRun } else { Status::Cached }
        });
        Ok(())
    }
    let (cache, design) = (Cache::for_looking(options, progress), Design::new(manifest)?);
    plan::<Patterns>(&cache, (0..design.seeds).map(|seed| design.data_recipe(seed)))?;
    plan::<Associator>(&cache, design.trials().map(|own| design.fit_recipe(own)))?;
    plan::<Scores>(&cache, design.trials().map(|own| design.score_recipe(own)))?;
    Ok(design.outcome(&cache, Vec::new()))
}
