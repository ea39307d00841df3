//! Says what a cache holds.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use nnksc_core::Digest;
use nnksc_pipeline::Stage;
use nnksc_store::{Entry, Store};
use rayon::prelude::*;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Listing {
    pub files: usize,
    pub bytes: u64,
    pub shelves: Vec<Shelf>,
    /// Leftovers are unfinished files, and those set aside as damaged. Any prune removes them.
    pub leftover_files: usize,
    pub leftover_bytes: u64,
}

/// The files of one stage or, for distances, of one set of DTW settings.
#[derive(Clone, Debug, Serialize)]
pub struct Shelf {
    pub stage: Stage,
    pub files: usize,
    pub bytes: u64,
    /// The time of the last use in seconds since 1970, to within an hour.
    pub last_used: u64,
    /// Whether `push` sends these only when asked to.
    pub personal: bool,
    /// The DTW settings, if the files hold distances.
    pub settings: Option<BTreeMap<String, String>>,
    /// The number of distances, if the files hold any.
    pub pairs: Option<usize>,
}

pub fn list(artifacts: &Path) -> Listing {
    let store = Store::for_looking(artifacts);
    let mut shelves = Vec::new();
    let mut leftovers = Vec::new();
    for stage in Stage::ALL {
        let entries = store.inventory(&[stage.name()]).into_iter();
        let (files, others): (Vec<_>, _) = entries.partition(|entry| entry.name().is_some());
        let by_folder = files.chunk_by(|a, b| tile_folder(a) == tile_folder(b));
        shelves.extend(by_folder.map(|files| shelf(&store, stage, files)));
        leftovers.extend(others);
    }
    Listing {
        files: shelves.iter().map(|shelf| shelf.files).sum(),
        bytes: shelves.iter().map(|shelf| shelf.bytes).sum(),
        shelves,
        leftover_files: leftovers.len(),
        leftover_bytes: leftovers.iter().map(|entry| entry.bytes).sum(),
    }
}

/// The key of the folder that a tile is in. Other files have none.
fn tile_folder(entry: &Entry) -> Option<Digest> {
    entry.name().filter(|name| name.tile.is_some()).map(|name| name.key)
}

fn shelf(store: &Store, stage: Stage, files: &[Entry]) -> Shelf {
    let tiles = files.par_iter().filter_map(Entry::name).filter(|name| name.tile.is_some());
    let tiles: Vec<_> = tiles.filter_map(|name| name.summary(&store.path(name)).ok()).collect();
    let last_used = files
        .iter()
        .filter_map(|entry| entry.used.duration_since(SystemTime::UNIX_EPOCH).ok())
        .max();
    Shelf {
        stage,
        files: files.len(),
        bytes: files.iter().map(|entry| entry.bytes).sum(),
        last_used: last_used.unwrap_or_default().as_secs(),
        personal: stage.is_personal(),
        settings: tiles.first().map(|tile| tile.recipe.settings().clone()),
        pairs: tiles.first().map(|_| tiles.iter().map(|tile| tile.value_count).sum()),
    }
}
