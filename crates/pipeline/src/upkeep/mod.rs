//! Looks after a cache as a whole: what is in it, whether that is sound, and where it goes.

mod exchange;
mod list;
mod prune;
mod spot_check;
mod verify;

pub use exchange::{Pushed, pull, push, through_remote};
pub use list::{Listing, Shelf, list};
pub use nnksc_remote::Transfer;
pub use prune::{Limits, Pruned, prune};
pub use verify::{Verification, verify};

use nnksc_core::{Error, Result};
use nnksc_store::Store;

/// A misspelt folder must not pass for an empty, sound cache.
fn existing(store: Store) -> Result<Store> {
    if store.root().is_dir() {
        return Ok(store);
    }
    let remedy = "run a manifest first, or name the folder with --artifacts";
    Err(Error::new("there is no cache here", remedy).in_file(store.root()))
}
