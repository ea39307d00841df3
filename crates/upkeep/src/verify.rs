//! Checks that a cache is sound, and takes what is not out of use.

use std::fs;
use std::path::Path;

use nnksc_core::{Error, Progress, Result};
use nnksc_pipeline::Stage;
use nnksc_store::{Entry, Flaw, Name, Store, is_signed, is_torn};
use rayon::prelude::*;
use serde::Serialize;

use crate::existing::existing;
use crate::spot_check::{SpotCheck, spot_check};

#[derive(Clone, Debug, Serialize)]
pub struct Verification {
    pub files: usize,
    pub bytes: u64,
    /// The files that fail their digests. All paths are below the cache's folder.
    pub damaged: Vec<String>,
    /// The tiles that pass their digests, but hold a distance that DTW does not give.
    pub wrong: Vec<String>,
    /// The files of a later format, which cannot be checked.
    pub newer: Vec<String>,
    pub pairs_recomputed: usize,
    /// The number of tiles that could not be sampled, because the cache lacks their recordings.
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
    let store = existing(Store::for_looking(artifacts))?;
    let mut entries = store.inventory(&Stage::NAMES);
    entries.retain(|entry| entry.name().is_some());
    let bytes = entries.iter().map(|entry| entry.bytes).sum();

    progress.start("verify", bytes);
    let Checked { sound, damaged, newer } = check_digests(&store, &entries, progress);
    progress.finish();
    let SpotCheck { wrong, pairs_recomputed, tiles_without_recordings } =
        spot_check(&store, &sound, pairs, progress);

    if repair {
        // What was built on a wrong distance is keyed as if it were right. It goes first, so that
        // a repair that is cut short can be repeated.
        if !wrong.is_empty() {
            remove_built_on_distances(&store, &sound)?;
        }
        for path in damaged.iter().chain(&wrong).map(|name| store.path(name)) {
            // The next prune removes what is set aside.
            if is_signed(&path) || is_torn(&path) {
                Flaw::Damaged.of(&path).set_aside()?;
            } else {
                let path = path.display();
                progress.warn(&format!("{path} is left as it is: it may not be nnksc's"));
            }
        }
    }
    let paths = |names: Vec<Name>| names.iter().map(Name::to_string).collect();
    Ok(Verification {
        files: entries.len(),
        bytes,
        damaged: paths(damaged),
        wrong: paths(wrong),
        newer: paths(newer),
        pairs_recomputed,
        tiles_without_recordings,
        repaired: repair,
    })
}

#[derive(Default)]
struct Checked {
    sound: Vec<Name>,
    damaged: Vec<Name>,
    newer: Vec<Name>,
}

fn check_digests(store: &Store, entries: &[Entry], progress: &dyn Progress) -> Checked {
    let outcomes = entries.par_iter().filter_map(|entry| {
        let name = entry.name()?;
        let flaw = name.check(&store.path(name)).err();
        progress.advance(entry.bytes);
        Some((name.clone(), flaw))
    });
    let mut checked = Checked::default();
    for (name, flaw) in outcomes.collect::<Vec<_>>() {
        match flaw {
            None => checked.sound.push(name),
            Some(Flaw::Damaged) => checked.damaged.push(name),
            Some(Flaw::Newer(_)) => checked.newer.push(name),
            Some(Flaw::Missing) => {}
        }
    }
    checked
}

fn remove_built_on_distances(store: &Store, names: &[Name]) -> Result<()> {
    let is_built_on_distances = |name: &&Name| {
        Stage::ALL.into_iter().any(|stage| stage >= Stage::Gram && stage.name() == name.stage)
    };
    for path in names.iter().filter(is_built_on_distances).map(|name| store.path(name)) {
        fs::remove_file(&path).map_err(|cause| Error::unwritable(&path, cause))?;
    }
    Ok(())
}
