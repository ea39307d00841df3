//! Runs every point of a grid. The cache does the sharing: points whose recipes are equal at some
//! stage get one artifact there, and a point that is stored is never computed again.

mod ranking;

pub use ranking::{Headline, SweepRow};

use std::path::Path;

use nnksc_core::{Progress, Result};
use nnksc_store::Digest;
use serde::Serialize;

use crate::cache::Cache;
use crate::export::write::{Format, Output};
use crate::manifest::{Grid, Point};
use crate::run::{Options, Pipeline};
use crate::stage::{Stage, StageReport};
use crate::stages::split;
use crate::study::Study;
use crate::summary::DataSummary;
use ranking::Scored;

/// Keys that begin so leave the samples, the distances and the splits as they are.
const DOWNSTREAM: [&str; 4] = ["gram.sigma", "model.", "baselines.", "evaluate.baselines"];
/// Points × splits that are worked on together: enough for any number of cores, and few enough
/// that their dictionaries take little memory.
const TRIALS_AT_ONCE: usize = 4096;

#[derive(Clone, Debug, Serialize)]
pub struct Sweep {
    /// Of the first point.
    pub data: DataSummary,
    pub stages: Vec<StageReport>,
    pub points: usize,
    pub results: Vec<SweepRow>,
    pub headline: Vec<Headline>,
}

/// The results also go to `out`, if it is given.
pub fn sweep(
    grid: &Grid,
    out: Option<&Path>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Sweep> {
    let output = out.map(|path| Output::new(path, "results", Format::RECORDS)).transpose()?;
    let families = families(grid);
    // A fault in the last study must not surface after hours of work on the others.
    for family in &families[1..] {
        let cache = Cache::for_looking(options, progress);
        let study = Study::prepare(&family[0].manifest, &cache, Stage::Evaluate)?;
        check(&study, family, output.as_ref(), progress)?;
        Pipeline::new(&study, &cache, Stage::Evaluate)?.check_fits()?;
    }

    let cache = Cache::new(options, progress);
    let (mut scored, mut summaries) = (Vec::new(), Vec::new());
    for family in &families {
        let study = Study::prepare(&family[0].manifest, &cache, Stage::Evaluate)?;
        check(&study, family, output.as_ref(), progress)?;
        let (pipeline, splits) =
            (Pipeline::new(&study, &cache, Stage::Evaluate)?, splits_digest(&study));
        for points in family.chunks(TRIALS_AT_ONCE.div_ceil(study.folds.len())) {
            let manifests: Vec<_> = points.iter().map(|point| &point.manifest).collect();
            let series = pipeline.run(&manifests, &study.folds)?.series;
            let score = |(point, series): (&&Point, _)| Scored {
                settings: point.settings.clone(),
                splits,
                series,
            };
            scored.extend(points.iter().zip(series).map(score));
        }
        pipeline.finish()?;
        summaries.push(study.summary());
    }
    // The best of a shard's points is not yet a score to report.
    let headline = if options.shard.is_none() { ranking::headlines(&scored) } else { Vec::new() };
    let results = ranking::rows(&scored);
    warn_of_unequal_kernels(&results, progress);
    output.map(|output| output.records(&results)).transpose()?;
    let data = summaries.swap_remove(0);
    Ok(Sweep { data, stages: cache.reports(), points: scored.len(), results, headline })
}

/// The points, gathered by the study that they share.
fn families(grid: &Grid) -> Vec<Vec<&Point>> {
    let mut families: Vec<Vec<&Point>> = Vec::new();
    for point in &grid.points {
        let is_kin = |family: &&mut Vec<&Point>| {
            point.settings.iter().all(|(key, value)| {
                DOWNSTREAM
                    .iter()
                    .any(|start| key.starts_with(start) && !key.starts_with("model.warm"))
                    || family[0].settings[key] == *value
            })
        };
        match families.iter_mut().find(is_kin) {
            Some(family) => family.push(point),
            None => families.push(vec![point]),
        }
    }
    families
}

fn check(
    study: &Study,
    points: &[&Point],
    output: Option<&Output>,
    progress: &dyn Progress,
) -> Result<()> {
    output.map(|output| output.check_is_not_input(study)).transpose()?;
    points.iter().try_for_each(|point| study.check_settings(&point.manifest, progress))
}

/// Equal for two studies that give the same ids the same labels and the same roles.
fn splits_digest(study: &Study) -> Digest {
    let roles = study.folds.iter().flat_map(|fold| [&fold.split.tune, &fold.split.test]);
    let ids = Digest::of_texts((0..study.len()).map(|sample| study.id(sample)));
    let samples = [ids, split::digest_of(study.labels.as_ref())];
    Digest::of_digests(roles.map(|rows| Digest::of_counts(rows)).chain(samples))
}

/// With labels the error only breaks ties. Without, it is the whole ranking.
fn warn_of_unequal_kernels(rows: &[SweepRow], progress: &dyn Progress) {
    let unlabelled = rows.iter().map(|row| &row.result.mean).filter(|mean| mean.accuracy.is_none());
    let sigmas: Vec<_> = unlabelled.map(|mean| mean.sigma).collect();
    if sigmas.iter().any(|sigma| *sigma != sigmas[0]) {
        progress.warn(
            "without labels, points are ranked by their reconstruction error, which falls as σ \
             grows; compare only points with the same distances and the same σ",
        );
    }
}
