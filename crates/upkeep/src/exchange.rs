//! Copies artifacts to and from a remote, so that runs that share no folder can meet there.

use std::collections::HashSet;
use std::path::Path;

use nnksc_core::{Progress, Result};
use nnksc_pipeline::Stage;
use nnksc_remote::{Remote, Transfer};
use nnksc_store::{Entry, Name, Store};
use serde::Serialize;

use crate::existing::existing;

#[derive(Clone, Debug, Serialize)]
pub struct Pushed {
    #[serde(flatten)]
    pub transfer: Transfer,
    /// The number of files that stayed here because they hold recordings or models.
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
    let is_withheld = |stage: Stage| stage.is_personal() && !with_recordings;
    let withheld = store.inventory(&stage_names(is_withheld));
    let sent = stage_names(|stage| !is_withheld(stage));
    let transfer = Remote::open(remote, true)?.push(&store, &sent, |_| true, check, progress)?;
    Ok(Pushed { transfer, withheld: withheld.iter().filter_map(Entry::name).count() })
}

pub fn pull(artifacts: &Path, remote: &str, progress: &dyn Progress) -> Result<Transfer> {
    let pulled =
        Remote::open(remote, false)?.pull(&Store::for_use(artifacts), &Stage::NAMES, progress)?;
    if pulled.files + pulled.present + pulled.refused.len() == 0 {
        progress.warn(&format!("{remote} holds no artifacts; check the address"));
    }
    Ok(pulled)
}

/// Pulls, does the `work`, and pushes.
///
/// Recordings stay here, as do the dictionaries of other runs. Those that this one trained go, as
/// the run that gathers the shards would have to train them again.
pub fn through_remote<T>(
    artifacts: &Path,
    remote: &str,
    progress: &dyn Progress,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let remote = Remote::open(remote, true)?;
    let store = Store::for_use(artifacts);
    let stages = stage_names(|stage| stage != Stage::Ingest);
    let warn_of_refusals = |transfer: Transfer| {
        transfer.refused.iter().for_each(|reason| progress.warn(reason));
    };

    warn_of_refusals(remote.pull(&store, &stages, progress)?);
    let trained_earlier: HashSet<_> =
        store.inventory(&[Stage::Train.name()]).iter().filter_map(Entry::name).cloned().collect();
    let outcome = work()?;
    let is_sent = |name: &Name| !trained_earlier.contains(name);
    warn_of_refusals(remote.push(&store, &stages, is_sent, false, progress)?);
    Ok(outcome)
}

fn stage_names(is_wanted: impl Fn(Stage) -> bool) -> Vec<&'static str> {
    Stage::ALL.into_iter().filter(|&stage| is_wanted(stage)).map(Stage::name).collect()
}
