//! Runs a stage that has one artifact for each of several parts, such as the splits of a study.

use std::collections::{BTreeMap, HashSet};

use nnksc_core::{Digest, Result};
use nnksc_forecast::Work;
use nnksc_store::Recipe;
use rayon::prelude::*;

use super::{Cache, Keyed, Pending, Stored};

pub struct Job {
    pub parts: Vec<Part>,
    /// How many parts fit in memory together.
    pub at_once: usize,
    /// How many of the things that a group shares fit in memory together.
    pub shares_at_once: usize,
}

pub struct Part {
    pub recipe: Recipe,
    /// The parts of one group are computed from one kernel, which is built once for them all.
    pub group: Digest,
    /// How far computing it advances the progress bar.
    pub steps: u64,
    pub work: Work,
}

impl Part {
    /// One step that shares nothing, and whose work is not known.
    pub fn alone(recipe: Recipe) -> Self {
        Self { group: recipe.key(), recipe, steps: 1, work: Work::default() }
    }
}

/// What the cache has of a job.
struct Found<Kept> {
    /// Each part's key.
    keys: Vec<Digest>,
    kept: BTreeMap<Digest, Kept>,
    /// The first part of each recipe that is not stored.
    missing: Vec<usize>,
    /// The work that the stored parts spare.
    spared: Work,
}

impl<Kept: Clone> Found<Kept> {
    fn in_order(&self) -> Vec<Kept> {
        self.keys.iter().map(|key| self.kept[key].clone()).collect()
    }
}

impl Cache<'_> {
    /// Gives what `keep` takes from each part's artifact. Parts with one recipe are computed once.
    ///
    /// Only if some are missing is the input loaded. `share` is then called with each group's first
    /// part, and `compute` with each part.
    pub fn obtain_all<T: Stored, Kept: Clone + Send, Input: Copy + Sync, Shared: Sync>(
        &self,
        Job { parts, at_once, shares_at_once }: Job,
        keep: impl Fn(Keyed<T>) -> Kept + Sync,
        load_input: impl FnOnce() -> Result<Input>,
        share: impl Fn(Input, usize) -> Result<Shared> + Sync,
        compute: impl Fn(&Shared, usize) -> Result<T> + Sync,
    ) -> Result<Vec<Kept>> {
        let mut found = self.find_all(&parts, &keep)?;
        let Found { keys, kept, missing, .. } = &mut found;
        if !missing.is_empty() {
            missing.sort_by_key(|&part| parts[part].group);
            let input = load_input()?;
            let compute_group = |group: &[usize]| {
                self.progress.check()?;
                let shared = share(input, group[0])?;
                let computed = group.par_iter().with_max_len(1).map(|&part| {
                    self.progress.check()?;
                    let saved = self.save(&parts[part].recipe, compute(&shared, part)?)?;
                    Ok((keys[part], keep(saved)))
                });
                computed.collect::<Result<Vec<_>>>()
            };
            self.progress
                .start(T::STAGE.name(), missing.iter().map(|&part| parts[part].steps).sum());
            let work: Work = missing.iter().map(|&part| parts[part].work).sum();
            if work != Work::default() {
                self.progress.expect(&|| work.seconds());
            }
            for batch in missing.chunks(at_once) {
                let groups: Vec<_> =
                    batch.chunk_by(|&a, &b| parts[a].group == parts[b].group).collect();
                for groups in groups.chunks(shares_at_once) {
                    let computed = groups.par_iter().copied().with_max_len(1).map(compute_group);
                    for group in computed.collect::<Vec<_>>() {
                        kept.extend(group?);
                    }
                }
            }
            self.progress.finish();
        }
        Ok(found.in_order())
    }

    /// The same for a plan. If any part is missing, that is noted and nothing is given.
    pub fn look_for_all<T: Stored, Kept: Clone + Send>(
        &self,
        parts: &[Part],
        keep: impl Fn(Keyed<T>) -> Kept + Sync,
    ) -> Result<Option<Vec<Kept>>> {
        let found = self.find_all(parts, &keep)?;
        self.note_spared(T::STAGE, found.spared);
        let Some(&first) = found.missing.first() else { return Ok(Some(found.in_order())) };
        let reason = self.explain(T::STAGE, &parts[first].recipe);
        self.note_pending(T::STAGE, Pending::new(found.missing.len(), reason));
        Ok(None)
    }

    fn find_all<T: Stored, Kept: Send>(
        &self,
        parts: &[Part],
        keep: &(impl Fn(Keyed<T>) -> Kept + Sync),
    ) -> Result<Found<Kept>> {
        let keys: Vec<_> = parts.iter().map(|part| part.recipe.key()).collect();
        let mut seen = HashSet::new();
        let distinct: Vec<_> = (0..keys.len()).filter(|&part| seen.insert(keys[part])).collect();
        let stored = distinct.par_iter().filter_map(|&part| {
            let artifact = self.lookup(&parts[part].recipe).transpose()?;
            Some(artifact.map(|artifact| (keys[part], keep(artifact))))
        });
        let kept = stored.collect::<Result<BTreeMap<_, _>>>()?;
        let (stored, missing): (Vec<_>, _) =
            distinct.into_iter().partition(|&part| kept.contains_key(&keys[part]));
        let spared = stored.into_iter().map(|part| parts[part].work).sum();
        Ok(Found { keys, kept, missing, spared })
    }
}
