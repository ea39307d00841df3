//! Reads a manifest, applies `--set`, and resolves it into checked settings.

mod entries;
pub(crate) mod keys;

pub use entries::Override;

use std::path::{Path, PathBuf};

use nnksc_coding::Params;
use nnksc_core::{Error, Result};
use nnksc_eval::Protocol;
use nnksc_gram::Bandwidth;
use nnksc_ingest::SourceFile;
use nnksc_segment::Normalize;

use entries::Entries;

/// A manifest is a page of settings. Anything far longer is some other file.
const MAX_BYTES: usize = 4 << 20;

/// Settings that have been checked, with the preset and the defaults filled in.
#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub(crate) path: PathBuf,
    pub(crate) data: Data,
    pub(crate) normalize: Normalize,
    pub(crate) dtw: nnksc_dtw::Settings,
    pub(crate) bandwidth: Bandwidth,
    pub(crate) model: Params,
    pub(crate) protocol: Protocol,
    /// Each key that was written, and where.
    places: Vec<(String, String)>,
}

/// Either `path`, or both `train` and `test`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Data {
    pub path: Option<Paths>,
    pub train: Option<Paths>,
    pub test: Option<Paths>,
    pub labels: LabelChoice,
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

impl Manifest {
    pub fn load(path: &Path, overrides: &[Override]) -> Result<Self> {
        let file = SourceFile::open(path)?;
        if file.bytes.len() > MAX_BYTES {
            let problem = "this is not a manifest: it is larger than the limit of 4 MB";
            return Err(
                Error::new(problem, "give the .toml file that names the data").in_file(path)
            );
        }
        Self::parse(&file.text(), path, overrides)
    }

    fn parse(text: &str, path: &Path, overrides: &[Override]) -> Result<Self> {
        let mut entries = Entries::parse(text, path)?;
        for change in overrides {
            // Naming the data one way replaces the other way.
            match change.key.as_str() {
                "data.path" => {
                    ["data.train", "data.test"].iter().for_each(|key| entries.remove(key))
                }
                "data.train" | "data.test" => entries.remove("data.path"),
                _ => {}
            }
            entries.set(change);
        }
        entries.0.iter().try_for_each(keys::check_known)?;

        let places =
            entries.0.iter().map(|entry| (entry.key.clone(), entry.place.clone())).collect();
        let mut manifest = Self { path: path.to_owned(), places, ..Self::default() };
        for (key, set) in keys::KEYS {
            if let Some(entry) = entries.get(key) {
                set(&mut manifest, entry)?;
            }
        }
        manifest.bandwidth.check().map_err(|fault| entries.locate("gram", fault))?;
        manifest.model.check().map_err(|fault| entries.locate("model", fault))?;
        manifest.protocol.check().map_err(|fault| entries.locate("evaluate", fault))?;
        manifest.check_data()?;
        Ok(manifest)
    }

    fn check_data(&self) -> Result<()> {
        let problem = match (&self.data.path, &self.data.train, &self.data.test) {
            (Some(_), None, None) | (None, Some(_), Some(_)) => return Ok(()),
            (None, None, None) => "no recordings are named",
            (Some(_), _, _) => "data.path cannot stand beside data.train or data.test",
            (None, _, _) => "a fixed split needs both data.train and data.test",
        };
        let remedy = "under [data], write path = \"recordings/*.csv\", or else train and test";
        Err(Error::new(problem, remedy).at(self.place_of(&["data.train", "data.test"])))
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

    pub(crate) fn written_at(&self, key: &str) -> Option<&str> {
        self.places.iter().find(|(own, _)| own == key).map(|(_, place)| place.as_str())
    }

    /// Where the first of `keys` was written, or else the manifest itself.
    pub(crate) fn place_of(&self, keys: &[&str]) -> String {
        let place = keys.iter().find_map(|key| self.written_at(key));
        place.map_or_else(|| self.path.display().to_string(), str::to_owned)
    }
}

#[cfg(test)]
mod tests;
