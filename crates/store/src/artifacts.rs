//! Artifacts that are filed whole under the key of their recipe.

use std::path::{Path, PathBuf};

use nnksc_core::Result;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::digest::Digest;
use crate::recipe::Recipe;
use crate::record::{self, Damaged, Encoded, Opened};
use crate::tiles::TileFolder;

/// How many earlier recipes are read to explain a miss.
const RECENT: usize = 200;

/// A cache folder. It is created by the first write.
#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
}

/// An artifact as it was read.
pub struct Artifact<T> {
    pub content: T,
    pub values: Vec<f64>,
    /// Covers the recipe, the content and the values. Later stages are keyed on it.
    pub digest: Digest,
}

/// An artifact whose digest is known, and which is not in the cache until it is committed.
pub struct Draft {
    path: PathBuf,
    record: Encoded,
}

impl Draft {
    pub fn digest(&self) -> Digest {
        self.record.digest()
    }

    pub fn commit(self) -> Result<()> {
        self.record.write(&self.path, "value")
    }
}

impl Store {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    pub fn load<T: DeserializeOwned>(
        &self,
        recipe: &Recipe,
    ) -> Result<Option<Artifact<T>>, Damaged> {
        let path = self.path(recipe);
        if !path.is_file() {
            return Ok(None);
        }
        let read = || {
            let opened = Opened::open(&path).filter(|opened| opened.header.recipe == *recipe)?;
            let digest = opened.digest;
            let (header, values) = opened.read()?;
            Some(Artifact { content: header.content, values, digest })
        };
        read().map(Some).ok_or(Damaged(path))
    }

    pub fn draft(&self, recipe: &Recipe, content: &impl Serialize, values: Vec<f64>) -> Draft {
        Draft { path: self.path(recipe), record: Encoded::new(recipe, content, values) }
    }

    /// The tiles of distances under one recipe's settings.
    pub fn tiles(&self, recipe: Recipe) -> TileFolder {
        TileFolder { path: self.folder(&recipe).join(recipe.key().to_string()), recipe }
    }

    /// The recipes of the same stage's latest artifacts, newest first.
    pub fn recent_recipes(&self, like: &Recipe) -> Vec<Recipe> {
        let folder = self.folder(like);
        let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten();
        let tiles = entries.filter_map(|entry| record::list(&entry.path()).into_iter().next());
        let mut paths: Vec<_> = record::list(&folder).into_iter().chain(tiles).collect();
        paths.sort_by_cached_key(|path| path.metadata().and_then(|file| file.modified()).ok());
        let opened = paths.iter().rev().take(RECENT).filter_map(|path| Opened::open(path));
        opened.map(|opened: Opened<IgnoredAny>| opened.header.recipe).collect()
    }

    fn folder(&self, recipe: &Recipe) -> PathBuf {
        self.root.join(recipe.stage())
    }

    fn path(&self, recipe: &Recipe) -> PathBuf {
        self.folder(recipe).join(format!("{}.parquet", recipe.key()))
    }
}
