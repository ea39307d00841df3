use std::fs;
use std::path::Path;

use nnksc_core::{Error, Progress, Result};
use nnksc_store::{Entry, Flaw, Name, Store};
use rayon::prelude::*;
use serde::Serialize;

use super::sample::{self, Sample};
use crate::stage::Stage;

#[derive(Clone, Debug, Serialize)]
pub struct Verification {
    pub files: usize,
    pub bytes: u64,
    /// Paths below the cache's folder: files that fail their digests.
    pub damaged: Vec<String>,
    /// Tiles that pass theirs, but hold a distance that DTW does not give.
    pub wrong: Vec<String>,
    /// Files of a later format, which cannot be checked.
    pub newer: Vec<String>,
    pub pairs_recomputed: usize,
    /// Tiles that could not be sampled, because the cache lacks their recordings.
    pub tiles_without_recordings: usize,
    /// Whether the damaged and the wrong files have been taken out of use.
    pub repaired: bool,
}

impl Verification {
    pub fn failure(&self) -> Option<Error> {
        if !self.repaired && self.damaged.len() + self.wrong.len() > 0 {
            let remedy = "add --repair; the next run or pull then restores what is missing";
            return Some(Error::new("the cache is not sound", remedy));
        }
        let problem = "some files are of a newer format, and have not been checked";
        (!self.newer.is_empty()).then(|| Error::new(problem, "upgrade nnksc"))
    }
}

/// Checks every digest, and computes up to `pairs` stored distances again.
pub fn verify(
    artifacts: &Path,
    pairs: usize,
    repair: bool,
    progress: &dyn Progress,
) -> Result<Verification> {
    let store = super::existing(Store::for_looking(artifacts))?;
    let mut entries = store.inventory(&Stage::NAMES);
    entries.retain(|entry| entry.name().is_some());
    let bytes = entries.iter().map(|entry| entry.bytes).sum();
    progress.start("verify", bytes);
    let check = |entry: &Entry| {
        let name = entry.name()?;
        let flaw = name.check(&store.path(name)).err();
        progress.advance(entry.bytes);
        Some((name.clone(), flaw))
    };
    let checked: Vec<_> = entries.par_iter().filter_map(check).collect();
    progress.finish();
    let with = |is: fn(Option<Flaw>) -> bool| -> Vec<Name> {
        checked.iter().filter(|(_, flaw)| is(*flaw)).map(|(name, _)| name.clone()).collect()
    };
    let (sound, damaged) = (with(|flaw| flaw.is_none()), with(|flaw| flaw == Some(Flaw::Damaged)));
    let Sample { wrong, pairs, unsampled } = sample::recompute(&store, &sound, pairs, progress);

    // What was built on a wrong distance is keyed as if it were right. It goes first, so that a
    // repair that is cut short can be repeated.
    if repair && !wrong.is_empty() {
        let is_built_on_distances =
            |name: &&Name| Stage::NAMES[Stage::Gram as usize..].contains(&name.stage.as_str());
        for path in sound.iter().filter(is_built_on_distances).map(|name| store.path(name)) {
            fs::remove_file(&path).map_err(|cause| Error::unwritable(&path, cause))?;
        }
    }
    if repair {
        damaged
            .iter()
            .chain(&wrong)
            .try_for_each(|name| Flaw::Damaged.of(&store.path(name)).set_aside())?;
    }
    let paths = |names: Vec<Name>| names.iter().map(Name::to_string).collect();
    Ok(Verification {
        files: entries.len(),
        bytes,
        damaged: paths(damaged),
        wrong: paths(wrong),
        newer: paths(with(|flaw| matches!(flaw, Some(Flaw::Newer(_))))),
        pairs_recomputed: pairs,
        tiles_without_recordings: unsampled,
        repaired: repair,
    })
}
