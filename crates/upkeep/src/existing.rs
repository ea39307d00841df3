//! Makes sure that there is a cache to look after.

use nnksc_core::{Error, Result};
use nnksc_store::Store;

/// A misspelt folder must not pass for an empty, sound cache.
pub(crate) fn existing(store: Store) -> Result<Store> {
    if store.root().is_dir() {
        return Ok(store);
    }
    let remedy = "run a manifest first, or name the folder with --artifacts";
    Err(Error::new("there is no cache here", remedy).in_file(store.root()))
}
