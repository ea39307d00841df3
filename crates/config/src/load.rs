//! Reads a manifest's file.

use std::path::Path;

use nnksc_core::{Error, Result};
use nnksc_ingest::{Format, SourceFile};

use crate::entries::Entries;
use crate::manifest::Manifest;
use crate::overrides::Override;

/// A manifest is a page of settings. Anything far longer is some other file.
const MAX_BYTES: usize = 4 << 20;

impl Manifest {
    pub fn load(path: &Path, overrides: &[Override]) -> Result<Self> {
        Self::of_file(read_entries(path)?.with(overrides), path)
    }

    /// As if `text` stood in the file at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        Self::of_file(Entries::parse(text, path)?, path)
    }

    pub(crate) fn of_file(entries: Entries, path: &Path) -> Result<Self> {
        let manifest = Self::resolve(entries, path, path.parent().unwrap_or(Path::new("")))?;
        manifest.check_whole()?;
        Ok(manifest)
    }
}

pub(crate) fn read_entries(path: &Path) -> Result<Entries> {
    // Notepad saves a manifest as `study.toml.txt`.
    let is_data =
        Format::of_path(path).is_some() && path.extension().is_none_or(|ending| ending != "txt");
    if path.is_dir() || is_data {
        let remedy = "give a .toml file; `nnksc init` writes one for a folder of recordings";
        return Err(Error::new("this is not a manifest", remedy).in_file(path));
    }
    let file = SourceFile::open(path)?;
    if file.bytes.len() > MAX_BYTES {
        let problem = "this is not a manifest: it is larger than the limit of 4 MB";
        return Err(Error::new(problem, "give the .toml file that names the data").in_file(path));
    }
    Entries::parse(&file.text(), path)
}
