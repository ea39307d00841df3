//! Each change to a study's files stores its recordings anew. Left alone, those copies would
//! outgrow the distances many times over, and keep recordings that the user has withdrawn.

use std::cmp::Reverse;
use std::fs;

use nnksc_store::{Name, Recipe, Store};

use crate::stage::Stage;
use crate::stages::segment::recordings_of;

/// Copies beside the newest, so that undoing a change costs nothing.
const KEPT: usize = 2;

/// Removes the older copies of what `newest` was read from, with their segments. Any that cannot
/// be removed now wait for the next time.
pub(crate) fn forget(store: &Store, newest: &Recipe) {
    let (mut entries, own) = (store.inventory(&[Stage::Ingest.name()]), Name::of(newest));
    if entries.len() <= KEPT + 1 {
        return;
    }
    entries.sort_by_key(|entry| Reverse(entry.used));
    let others = entries.iter().filter_map(|entry| entry.name().filter(|&name| *name != own));
    let copies = others.filter_map(|name| Some((name, name.summary(&store.path(name)).ok()?)));
    let older = copies.filter(|(_, copy)| copy.recipe.has_origins_of(newest)).skip(KEPT);
    let (mut older, digests): (Vec<_>, Vec<_>) =
        older.map(|(name, copy)| (name.clone(), copy.digest)).unzip();
    if !older.is_empty() {
        let segments = store.inventory(&[Stage::Segment.name()]);
        let segments = segments.iter().filter_map(|entry| entry.name());
        older.extend(
            segments
                .filter(|name| recordings_of(store, name).is_some_and(|own| digests.contains(&own)))
                .cloned(),
        );
    }
    let Ok(standstill) = store.standstill() else { return };
    for name in older.iter().filter(|name| !standstill.is_in_use(&name.to_string())) {
        if name.summary(&store.path(name)).is_ok() {
            fs::remove_file(store.path(name)).ok();
        }
    }
}
