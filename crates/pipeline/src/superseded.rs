//! Each change to a study's files stores its recordings anew. Left alone, those copies would
//! outgrow the distances many times over, and keep recordings that the user has withdrawn.

use std::cmp::Reverse;
use std::fs;

use nnksc_core::Digest;
use nnksc_store::{Entry, Name, Recipe, Store};

use crate::stage::Stage;
use crate::stored::recordings_of;

/// So many copies are kept beside the newest, so that undoing a change costs nothing.
const KEPT_COPIES: usize = 2;

/// Removes the older copies of what `newest` was read from, with their segments. Any that cannot
/// be removed now wait for the next time.
pub(crate) fn forget(store: &Store, newest: &Recipe) {
    let (mut superseded, digests): (Vec<_>, Vec<_>) =
        older_copies(store, newest).into_iter().unzip();
    if superseded.is_empty() {
        return;
    }
    superseded.extend(segments_cut_from(store, &digests));
    let Ok(standstill) = store.standstill() else { return };
    for name in superseded.iter().filter(|name| !standstill.is_in_use(&name.to_string())) {
        let path = store.path(name);
        if name.summary(&path).is_ok() {
            fs::remove_file(path).ok();
        }
    }
}

/// The name and the digest of each copy that is not to be kept.
fn older_copies(store: &Store, newest: &Recipe) -> Vec<(Name, Digest)> {
    let mut entries = store.inventory(&[Stage::Ingest.name()]);
    if entries.len() <= KEPT_COPIES + 1 {
        return Vec::new();
    }
    entries.sort_by_key(|entry| Reverse(entry.used));
    let newest_name = Name::of(newest);
    let others = entries.iter().filter_map(Entry::name).filter(|&name| *name != newest_name);
    let copies = others.filter_map(|name| {
        let summary = name.summary(&store.path(name)).ok()?;
        summary.recipe.has_origins_of(newest).then(|| (name.clone(), summary.digest))
    });
    copies.skip(KEPT_COPIES).collect()
}

fn segments_cut_from(store: &Store, recordings: &[Digest]) -> Vec<Name> {
    let is_cut_from_them = |name: &&Name| {
        recordings_of(store, name).is_some_and(|digest| recordings.contains(&digest))
    };
    let entries = store.inventory(&[Stage::Segment.name()]);
    entries.iter().filter_map(Entry::name).filter(is_cut_from_them).cloned().collect()
}
