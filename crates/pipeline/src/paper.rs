//! Runs the paper's experiments, and sets its published figures beside ours.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nnksc_core::{Error, Progress, Result};
use nnksc_ingest::{SourceFile, find_files};
use serde::{Deserialize, Serialize};

use crate::Baseline;
use crate::cache::Cache;
use crate::manifest::{Manifest, Override, line_at};
use crate::results::ResultRow;
use crate::run::{Options, Pipeline};
use crate::stage::{Stage, StageReport};
use crate::study::Study;

const INDEX: &str = "tables.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Index {
    study: Vec<Listed>,
    /// By data set, and then by method.
    published: BTreeMap<String, BTreeMap<String, Published>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    name: String,
    manifest: PathBuf,
    published: String,
    source: String,
}

/// Shares are fractions of 1.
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
    /// Of the two sparse coders. The paper's is 0.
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
    let Index { study: listed, published } = read_index(&folder.join(INDEX))?;
    let manifests = listed.iter().map(|one| Manifest::load(&folder.join(&one.manifest), overrides));
    let manifests = manifests.collect::<Result<Vec<_>>>()?;
    let cache = Cache::new(options, progress);
    let mut studies = Vec::new();
    for (Listed { name, published: data, source, .. }, manifest) in
        listed.into_iter().zip(manifests)
    {
        let missing = first_missing(&manifest).map(|path| path.display().to_string());
        let mut results = if missing.is_none() { run(&manifest, &cache)? } else { Vec::new() };
        for row in &mut results {
            let figures = published.get(&data).and_then(|methods| methods.get(row.result.method));
            row.published = figures.copied().unwrap_or_default();
        }
        let manifest = manifest.path.display().to_string();
        studies.push(PaperStudy { name, manifest, source, missing, results });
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
    let (data, folder) = (&manifest.data, manifest.folder());
    let patterns =
        [&data.path, &data.train, &data.test].into_iter().flatten().flat_map(|p| &p.patterns);
    let unmatched =
        patterns.filter(|&pattern| find_files(folder, std::slice::from_ref(pattern), &[]).is_err());
    let files = manifest.side_files();
    unmatched.map(|pattern| folder.join(pattern)).chain(files.filter(|path| !path.exists())).next()
}

/// Each sparse coder runs with the manifest's stopping rule, and without it as in the paper.
fn run(manifest: &Manifest, cache: &Cache) -> Result<Vec<PaperRow>> {
    let mut as_published = manifest.clone();
    as_published.model.min_gain = 0.0;
    as_published.baselines.retain(|&baseline| baseline == Baseline::LcKksvd);
    let manifests = [manifest, &as_published];
    let manifests = &manifests[..if manifest.model.min_gain > 0.0 { 2 } else { 1 }];

    let study = Study::prepare(manifest, cache, Stage::Evaluate)?;
    let pipeline = Pipeline::new(&study, cache, Stage::Evaluate)?;
    let products = pipeline.run(manifests, &study.folds)?;
    pipeline.finish()?;
    let mut rows = Vec::new();
    for method in products.series[0].iter().map(|series| series.method) {
        for (manifest, series) in manifests.iter().zip(&products.series) {
            rows.extend(series.iter().filter(|series| series.method == method).map(|series| {
                let result = series.row();
                let min_gain = result.mean.reconstruction_error.map(|_| manifest.model.min_gain);
                PaperRow { result, min_gain, published: Published::default() }
            }));
        }
    }
    Ok(rows)
}
