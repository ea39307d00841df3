//! Reads a manifest, applies `--set`, and resolves it into checked settings.

mod entries;
mod grid;
pub(crate) mod keys;

pub use entries::Override;
pub(crate) use entries::line_at;
pub(crate) use grid::Point;
pub use grid::{Grid, Settings};

use std::path::{Path, PathBuf};

use nnksc_coding::Params;
use nnksc_core::{Error, Result};
use nnksc_eval::{Protocol, baselines};
use nnksc_gram::Bandwidth;
use nnksc_ingest::{SourceFile, Values};

use crate::Baseline;
use crate::stages::distance::View;
use entries::Entries;

/// A manifest is a page of settings. Anything far longer is some other file.
const MAX_BYTES: usize = 4 << 20;

/// Settings that have been checked, with the preset and the defaults filled in.
#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub(crate) path: PathBuf,
    pub(crate) data: Data,
    pub(crate) import: Option<PathBuf>,
    pub(crate) values: Option<Values>,
    pub(crate) view: View,
    pub(crate) bandwidth: Bandwidth,
    pub(crate) model: Params,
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
    pub rate: Option<f64>,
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

    fn resolve(entries: Entries, path: &Path) -> Result<Self> {
        entries.0.iter().try_for_each(keys::check_known)?;
        let mut manifest = Self { path: path.to_owned(), ..Self::default() };
        for (key, set) in keys::KEYS {
            if let Some(entry) = entries.get(key) {
                set(&mut manifest, entry)?;
            }
        }
        manifest.bandwidth.check().map_err(|fault| entries.locate("gram", fault))?;
        manifest.model.check().map_err(|fault| entries.locate("model", fault))?;
        manifest.protocol.check().map_err(|fault| entries.locate("evaluate", fault))?;
        manifest.baseline_settings.check().map_err(|fault| entries.locate("baselines", fault))?;
        manifest.entries = entries;
        manifest.check_data()?;
        Ok(manifest)
    }

    fn check_data(&self) -> Result<()> {
        let fault = |problem: &str, remedy: &str, keys: &[&str]| {
            Err(Error::new(problem, remedy).at(self.place_of(keys)))
        };
        let problem = match (&self.data.path, &self.data.train, &self.data.test) {
            _ if self.values.is_some() && self.import.is_none() => {
                let remedy = "name the matrix as distance.import, or remove the key";
                return fault(
                    "distance.values is about an imported matrix",
                    remedy,
                    &["distance.values"],
                );
            }
            (None, None, None) if self.import.is_some() => return Ok(()),
            (Some(_), None, None) | (None, Some(_), Some(_)) => return Ok(()),
            (None, None, None) => "no recordings are named",
            (Some(_), _, _) => "data.path cannot stand beside data.train or data.test",
            (None, _, _) => "a fixed split needs both data.train and data.test",
        };
        let remedy = "under [data], write path = \"recordings/*.csv\", or else train and test";
        fault(problem, remedy, &["data.train", "data.test"])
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
mod tests;
