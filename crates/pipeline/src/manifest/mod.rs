//! Reads a manifest, applies `--set`, and resolves it into checked settings.

pub(crate) mod association;
mod checks;
mod entries;
mod fileless;
mod grid;
pub(crate) mod keys;
mod recordings;

pub use entries::Override;
pub(crate) use entries::line_at;
pub(crate) use grid::Point;
pub use grid::{Grid, Settings};

use std::path::{Path, PathBuf};

use nnksc_coding::Params;
use nnksc_core::{Error, Pattern, Result};
use nnksc_eval::{Protocol, baselines};
use nnksc_gram::Bandwidth;
use nnksc_ingest::{Format, SourceFile, Values};
use nnksc_segment::Preparation;
use nnksc_store::Recipe;

use crate::Baseline;
use crate::landmarks::Landmarks;
use crate::stages::distance::View;
use entries::Entries;
use recordings::{RATES, Segmenting};

/// A manifest is a page of settings. Anything far longer is some other file.
const MAX_BYTES: usize = 4 << 20;

/// Settings that have been checked, with the preset and the defaults filled in.
#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub(crate) path: PathBuf,
    pub(crate) data: Data,
    pub(crate) prepare: Preparation,
    pub(crate) segment: Segmenting,
    pub(crate) import: Option<PathBuf>,
    pub(crate) values: Option<Values>,
    pub(crate) variable: Option<String>,
    /// Used alone under the preset, or where the manifest sets any of it.
    pub(crate) view: View,
    pub(crate) views: Vec<String>,
    pub(crate) weights: Vec<f64>,
    is_paper: bool,
    pub(crate) bandwidth: Bandwidth,
    pub(crate) landmarks: Landmarks,
    pub(crate) model: Params,
    pub(crate) association: association::Association,
    warm_start: Vec<String>,
    pub(crate) warm_classes: Vec<String>,
    /// Of one that a model file holds, and that is used on other recordings than it was written for.
    is_of_model: bool,
    pub(crate) protocol: Protocol,
    pub(crate) baselines: Vec<Baseline>,
    pub(crate) baseline_settings: baselines::Settings,
    /// What was written, and where.
    entries: Entries,
}

/// Either `path`, or both `train` and `test`, or none of them beside an imported matrix.
#[derive(Clone, Debug, Default)]
pub(crate) struct Data {
    pub path: Option<Paths>,
    pub train: Option<Paths>,
    pub test: Option<Paths>,
    pub labels: LabelChoice,
    pub group: GroupChoice,
    pub reading: nnksc_ingest::Options,
    pub skeleton: Option<PathBuf>,
    /// For the recordings with such ids, in place of what their files say.
    pub rates: Vec<(Pattern, f64)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Paths {
    pub patterns: Vec<String>,
    pub place: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum LabelChoice {
    #[default]
    FromRecordings,
    Table(PathBuf),
    Ignore,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum GroupChoice {
    /// A column such as "subject", if there is one.
    #[default]
    Person,
    Column(String),
    Ignore,
}

fn read_entries(path: &Path, overrides: &[Override]) -> Result<Entries> {
    // Notepad saves a manifest as `study.toml.txt`.
    let is_data =
        Format::of_path(path).is_some() && path.extension().is_none_or(|own| own != "txt");
    if path.is_dir() || is_data {
        let remedy = "give a .toml file; `nnksc init` writes one for a folder of recordings";
        return Err(Error::new("this is not a manifest", remedy).in_file(path));
    }
    let file = SourceFile::open(path)?;
    if file.bytes.len() > MAX_BYTES {
        let problem = "this is not a manifest: it is larger than the limit of 4 MB";
        return Err(Error::new(problem, "give the .toml file that names the data").in_file(path));
    }
    Entries::parse(&file.text(), path, overrides)
}

impl Manifest {
    pub fn load(path: &Path, overrides: &[Override]) -> Result<Self> {
        Self::resolve(read_entries(path, overrides)?, path)
    }

    /// As if `text` stood in the file at `path`.
    pub(crate) fn parse(text: &str, path: &Path) -> Result<Self> {
        Self::resolve(Entries::parse(text, path, &[])?, path)
    }

    /// So that a pattern which matches none is a mistake.
    pub(crate) fn names_all_recordings(&self) -> bool {
        !self.is_of_model
    }

    pub(crate) fn warm_starts(&self) -> impl Iterator<Item = PathBuf> {
        self.warm_start.iter().map(|path| self.folder().join(path))
    }

    pub(crate) fn has_grid(&self) -> bool {
        self.entries.0.iter().any(|own| own.key.starts_with(entries::SWEEP))
    }

    fn resolve(entries: Entries, path: &Path) -> Result<Self> {
        let manifest = Self::of_entries(entries, path)?;
        manifest.check_method(manifest.is_experiment())?;
        if manifest.is_experiment() {
            return Ok(manifest);
        }
        manifest.check_data()?;
        manifest.check_recording_keys()?;
        manifest.check_views()?;
        Ok(manifest)
    }

    fn of_entries(entries: Entries, path: &Path) -> Result<Self> {
        entries.0.iter().try_for_each(keys::check_known)?;
        let mut manifest = Self { path: path.to_owned(), ..Self::default() };
        for (key, set) in keys::all() {
            if let Some(entry) = entries.get(key) {
                set(&mut manifest, entry)?;
            }
        }
        for entry in &entries.0 {
            if let Some(ids) = entry.key.strip_prefix(RATES) {
                manifest.data.rates.push((Pattern::new(ids), keys::rate(entry)?));
            }
        }
        manifest.prepare.check().map_err(|fault| entries.locate("prepare", fault))?;
        manifest.bandwidth.check().map_err(|fault| entries.locate("gram", fault))?;
        manifest.model.check().map_err(|fault| entries.locate("model", fault))?;
        manifest.protocol.check().map_err(|fault| entries.locate("evaluate", fault))?;
        manifest.baseline_settings.check().map_err(|fault| entries.locate("baselines", fault))?;
        manifest.entries = entries;
        Ok(manifest)
    }

    /// Whether neither the preset nor any of `keys` has settled something, so that it is chosen.
    pub(crate) fn leaves_open(&self, keys: &[&str]) -> bool {
        !self.is_paper && keys.iter().all(|key| self.written_at(key).is_none())
    }

    /// The keys that are set, without a grid's.
    pub(crate) fn written(&self) -> impl Iterator<Item = (&str, serde_json::Value)> {
        let entries = self.entries.0.iter().filter(|own| !own.key.starts_with(entries::SWEEP));
        entries.map(|own| (own.key.as_str(), own.value.to_json()))
    }

    pub(crate) fn names_recordings(&self) -> bool {
        self.data.path.is_some() || self.data.train.is_some()
    }

    /// The folder that the manifest's paths are relative to.
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub(crate) fn label_table(&self) -> Option<PathBuf> {
        match &self.data.labels {
            LabelChoice::Table(path) => Some(self.folder().join(path)),
            _ => None,
        }
    }

    pub(crate) fn segment_table(&self) -> Option<PathBuf> {
        self.segment.table.as_ref().map(|path| self.folder().join(path))
    }

    /// The files beside the recordings that it names.
    pub(crate) fn side_files(&self) -> impl Iterator<Item = PathBuf> {
        [self.label_table(), self.segment_table(), self.imported_file()]
            .into_iter()
            .flatten()
            .chain(self.warm_starts())
    }

    /// Adds the keys that are set and start with one of `prefixes`. The others have defaults that
    /// follow from the data, and that the stage's revision stands for.
    pub(crate) fn with_settings(&self, recipe: Recipe, prefixes: &[&str]) -> Recipe {
        let entries = self
            .entries
            .0
            .iter()
            .filter(|own| prefixes.iter().any(|prefix| own.key.starts_with(prefix)));
        entries.fold(recipe, |recipe, own| recipe.setting(&own.key, own.value.to_json()))
    }

    pub(crate) fn imported_file(&self) -> Option<PathBuf> {
        self.import.as_ref().map(|path| self.folder().join(path))
    }

    pub(crate) fn written_at(&self, key: &str) -> Option<&str> {
        self.entries.get(key).map(|entry| entry.place.as_str())
    }

    /// Where the first of `keys` was written, or else the manifest itself.
    pub(crate) fn place_of(&self, keys: &[&str]) -> String {
        let place = keys.iter().find_map(|key| self.written_at(key));
        place.map_or_else(|| self.path.display().to_string(), str::to_owned)
    }
}

#[cfg(test)]
mod schema;
#[cfg(test)]
mod tests;
