//! What each task of `nnksc cache` calls.

use std::path::Path;

use nnksc_core::{Error, Result, count_of};
use nnksc_upkeep::{Limits, Transfer};

use crate::args::CacheTask;
use crate::render;
use crate::session::Session;

/// A report is printed also when what it tells of is a failure.
pub fn execute(session: &Session, artifacts: &Path, task: CacheTask) -> Result<()> {
    let host = session.host;
    match task {
        CacheTask::List => session.show(&nnksc_upkeep::list(artifacts), render::listing),
        CacheTask::Verify { pairs, repair } => {
            let verification = nnksc_upkeep::verify(artifacts, pairs, repair, host)?;
            session.show(&verification, render::verification)?;
            verification.failure().map_or(Ok(()), Err)
        }
        CacheTask::Prune { older_than, max_size, dry_run } => {
            let limits = Limits { age: older_than, bytes: max_size.map(|size| size.as_u64()) };
            session.show(&nnksc_upkeep::prune(artifacts, limits, dry_run, host)?, render::pruned)
        }
        CacheTask::Push { remote, with_recordings, check } => {
            let pushed = nnksc_upkeep::push(artifacts, &remote, with_recordings, check, host)?;
            session.show(&pushed, render::pushed)?;
            check_complete(
                &pushed.transfer,
                "`nnksc cache verify --repair` sets damaged files aside",
            )
        }
        CacheTask::Pull { remote } => {
            let pulled = nnksc_upkeep::pull(artifacts, &remote, host)?;
            session.show(&pulled, render::pulled)?;
            check_complete(
                &pulled,
                "a run computes damaged files again, and `nnksc cache push --check` replaces them there",
            )
        }
    }
}

fn check_complete(transfer: &Transfer, remedy: &str) -> Result<()> {
    let Some(first) = transfer.refused.first() else { return Ok(()) };
    let problem =
        format!("{} did not travel, such as {first}", count_of(transfer.refused.len(), "file"));
    Err(Error::new(problem, format!("{remedy}; a newer format needs a newer nnksc")))
}
