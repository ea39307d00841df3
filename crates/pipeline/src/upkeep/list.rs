use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use nnksc_store::{Entry, Store};
use rayon::prelude::*;
use serde::Serialize;

use crate::stage::Stage;

#[derive(Clone, Debug, Serialize)]
pub struct Listing {
    pub files: usize,
    pub bytes: u64,
    pub shelves: Vec<Shelf>,
    /// Unfinished files, and those set aside as damaged. Any prune removes them.
    pub leftover_files: usize,
    pub leftover_bytes: u64,
}

/// The files of one stage or, for distances, of one set of DTW settings.
#[derive(Clone, Debug, Serialize)]
pub struct Shelf {
    pub stage: Stage,
    pub files: usize,
    pub bytes: u64,
    /// In seconds since 1970, to within an hour.
    pub last_used: u64,
    /// Whether `push` sends these only when asked to.
    pub personal: bool,
    /// These two are only for distances.
    pub settings: Option<BTreeMap<String, String>>,
    pub pairs: Option<usize>,
}

pub fn list(artifacts: &Path) -> Listing {
    let store = Store::for_looking(artifacts);
    let (mut shelves, mut leftovers) = (Vec::new(), Vec::new());
    for stage in Stage::ALL {
        let (files, others): (Vec<_>, _) =
            store.inventory(&[stage.name()]).into_iter().partition(|e| e.name().is_some());
        let folder = |entry: &Entry| entry.name().and_then(|name| name.tile.and(Some(name.key)));
        shelves.extend(
            files.chunk_by(|a, b| folder(a) == folder(b)).map(|files| shelf(&store, stage, files)),
        );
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
