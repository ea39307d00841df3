//! The files of a cache, by name. Whatever else lies in its folder is never seen here, and so is
//! never pruned or pushed.

use std::fmt;
use std::path::Path;
use std::time::SystemTime;

use bytes::Bytes;
use parquet::file::reader::ChunkReader;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::artifacts::{Artifact, Store};
use crate::atomic::PARTIAL;
use crate::flaw::{Flaw, SET_ASIDE};
use crate::lease::has_lapsed;
use crate::recipe::Recipe;
use crate::record::{self, Opened};
use nnksc_core::Digest;

/// `STAGE/KEY.parquet`, or for a tile `STAGE/KEY/DIGEST.parquet`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name {
    pub stage: String,
    pub key: Digest,
    pub tile: Option<Digest>,
}

impl Name {
    pub fn of(recipe: &Recipe) -> Self {
        Self { stage: recipe.stage().to_owned(), key: recipe.key(), tile: None }
    }

    /// `None` for any other path, so no name from a remote can lead out of the cache.
    pub fn parse(text: &str, stages: &[&str]) -> Option<Self> {
        let (stage, rest) = text.split_once('/').filter(|(stage, _)| stages.contains(stage))?;
        let (key, tile) = match rest.split_once('/') {
            Some((key, tile)) => (Digest::parse(key)?, Some(record::digest_in(tile)?)),
            None => (record::digest_in(rest)?, None),
        };
        Some(Self { stage: stage.to_owned(), key, tile })
    }

    /// Checks that the file at `path` is the one that has this name, down to its numbers' digest.
    pub fn check(&self, path: &Path) -> Result<(), Flaw> {
        let (header, values) = self.load::<IgnoredAny>(path)?.read()?;
        if Digest::of_numbers(&values) == header.values { Ok(()) } else { Err(Flaw::Damaged) }
    }

    /// From the header alone.
    pub fn summary(&self, path: &Path) -> Result<Summary, Flaw> {
        let Opened { header, digest, .. } = self.open::<IgnoredAny>(path)?;
        Ok(Summary { recipe: header.recipe, value_count: header.value_count, digest })
    }

    pub(crate) fn open<T: DeserializeOwned>(&self, path: &Path) -> Result<Opened<T>, Flaw> {
        self.own(Opened::open(path)?)
    }

    pub(crate) fn load<T: DeserializeOwned>(&self, path: &Path) -> Result<Opened<T, Bytes>, Flaw> {
        self.own(Opened::load(path)?)
    }

    fn own<T, Source: ChunkReader>(
        &self,
        opened: Opened<T, Source>,
    ) -> Result<Opened<T, Source>, Flaw> {
        let own =
            Self { tile: self.tile.and(Some(opened.digest)), ..Self::of(&opened.header.recipe) };
        if own == *self { Ok(opened) } else { Err(Flaw::Damaged) }
    }

    pub(crate) fn read<T: DeserializeOwned>(&self, path: &Path) -> Result<Artifact<T>, Flaw> {
        let opened = self.load(path)?;
        let digest = opened.digest;
        let (header, values) = opened.read()?;
        Ok(Artifact { content: header.content, values, digest })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tile {
            Some(tile) => write!(f, "{}/{}/{}", self.stage, self.key, record::file_name(tile)),
            None => write!(f, "{}/{}", self.stage, record::file_name(self.key)),
        }
    }
}

pub struct Summary {
    pub recipe: Recipe,
    pub value_count: usize,
    pub digest: Digest,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Artifact(Name),
    /// Being written, or left by a killed run.
    Partial,
    SetAside,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// Below the root, with / between its parts.
    pub path: String,
    pub kind: Kind,
    pub bytes: u64,
    pub used: SystemTime,
}

impl Entry {
    pub fn name(&self) -> Option<&Name> {
        if let Kind::Artifact(name) = &self.kind { Some(name) } else { None }
    }
}

impl Store {
    /// Stage by stage. No file is opened.
    pub fn inventory(&self, stages: &[&str]) -> Vec<Entry> {
        let names_in = |folder: &str| -> Vec<String> {
            let children = record::children(&self.root().join(folder));
            children
                .iter()
                .filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()))
                .collect()
        };
        let mut entries = Vec::new();
        for &stage in stages {
            let inner = names_in(stage).into_iter().filter(|name| Digest::parse(name).is_some());
            for folder in inner.map(|key| format!("{stage}/{key}")).chain([stage.to_owned()]) {
                entries.extend(
                    names_in(&folder).iter().filter_map(|file| self.entry(&folder, file, stages)),
                );
            }
        }
        entries
    }

    /// Removes what killed runs have left half written, if no run is alive that it could belong to.
    pub fn tidy(&self, stages: &[&str]) {
        if !has_lapsed(self.root()) {
            return;
        }
        if let Some(standstill) = self.standstill().ok().filter(|standstill| standstill.runs == 0) {
            for entry in self.inventory(stages).iter().filter(|entry| entry.kind == Kind::Partial) {
                std::fs::remove_file(self.root().join(&entry.path)).ok();
            }
            standstill.end_lapsed_leases();
        }
    }

    fn entry(&self, folder: &str, file: &str, stages: &[&str]) -> Option<Entry> {
        let path = format!("{folder}/{file}");
        let kind = match file.split_once('.') {
            _ if file.starts_with(PARTIAL) => Kind::Partial,
            Some((digest, SET_ASIDE)) => Digest::parse(digest).map(|_| Kind::SetAside)?,
            _ => Kind::Artifact(Name::parse(&path, stages)?),
        };
        let file = self.root().join(&path).metadata().ok().filter(|file| file.is_file())?;
        Some(Entry { path, kind, bytes: file.len(), used: file.modified().ok()? })
    }
}
