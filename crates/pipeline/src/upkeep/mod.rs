//! Looks after a cache as a whole: what is in it, whether that is sound, and where it goes.

mod exchange;
mod list;
mod prune;
mod sample;
pub(crate) mod superseded;
mod verify;

pub use exchange::through_remote;
pub use list::{Listing, Shelf, list};
pub use nnksc_remote::Transfer;
pub use prune::{Limits, Pruned, prune};
pub use verify::{Verification, verify};

use std::path::Path;

use nnksc_core::{Error, Progress, Result};
use nnksc_remote::Remote;
use nnksc_store::{Entry, Store};
use serde::Serialize;

use crate::stage::Stage;

#[derive(Clone, Debug, Serialize)]
pub struct Pushed {
    #[serde(flatten)]
    pub transfer: Transfer,
    /// Files with recordings or models in them, which were not asked for.
    pub withheld: usize,
}

/// With `check`, the files that the remote already has are verified, and replaced if damaged.
pub fn push(
    artifacts: &Path,
    remote: &str,
    with_recordings: bool,
    check: bool,
    progress: &dyn Progress,
) -> Result<Pushed> {
    let store = existing(Store::for_use(artifacts))?;
    let (private, sent): (Vec<_>, _) =
        Stage::ALL.into_iter().partition(|stage| stage.is_personal() && !with_recordings);
    let names = |stages: Vec<Stage>| stages.into_iter().map(Stage::name).collect::<Vec<_>>();
    let withheld = store.inventory(&names(private)).iter().filter_map(Entry::name).count();
    let transfer =
        Remote::open(remote, true)?.push(&store, &names(sent), |_| true, check, progress)?;
    Ok(Pushed { transfer, withheld })
}

pub fn pull(artifacts: &Path, remote: &str, progress: &dyn Progress) -> Result<Transfer> {
    let pulled =
        Remote::open(remote, false)?.pull(&Store::for_use(artifacts), &Stage::NAMES, progress)?;
    if pulled.files + pulled.present + pulled.refused.len() == 0 {
        progress.warn(&format!("{remote} holds no artifacts; check the address"));
    }
    Ok(pulled)
}

/// A misspelt folder must not pass for an empty, sound cache.
fn existing(store: Store) -> Result<Store> {
    if store.root().is_dir() {
        return Ok(store);
    }
    let remedy = "run a manifest first, or name the folder with --artifacts";
    Err(Error::new("there is no cache here", remedy).in_file(store.root()))
}
