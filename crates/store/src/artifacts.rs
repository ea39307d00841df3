//! Artifacts that are filed whole under the key of their recipe.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use nnksc_core::{Digest, Result};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::flaw::{Flaw, Unusable};
use crate::lease::{Lease, Standstill, Turn};
use crate::name::Name;
use crate::recipe::Recipe;
use crate::record::{self, Artifact, Encoded, Opened};

/// How many earlier recipes are read to explain a miss.
const RECENT: usize = 200;
/// A file's time says when it was last used, to within this. Backups then see few changes.
const TOUCHED_AFTER: Duration = Duration::from_secs(3600);

/// A cache folder. It is created by the first write.
#[derive(Clone)]
pub struct Store {
    root: PathBuf,
    lease: Option<Arc<Lease>>,
}

/// An artifact whose digest is known, and which is not in the cache until it is committed.
pub struct Draft {
    store: Store,
    name: Name,
    record: Encoded,
}

impl Draft {
    pub fn digest(&self) -> Digest {
        self.record.digest()
    }

    pub fn commit(self) -> Result<()> {
        self.store.hold(&self.name.to_string());
        self.record.write(&self.store.path(&self.name), record::VALUE_COLUMN)
    }
}

impl Store {
    /// Opens the cache for a run. What it reads or writes is safe from pruning until the store
    /// is dropped.
    pub fn for_use(root: &Path) -> Self {
        Self { root: root.to_owned(), lease: Some(Arc::new(Lease::new(root))) }
    }

    /// Opens the cache so that reading leaves no trace.
    pub fn for_looking(root: &Path) -> Self {
        Self { root: root.to_owned(), lease: None }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, name: &Name) -> PathBuf {
        self.root.join(name.to_string())
    }

    pub fn load<T: DeserializeOwned>(&self, recipe: &Recipe) -> Result<Artifact<T>, Unusable> {
        self.load_named(&Name::of(recipe))
    }

    pub fn load_named<T: DeserializeOwned>(&self, name: &Name) -> Result<Artifact<T>, Unusable> {
        self.read(name, |path| name.read(path))
    }

    /// Checks every byte, as [`Self::load`] does, but leaves the values out.
    pub fn load_without_values<T: DeserializeOwned>(
        &self,
        recipe: &Recipe,
    ) -> Result<Artifact<T>, Unusable> {
        let name = Name::of(recipe);
        let Opened { header, digest, .. } = self.read(&name, |path| name.load(path))?;
        Ok(Artifact { content: header.content, values: Vec::new(), digest })
    }

    fn read<T>(
        &self,
        name: &Name,
        read: impl FnOnce(&Path) -> Result<T, Flaw>,
    ) -> Result<T, Unusable> {
        let path = self.path(name);
        if !path.is_file() {
            return Err(Flaw::Missing.of(&path));
        }
        self.hold(&name.to_string());
        read(&path).inspect(|_| self.touch(&path)).map_err(|flaw| flaw.of(&path))
    }

    pub fn draft(&self, recipe: &Recipe, content: &impl Serialize, values: Vec<f64>) -> Draft {
        let record = Encoded::new(recipe, content, values);
        Draft { store: self.clone(), name: Name::of(recipe), record }
    }

    /// Returns the recipes of the same stage's latest artifacts, newest first.
    pub fn recent_recipes(&self, like: &Recipe) -> Vec<Recipe> {
        let folder = self.root.join(like.stage());
        // The tiles of a folder share a recipe, so one stands for them all.
        let first_tiles = record::children(&folder)
            .into_iter()
            .filter_map(|tile_folder| record::list(&tile_folder).into_iter().next());
        let mut paths: Vec<_> = record::list(&folder).into_iter().chain(first_tiles).collect();
        paths.sort_by_cached_key(|path| path.metadata().and_then(|file| file.modified()).ok());
        let latest = paths.iter().rev().take(RECENT);
        let records = latest.filter_map(|path| Opened::<IgnoredAny>::open(path).ok());
        records.map(|record| record.header.recipe).collect()
    }

    /// Keeps a file, or all in a folder, from being pruned.
    pub fn hold(&self, name: &str) {
        if let Some(lease) = &self.lease {
            lease.hold(name);
        }
    }

    /// Waits until no run is adding to its lease, which takes moments. This store must not be
    /// used for reading or writing meanwhile.
    pub fn standstill(&self) -> Result<Standstill> {
        Standstill::new(&self.root, self.lease.as_deref())
    }

    /// Waits while another run is doing the same `job`.
    pub fn turn(&self, job: Digest, on_wait: impl FnOnce()) -> Option<Turn> {
        Turn::take(&self.root, job, on_wait)
    }

    /// Marks a file as used. Only its owner may set its time, so another user's keeps the old one.
    pub(crate) fn touch(&self, path: &Path) {
        let age = || path.metadata().ok()?.modified().ok()?.elapsed().ok();
        if self.lease.is_some() && age().is_some_and(|age| age > TOUCHED_AFTER) {
            let file = File::options().write(true).open(path);
            file.and_then(|file| file.set_modified(SystemTime::now())).ok();
        }
    }
}
