//! The name under which a record is filed, and the check that a file is the one of that name.

use std::fmt;
use std::path::Path;

use bytes::Bytes;
use nnksc_core::Digest;
use parquet::file::reader::ChunkReader;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::flaw::Flaw;
use crate::recipe::Recipe;
use crate::record::{self, Artifact, Opened};

/// A record's path below the cache's root: `STAGE/KEY.parquet`, or for a tile
/// `STAGE/KEY/DIGEST.parquet`.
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

    /// Returns `None` for any other path, so no name from a remote can lead out of the cache.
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

    /// Reads the header alone.
    pub fn summary(&self, path: &Path) -> Result<Summary, Flaw> {
        let Opened { header, digest, .. } = self.open::<IgnoredAny>(path)?;
        Ok(Summary { recipe: header.recipe, value_count: header.value_count, digest })
    }

    pub(crate) fn open<T: DeserializeOwned>(&self, path: &Path) -> Result<Opened<T>, Flaw> {
        self.confirm(Opened::open(path)?)
    }

    pub(crate) fn load<T: DeserializeOwned>(&self, path: &Path) -> Result<Opened<T, Bytes>, Flaw> {
        self.confirm(Opened::load(path)?)
    }

    /// A record that is filed under another record's name counts as damaged.
    fn confirm<T, Source: ChunkReader>(
        &self,
        opened: Opened<T, Source>,
    ) -> Result<Opened<T, Source>, Flaw> {
        let tile = self.tile.and(Some(opened.digest));
        let actual = Self { tile, ..Self::of(&opened.header.recipe) };
        if actual == *self { Ok(opened) } else { Err(Flaw::Damaged) }
    }

    pub(crate) fn read<T: DeserializeOwned>(&self, path: &Path) -> Result<Artifact<T>, Flaw> {
        self.load(path)?.into_artifact()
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

/// What a record's header says about it.
pub struct Summary {
    pub recipe: Recipe,
    pub value_count: usize,
    pub digest: Digest,
}
