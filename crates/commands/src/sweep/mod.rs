//! Runs every point of a grid. The cache does the sharing: points whose recipes are equal at some
//! stage get one artifact there, and a point that is stored is never computed again.

mod ranking;

pub use ranking::{Headline, SweepRow};

use std::collections::HashMap;

use nnksc_config::{Grid, Point};
use nnksc_core::{Digest, Progress, Result};
use nnksc_output::{Output, Product};
use nnksc_pipeline::{
    Cache, Options, Pipeline, Stage, StageReport, digest_of_labels, prepare_study,
};
use nnksc_store::Destination;
use nnksc_study::{DataSummary, Samples, Study};
use serde::Serialize;

use ranking::Scored;

/// So many points × splits are worked on together. That is enough for any number of cores, and
/// their dictionaries take little memory.
const TRIALS_AT_ONCE: usize = 4096;

#[derive(Clone, Debug, Serialize)]
pub struct Sweep {
    /// The data of the first point.
    pub data: DataSummary,
    pub stages: Vec<StageReport>,
    pub points: usize,
    pub results: Vec<SweepRow>,
    pub headline: Vec<Headline>,
}

/// The results also go to `out`, if it is given.
pub fn sweep(
    grid: &Grid,
    out: Option<Destination>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Sweep> {
    let output = out.map(|out| Output::new(out, Product::Results)).transpose()?;
    let check = |samples: &Samples| match &output {
        Some(output) => output.check_may_write(samples.input_files()),
        None => Ok(()),
    };
    let sweep = run_points(grid, &check, options, progress)?;
    if let Some(output) = output {
        output.results(&sweep.results)?;
    }
    Ok(sweep)
}

/// `check` sees the samples of every study before anything is written, and may refuse them.
fn run_points(
    grid: &Grid,
    check: &dyn Fn(&Samples) -> Result<()>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Sweep> {
    if grid.points.iter().any(|point| point.manifest.permutations > 0) {
        progress
            .warn("a sweep makes no permutation test; evaluate.permutations is for `nnksc run`");
    }
    if grid.points.iter().any(|point| point.manifest.scores_timelines) {
        progress.warn("a sweep scores no timelines; evaluate.timeline is for `nnksc run`");
    }
    let families = families(grid);
    // A fault in the last study must not surface after hours of work on the others.
    for family in &families[1..] {
        let cache = Cache::for_looking(options, progress);
        let study = checked_study(family, check, &cache)?;
        Pipeline::new(&study, &cache, Stage::Evaluate)?.distances.check_fits()?;
    }

    let cache = Cache::new(options, progress);
    let mut scored = Vec::new();
    let mut summaries = Vec::new();
    for family in &families {
        let study = checked_study(family, check, &cache)?;
        scored.extend(score(family, &study, &cache)?);
        summaries.push(study.summary());
    }

    // The best of a shard's points is not yet a score to report.
    let headline = if options.shard.is_none() { ranking::headlines(&scored) } else { Vec::new() };
    let results = ranking::rows(&scored);
    warn_of_unequal_kernels(&results, progress);
    let data = summaries.swap_remove(0);
    Ok(Sweep { data, stages: cache.reports(), points: scored.len(), results, headline })
}

/// The points, gathered by the study that they share.
fn families(grid: &Grid) -> Vec<Vec<&Point>> {
    let mut families: Vec<Vec<&Point>> = Vec::new();
    let mut numbers = HashMap::new();
    for point in &grid.points {
        let number = *numbers.entry(point.manifest.study_keys()).or_insert(families.len());
        if number == families.len() {
            families.push(Vec::new());
        }
        families[number].push(point);
    }
    families
}

fn checked_study<'a>(
    family: &[&'a Point],
    check: &dyn Fn(&Samples) -> Result<()>,
    cache: &Cache,
) -> Result<Study<'a>> {
    let study = prepare_study(&family[0].manifest, cache)?;
    check(&study.samples)?;
    family.iter().try_for_each(|point| study.check_settings(&point.manifest, cache.progress))?;
    Ok(study)
}

fn score(family: &[&Point], study: &Study, cache: &Cache) -> Result<Vec<Scored>> {
    let pipeline = Pipeline::new(study, cache, Stage::Evaluate)?;
    let splits = splits_digest(study);
    let mut scored = Vec::new();
    for points in family.chunks(TRIALS_AT_ONCE.div_ceil(study.folds.len())) {
        let manifests: Vec<_> = points.iter().map(|point| &point.manifest).collect();
        let trained = pipeline.train(pipeline.gram(&manifests, &study.folds)?)?;
        for (point, series) in points.iter().zip(pipeline.evaluate(&trained)?) {
            scored.push(Scored { settings: point.settings.clone(), splits, series });
        }
    }
    pipeline.finish()?;
    Ok(scored)
}

/// It is equal for two studies that give the same ids the same labels, units and roles.
fn splits_digest(study: &Study) -> Digest {
    let roles = study.folds.iter().flat_map(|fold| [&fold.split.tune, &fold.split.test]);
    let ids = Digest::of_texts((0..study.samples.count()).map(|sample| study.samples.id(sample)));
    let samples = [ids, digest_of_labels(study.labels()), Digest::of_counts(&study.units())];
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
