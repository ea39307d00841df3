//! Removes what a cache no longer needs, or has no room for.

use std::fs;
use std::io;
use std::path::Path;
use std::time::Duration;

use nnksc_core::{Error, Progress, Result};
use nnksc_pipeline::Stage;
use nnksc_store::{Entry, Flaw, Kind, Standstill, Store, is_signed};
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// What has not been used for this long goes.
    pub age: Option<Duration>,
    /// Then more goes, until the cache is no larger than this.
    pub bytes: Option<u64>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Pruned {
    pub dry_run: bool,
    /// The files' paths below the cache's folder, in the order of their removal.
    pub removed: Vec<String>,
    pub removed_bytes: u64,
    pub kept_bytes: u64,
    /// The number of files that would have gone, had no run been using them.
    pub in_use: usize,
}

/// Leftovers go first, and distances last. Within each kind, the longest unused goes first.
pub fn prune(
    artifacts: &Path,
    limits: Limits,
    dry_run: bool,
    progress: &dyn Progress,
) -> Result<Pruned> {
    let store = Store::for_looking(artifacts);
    let mut pruned = Pruned { dry_run, ..Pruned::default() };
    // Taking the gate would make a cache of any folder.
    let shows_a_cache =
        |entry: &Entry| entry.name().is_none() || is_signed(&artifacts.join(&entry.path));
    if !store.inventory(&Stage::NAMES).iter().any(shows_a_cache) {
        return Ok(pruned);
    }
    let standstill = store.standstill()?;
    let entries = store.inventory(&Stage::NAMES);
    pruned.kept_bytes = entries.iter().map(|entry| entry.bytes).sum();

    let mut spared_bytes = 0;
    for Candidate { entry, is_expired } in in_order_of_removal(entries, limits.age) {
        // Distances do not pay for the room of cheaper files that must stay for now.
        let fits = limits.bytes.is_none_or(|limit| pruned.kept_bytes - spared_bytes <= limit);
        if fits && !is_expired {
            break;
        }
        let path = artifacts.join(&entry.path);
        if is_in_use(&entry, &standstill) {
            pruned.in_use += 1;
            spared_bytes += entry.bytes;
        } else if let Some(reason) = reason_to_keep(&entry, &path) {
            progress.warn(&format!("{} is kept: {reason}", path.display()));
            spared_bytes += entry.bytes;
        } else {
            if !dry_run {
                remove(&path, &entry, &standstill)?;
            }
            pruned.removed_bytes += entry.bytes;
            pruned.kept_bytes -= entry.bytes;
            pruned.removed.push(entry.path);
        }
    }
    if !dry_run {
        standstill.end_lapsed_leases();
    }
    Ok(pruned)
}

/// An artifact goes only if its header gives the very name that it has.
fn reason_to_keep(entry: &Entry, path: &Path) -> Option<String> {
    match entry.name()?.summary(path).err()? {
        Flaw::Missing => None,
        Flaw::Damaged => Some("it is damaged, or is not nnksc's".to_owned()),
        newer @ Flaw::Newer(_) => Some(newer.error().to_string()),
    }
}

struct Candidate {
    entry: Entry,
    /// Whether it goes whatever the cache's size, for being a leftover or too old.
    is_expired: bool,
}

fn in_order_of_removal(entries: Vec<Entry>, max_age: Option<Duration>) -> Vec<Candidate> {
    let candidate = |entry: Entry| {
        let age = entry.used.elapsed().unwrap_or_default();
        let is_expired = entry.name().is_none() || max_age.is_some_and(|max_age| age >= max_age);
        Candidate { entry, is_expired }
    };
    let mut candidates: Vec<_> = entries.into_iter().map(candidate).collect();
    candidates.sort_by_key(|Candidate { entry, is_expired }| {
        (!is_expired, entry.name().is_some(), is_tile(entry), entry.used)
    });
    candidates
}

fn is_tile(entry: &Entry) -> bool {
    entry.name().is_some_and(|name| name.tile.is_some())
}

fn is_in_use(entry: &Entry, standstill: &Standstill) -> bool {
    match entry.kind {
        Kind::Artifact(_) => standstill.is_in_use(&entry.path),
        // Its name does not say whose it is.
        Kind::Partial => standstill.runs > 0,
        Kind::SetAside => false,
    }
}

fn remove(path: &Path, entry: &Entry, standstill: &Standstill) -> Result<()> {
    if let Err(cause) = fs::remove_file(path)
        && cause.kind() != io::ErrorKind::NotFound
    {
        let remedy = "check the permissions of its folder";
        return Err(Error::new(format!("cannot be removed: {cause}"), remedy).in_file(path));
    }
    // A folder of tiles goes with its last one, unless a run may be about to write there.
    if is_tile(entry) && standstill.runs == 0 {
        path.parent().map(fs::remove_dir);
    }
    Ok(())
}
