//! Lets runs that share no folder meet in a remote.

use std::collections::HashSet;
use std::path::Path;

use nnksc_core::{Progress, Result};
use nnksc_remote::Remote;
use nnksc_store::{Entry, Store};

use crate::stage::Stage;

/// Pulls, does the `work`, and pushes. Recordings stay here, as do the dictionaries of other runs.
/// Those that this one trained go, as the run that gathers the shards would have to train them again.
pub fn through_remote<T>(
    artifacts: &Path,
    remote: &str,
    progress: &dyn Progress,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let (remote, store) = (Remote::open(remote, true)?, Store::for_use(artifacts));
    let stages =
        Vec::from_iter(Stage::ALL.into_iter().filter(|&own| own != Stage::Ingest).map(Stage::name));
    remote.pull(&store, &stages, progress)?.refused.iter().for_each(|why| progress.warn(why));
    let earlier: HashSet<_> =
        store.inventory(&[Stage::Train.name()]).iter().filter_map(Entry::name).cloned().collect();
    let outcome = work()?;
    let pushed = remote.push(&store, &stages, |name| !earlier.contains(name), false, progress)?;
    pushed.refused.iter().for_each(|why| progress.warn(why));
    Ok(outcome)
}
