//! Shares work among machines. Each takes a [`Shard`] of it, and copies artifacts between its cache
//! and a remote, which is a folder or a place in S3.
//!
//! A remote has the layout of a cache. Every file appears there whole or not at all, so a transfer
//! that was stopped goes on with the files that are still missing.
//!
//! ```
//! use nnksc_store::{Recipe, Store};
//!
//! let [cache, remote] = [(); 2].map(|()| tempfile::tempdir().unwrap());
//! let store = Store::for_use(cache.path());
//! store.draft(&Recipe::new("gram", 1), &"a header", vec![0.5]).commit()?;
//! let remote = nnksc_remote::Remote::open(remote.path().to_str().unwrap(), true)?;
//! assert_eq!(remote.push(&store, &["gram"], |_| true, false, &nnksc_core::Silent)?.files, 1);
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod connect;
mod objects;
mod shard;

pub use connect::Remote;
pub use shard::Shard;

use std::collections::HashMap;

use futures_util::{StreamExt, TryStreamExt, stream};
use nnksc_core::{Progress, Result};
use nnksc_store::{Flaw, Name, Store};
use serde::Serialize;

const FILES_AT_ONCE: usize = 8;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Transfer {
    pub files: usize,
    pub bytes: u64,
    /// The number of files that the other side had already.
    pub present: usize,
    /// Each file that was not fit to travel, and why.
    pub refused: Vec<String>,
}

/// What became of one file.
enum Step {
    Moved(u64),
    Present,
    Refused(String),
    /// It has been pruned since it was listed.
    Gone,
}

impl Step {
    fn refused(place: impl std::fmt::Display, flaw: Flaw) -> Self {
        match flaw {
            Flaw::Missing => Self::Gone,
            flaw => Self::Refused(flaw.error().at(place).to_string()),
        }
    }
}

impl Remote {
    /// Sends the artifacts of some `stages` that are `wanted`. With `check`, all that the remote
    /// has are fetched and verified too. Without it, only those are whose size differs from ours.
    pub fn push(
        &self,
        store: &Store,
        stages: &[&str],
        wanted: impl Fn(&Name) -> bool,
        check: bool,
        progress: &dyn Progress,
    ) -> Result<Transfer> {
        let theirs: HashMap<_, _> = self.runtime.block_on(self.list(stages))?.into_iter().collect();
        let ours = store
            .inventory(stages)
            .iter()
            .filter_map(|entry| Some((entry.name()?.clone(), entry.bytes)))
            .filter(|(name, _)| wanted(name))
            .collect();
        self.move_all("push", ours, progress, async |name, bytes| {
            let path = store.path(name);
            if theirs.get(name) == Some(&bytes) && !check {
                return Ok(Step::Present);
            }
            store.hold(&name.to_string());
            if theirs.contains_key(name) {
                match name.check(self.fetch(name, &path).await?.path()) {
                    Ok(()) => return Ok(Step::Present),
                    Err(flaw @ Flaw::Newer(_)) => return Ok(Step::refused(self.place(name), flaw)),
                    Err(_) => {
                        progress.warn(&format!("{} is damaged, and is replaced", self.place(name)))
                    }
                }
            }
            match name.check(&path) {
                Ok(()) => self.send(name, &path).await.map(|()| Step::Moved(bytes)),
                Err(flaw) => Ok(Step::refused(path.display(), flaw)),
            }
        })
    }

    /// Fetches the artifacts that the cache lacks, or has only damaged.
    pub fn pull(
        &self,
        store: &Store,
        stages: &[&str],
        progress: &dyn Progress,
    ) -> Result<Transfer> {
        let theirs = self.runtime.block_on(self.list(stages))?;
        self.move_all("pull", theirs, progress, async |name, bytes| {
            let path = store.path(name);
            match name.check(&path) {
                Ok(()) => return Ok(Step::Present),
                Err(flaw @ Flaw::Newer(_)) => return Ok(Step::refused(path.display(), flaw)),
                Err(_) => store.hold(&name.to_string()),
            }
            let arrived = self.fetch(name, &path).await?;
            match name.check(arrived.path()) {
                Ok(()) => arrived.finish().map(|()| Step::Moved(bytes)),
                Err(flaw) => Ok(Step::refused(self.place(name), flaw)),
            }
        })
    }

    fn move_all(
        &self,
        task: &str,
        files: Vec<(Name, u64)>,
        progress: &dyn Progress,
        step: impl AsyncFn(&Name, u64) -> Result<Step>,
    ) -> Result<Transfer> {
        progress.start(task, files.iter().map(|(_, bytes)| bytes).sum());
        let steps = stream::iter(&files).map(async |(name, bytes)| {
            step(name, *bytes).await.inspect(|_| progress.advance(*bytes))
        });
        let steps =
            self.runtime.block_on(steps.buffer_unordered(FILES_AT_ONCE).try_collect::<Vec<_>>());
        progress.finish();
        let mut transfer = Transfer::default();
        for step in steps? {
            match step {
                Step::Moved(bytes) => {
                    transfer.files += 1;
                    transfer.bytes += bytes;
                }
                Step::Present => transfer.present += 1,
                Step::Refused(why) => transfer.refused.push(why),
                Step::Gone => {}
            }
        }
        transfer.refused.sort();
        Ok(transfer)
    }
}
