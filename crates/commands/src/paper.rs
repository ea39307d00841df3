//! Runs the paper's experiments, and sets its published figures beside ours.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nnksc_config::{Manifest, Override, RecordingPaths, line_at};
use nnksc_core::{Error, Progress, Result};
use nnksc_eval::baselines::Baseline;
use nnksc_ingest::{SourceFile, find_files};
use nnksc_pipeline::{Cache, Options, Pipeline, Stage, StageReport, prepare_study};
use nnksc_scores::ResultRow;
use serde::{Deserialize, Serialize};

/// The file that lists the studies and the published figures.
const INDEX: &str = "tables.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Index {
    #[serde(rename = "study")]
    studies: Vec<ListedStudy>,
    /// The figures by data set, and then by method.
    published: BTreeMap<String, BTreeMap<String, Published>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ListedStudy {
    name: String,
    manifest: PathBuf,
    /// The data set whose published figures it is compared with.
    #[serde(rename = "published")]
    data_set: String,
    source: String,
}

/// The paper's figures for one method on one data set. Shares are fractions of 1.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Published {
    pub accuracy: Option<f64>,
    pub reconstruction_error: Option<f64>,
    pub best_sp: Option<f64>,
    pub worst_sp: Option<f64>,
    pub best_ds: Option<f64>,
    pub worst_ds: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub stages: Vec<StageReport>,
    pub studies: Vec<PaperStudy>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PaperStudy {
    pub name: String,
    pub manifest: String,
    /// Where a user gets the input.
    pub source: String,
    /// The first input that is not there. Such a study has no results.
    pub missing: Option<String>,
    pub results: Vec<PaperRow>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PaperRow {
    #[serde(flatten)]
    pub result: ResultRow,
    /// The gain at which coding stops, for the two sparse coders. The paper's is 0.
    pub min_gain: Option<f64>,
    pub published: Published,
}

/// Runs each study that `folder` lists, and whose input is there.
pub fn paper(
    folder: &Path,
    overrides: &[Override],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Comparison> {
    let index = read_index(&folder.join(INDEX))?;
    let load = |listed: &ListedStudy| Manifest::load(&folder.join(&listed.manifest), overrides);
    let manifests = index.studies.iter().map(load).collect::<Result<Vec<_>>>()?;
    let cache = Cache::new(options, progress);
    let mut studies = Vec::new();
    for (listed, manifest) in index.studies.into_iter().zip(manifests) {
        let missing = first_missing(&manifest).map(|path| path.display().to_string());
        let published = index.published.get(&listed.data_set);
        let results =
            if missing.is_none() { run(&manifest, published, &cache)? } else { Vec::new() };
        let manifest = manifest.path.display().to_string();
        studies.push(PaperStudy {
            name: listed.name,
            manifest,
            source: listed.source,
            missing,
            results,
        });
    }
    Ok(Comparison { stages: cache.reports(), studies })
}

fn read_index(path: &Path) -> Result<Index> {
    let remedy = "run this in the nnksc repository, or name its folder pipelines/paper";
    let file = SourceFile::open(path).map_err(|error| Error { remedy: remedy.into(), ..error })?;
    let text = file.text();
    toml::from_str(&text).map_err(|cause: toml::de::Error| {
        Error::new(cause.message(), "restore the file from the repository")
            .at_line(line_at(&text, cause.span().map_or(0, |span| span.start)))
            .in_file(path)
    })
}

fn first_missing(manifest: &Manifest) -> Option<PathBuf> {
    let folder = manifest.folder();
    let mut patterns = manifest.recordings.iter().flat_map(RecordingPaths::patterns);
    match patterns.find(|&pattern| find_files(folder, std::slice::from_ref(pattern), &[]).is_err())
    {
        Some(pattern) => Some(folder.join(pattern)),
        None => manifest.side_files().find(|path| !path.exists()),
    }
}

/// Each sparse coder runs with the manifest's stopping rule, and without it as in the paper.
fn run(
    manifest: &Manifest,
    published: Option<&BTreeMap<String, Published>>,
    cache: &Cache,
) -> Result<Vec<PaperRow>> {
    let mut as_published = manifest.clone();
    as_published.estimator.params.min_gain = 0.0;
    as_published.baselines.retain(|&baseline| baseline == Baseline::LcKksvd);
    let mut manifests = vec![manifest];
    if manifest.estimator.params.min_gain > 0.0 {
        manifests.push(&as_published);
    }

    let study = prepare_study(manifest, cache)?;
    let pipeline = Pipeline::new(&study, cache, Stage::Evaluate)?;
    let trained = pipeline.train(pipeline.gram(&manifests, &study.folds)?)?;
    let by_manifest = pipeline.evaluate(&trained)?;
    pipeline.finish()?;

    let mut rows = Vec::new();
    for method in by_manifest[0].iter().map(|series| series.method) {
        let published =
            published.and_then(|methods| methods.get(method)).copied().unwrap_or_default();
        for (manifest, of_methods) in manifests.iter().zip(&by_manifest) {
            for series in of_methods.iter().filter(|series| series.method == method) {
                let result = series.row_beside(&of_methods[0]);
                let is_sparse_coder = result.mean.reconstruction_error.is_some();
                let min_gain = is_sparse_coder.then_some(manifest.estimator.params.min_gain);
                rows.push(PaperRow { result, min_gain, published });
            }
        }
    }
    Ok(rows)
}
