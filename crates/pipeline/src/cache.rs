//! Looks an artifact up, or computes and stores it, and keeps the account of which was done.

use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;
use std::time::Instant;

use ndarray::Array2;
use nnksc_associate::Cylinder;
use nnksc_core::{Progress, Result};
use nnksc_store::{Artifact, Digest, Draft, Flaw, Recipe, Store, Unusable};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::run::Options;
use crate::stage::{Stage, StageReport, Status};
use crate::upkeep::superseded;

/// A stage's output. Its stored form is its own, so the numeric crates know no wire format.
pub(crate) trait Stored: Sized + Send {
    const STAGE: Stage;
    type Header: Serialize + DeserializeOwned;

    fn encode(&self) -> (Self::Header, Vec<f64>);
    fn decode(header: Self::Header, values: Vec<f64>) -> Option<Self>;
}

/// An output with no long list of numbers.
pub(crate) trait HeaderOnly: Clone + Send + Serialize + DeserializeOwned {
    const STAGE: Stage;
}

impl<T: HeaderOnly> Stored for T {
    const STAGE: Stage = T::STAGE;
    type Header = Self;

    fn encode(&self) -> (Self, Vec<f64>) {
        (self.clone(), Vec::new())
    }

    fn decode(header: Self, _: Vec<f64>) -> Option<Self> {
        Some(header)
    }
}

/// What is left of an artifact's values. A piece is `None` unless it is all there, and finite.
pub(crate) struct Values<'a>(pub &'a [f64]);

impl Values<'_> {
    pub fn list(&mut self, count: usize) -> Option<Vec<f64>> {
        let values = self.0.split_off(..count)?;
        values.iter().fold(true, |all, own| all & own.is_finite()).then(|| values.to_vec())
    }

    pub fn matrix(&mut self, rows: usize, columns: usize) -> Option<Array2<f64>> {
        Array2::from_shape_vec((rows, columns), self.list(rows.checked_mul(columns)?)?).ok()
    }

    /// Its coefficients, its constants, and its shares explained.
    pub fn cylinder(&mut self, components: usize, centres: usize) -> Option<Cylinder> {
        let rows = components.checked_add(1)?;
        Some(Cylinder {
            coefficients: self.matrix(rows, centres)?,
            constants: self.list(rows)?.into(),
            explained: self.list(components)?,
        })
    }
}

/// An output, and the digest that later stages are keyed on.
#[derive(Clone)]
pub(crate) struct Keyed<T> {
    pub value: T,
    pub digest: Digest,
}

pub(crate) struct Cache<'a> {
    pub store: Store,
    pub options: &'a Options,
    pub progress: &'a dyn Progress,
    /// What has been computed, but is held back until all input has been checked.
    held: Mutex<Vec<(Stage, Recipe, Draft)>>,
    reports: Mutex<BTreeMap<Stage, StageReport>>,
}

impl<'a> Cache<'a> {
    pub fn new(options: &'a Options, progress: &'a dyn Progress) -> Self {
        Self::on(Store::for_use(&options.artifacts), options, progress)
    }

    /// For a dry run, which leaves no trace.
    pub fn for_looking(options: &'a Options, progress: &'a dyn Progress) -> Self {
        Self::on(Store::for_looking(&options.artifacts), options, progress)
    }

    fn on(store: Store, options: &'a Options, progress: &'a dyn Progress) -> Self {
        Self { store, options, progress, held: Mutex::default(), reports: Mutex::default() }
    }

    pub fn is_forced(&self, stage: Stage) -> bool {
        self.options.force.contains(&stage)
    }

    /// `None` when the artifact is missing or damaged, or its stage is forced.
    pub fn lookup<T: Stored>(&self, recipe: &Recipe) -> Result<Option<Keyed<T>>> {
        if self.is_forced(T::STAGE) { Ok(None) } else { self.load(recipe) }
    }

    fn load<T: Stored>(&self, recipe: &Recipe) -> Result<Option<Keyed<T>>> {
        match self.store.load(recipe) {
            Ok(Artifact { content, values, digest }) => {
                Ok(T::decode(content, values).map(|value| Keyed { value, digest }))
            }
            Err(file) => self.report(&file).map(|()| None),
        }
    }

    /// A file of a newer format ends the run: computing it again would overwrite it.
    pub fn report(&self, file: &Unusable) -> Result<()> {
        match file.flaw {
            Flaw::Missing => {}
            Flaw::Damaged => self
                .progress
                .warn(&format!("{} is damaged, and has to be computed again", file.path.display())),
            Flaw::Newer(_) => return Err(file.error()),
        }
        Ok(())
    }

    /// Looks up or computes, but writes nothing until [`Self::commit`].
    pub fn prepare<T: Stored>(
        &self,
        recipe: Recipe,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Keyed<T>> {
        if let Some(found) = self.lookup(&recipe)? {
            return Ok(found);
        }
        let (keyed, draft) = self.draft(&recipe, compute()?);
        lock(&self.held).push((T::STAGE, recipe, draft));
        Ok(keyed)
    }

    /// The recipe of what `stage` is holding back, if anything.
    pub fn held(&self, stage: Stage) -> Option<Recipe> {
        lock(&self.held).iter().find(|held| held.0 == stage).map(|held| held.1.clone())
    }

    pub fn commit(&self) -> Result<()> {
        self.store.tidy(&Stage::NAMES);
        let held = std::mem::take(&mut *lock(&self.held));
        for (stage, recipe, draft) in held {
            self.timed(stage, || draft.commit())?;
            if stage == Stage::Ingest {
                self.timed(stage, || superseded::forget(&self.store, &recipe));
            }
        }
        Ok(())
    }

    /// Reads back what an earlier stage made. Should it have gone since, it is made again.
    pub fn reload<T: Stored>(
        &self,
        recipe: &Recipe,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        match self.load(recipe)? {
            Some(found) => Ok(found.value),
            None => Ok(self.save(recipe, compute()?)?.value),
        }
    }

    /// Runs a stage that has one artifact for each part, and gives what `keep` takes from each.
    /// Parts with one recipe are computed once. `share` is called with a group's first part.
    pub fn obtain_all<T: Stored, Kept: Clone + Send, Input: Copy + Sync, Shared: Sync>(
        &self,
        Job { parts, at_once, shares_at_once }: Job,
        keep: impl Fn(Keyed<T>) -> Kept + Sync,
        load_input: impl FnOnce() -> Result<Input>,
        share: impl Fn(Input, usize) -> Result<Shared> + Sync,
        compute: impl Fn(&Shared, usize) -> Result<T> + Sync,
    ) -> Result<Vec<Kept>> {
        let keys: Vec<_> = parts.iter().map(|part| part.recipe.key()).collect();
        let mut seen = HashSet::new();
        let distinct: Vec<_> = (0..keys.len()).filter(|&index| seen.insert(keys[index])).collect();
        let found = distinct.par_iter().filter_map(|&index| {
            let found = self.lookup(&parts[index].recipe).transpose()?;
            Some(found.map(|found| (keys[index], keep(found))))
        });
        let mut kept = found.collect::<Result<BTreeMap<Digest, Kept>>>()?;
        let mut missing: Vec<_> =
            distinct.into_iter().filter(|&i| !kept.contains_key(&keys[i])).collect();
        if !missing.is_empty() {
            missing.sort_by_key(|&index| parts[index].group);
            let input = load_input()?;
            let make = |group: &[usize]| {
                self.progress.check()?;
                let shared = share(input, group[0])?;
                let made = group.par_iter().with_max_len(1).map(|&index| {
                    self.progress.check()?;
                    let value = compute(&shared, index)?;
                    Ok((keys[index], keep(self.save(&parts[index].recipe, value)?)))
                });
                made.collect::<Result<Vec<_>>>()
            };
            self.progress.start(T::STAGE.name(), missing.iter().map(|&i| parts[i].steps).sum());
            for together in missing.chunks(at_once) {
                let groups: Vec<_> =
                    together.chunk_by(|&a, &b| parts[a].group == parts[b].group).collect();
                for groups in groups.chunks(shares_at_once) {
                    for made in
                        groups.par_iter().copied().with_max_len(1).map(make).collect::<Vec<_>>()
                    {
                        kept.extend(made?);
                    }
                }
            }
            self.progress.finish();
        }
        Ok(keys.iter().map(|key| kept[key].clone()).collect())
    }

    fn save<T: Stored>(&self, recipe: &Recipe, value: T) -> Result<Keyed<T>> {
        let (keyed, draft) = self.draft(recipe, value);
        draft.commit()?;
        Ok(keyed)
    }

    fn draft<T: Stored>(&self, recipe: &Recipe, value: T) -> (Keyed<T>, Draft) {
        self.account(T::STAGE, |report| {
            report.status = Status::Computed;
            report.artifacts_computed += 1;
        });
        let (header, values) = value.encode();
        let draft = self.store.draft(recipe, &header, values);
        (Keyed { value, digest: draft.digest() }, draft)
    }

    pub fn timed<R>(&self, stage: Stage, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = work();
        self.account(stage, |report| report.seconds += start.elapsed().as_secs_f64());
        result
    }

    pub fn account(&self, name: Stage, update: impl FnOnce(&mut StageReport)) {
        update(lock(&self.reports).entry(name).or_insert_with(|| StageReport::new(name)));
    }

    pub fn reports(&self) -> Vec<StageReport> {
        lock(&self.reports).values().cloned().collect()
    }
}

pub(crate) struct Job {
    pub parts: Vec<Part>,
    /// How many fit in memory together.
    pub at_once: usize,
    /// The same for what the parts of a group share.
    pub shares_at_once: usize,
}

pub(crate) struct Part {
    pub recipe: Recipe,
    /// The parts of one group are computed from one kernel, which is built once for them all.
    pub group: Digest,
    /// How far computing it advances the progress bar.
    pub steps: u64,
}

impl Part {
    /// One step of work that shares nothing.
    pub fn alone(recipe: Recipe) -> Self {
        Self { group: recipe.key(), recipe, steps: 1 }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics while it holds the lock")
}
