//! Looks an artifact up, or computes and stores it, and keeps the account of which was done.

mod artifact;
mod job;

pub(crate) use artifact::Outline;
pub use artifact::{HeaderOnly, Keyed, Stored, WithKeys};
pub use job::{Job, Part};

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::Instant;

use nnksc_config::Manifest;
use nnksc_core::{Digest, Progress, Result};
use nnksc_forecast::{MemoryWatch, Work};
use nnksc_store::{Artifact, Draft, Flaw, Recipe, Store, Unusable};

use crate::options::Options;
use crate::stage::{Stage, StageReport, Status};

pub struct Cache<'a> {
    pub store: Store,
    pub options: &'a Options,
    pub progress: &'a dyn Progress,
    /// Whether it serves a plan, which writes nothing and notes what is missing.
    pub(crate) is_dry: bool,
    /// Stands for the manifest's path. Each artifact notes it, so that a plan's reasons compare
    /// with no other study's.
    study: OnceLock<Digest>,
    held: Mutex<Vec<Held>>,
    reports: Mutex<BTreeMap<Stage, StageReport>>,
    pending: Mutex<BTreeMap<Stage, Pending>>,
    foreseen: Mutex<BTreeMap<Stage, Foreseen>>,
    /// A plan reads and cuts the recordings as a run does, so it can measure their memory.
    memory_watch: OnceLock<MemoryWatch>,
}

/// What a plan has learned of the cost of a stage.
#[derive(Clone, Copy, Default)]
pub(crate) struct Foreseen {
    /// The time of the work that the plan leaves out, as if no part were stored.
    pub seconds: f64,
    /// The work of the parts that are stored.
    pub spared: Work,
    /// How far memory grew during the work that it did.
    pub memory_growth: u64,
}

/// An artifact that has been computed, but is held back until all input has been checked.
struct Held {
    stage: Stage,
    recipe: Recipe,
    draft: Draft,
}

/// Work that a plan has found undone.
#[derive(Clone)]
pub(crate) struct Pending {
    /// The artifacts that are missing. For distances, these are the pairs in all views.
    pub parts: usize,
    /// The missing pairs of the view that lacks most.
    pub pairs: usize,
    pub reason: String,
}

impl Pending {
    pub fn new(parts: usize, reason: String) -> Self {
        Self { parts, pairs: 0, reason }
    }
}

impl<'a> Cache<'a> {
    pub fn new(options: &'a Options, progress: &'a dyn Progress) -> Self {
        Self {
            store: Store::for_use(&options.artifacts),
            is_dry: false,
            ..Self::for_looking(options, progress)
        }
    }

    /// For a dry run, which leaves no trace.
    pub fn for_looking(options: &'a Options, progress: &'a dyn Progress) -> Self {
        Self {
            store: Store::for_looking(&options.artifacts),
            options,
            progress,
            is_dry: true,
            study: OnceLock::new(),
            held: Mutex::default(),
            reports: Mutex::default(),
            pending: Mutex::default(),
            foreseen: Mutex::default(),
            memory_watch: OnceLock::new(),
        }
    }

    pub(crate) fn belong_to(&self, manifest: &Manifest) {
        self.study.get_or_init(|| {
            let path = manifest.path.canonicalize().unwrap_or_default();
            Digest::of_bytes(path.as_os_str().as_encoded_bytes())
        });
    }

    fn with_study(&self, recipe: Recipe) -> Recipe {
        recipe.origin("study", "manifest", self.study.get().copied().unwrap_or_default())
    }

    pub fn is_forced(&self, stage: Stage) -> bool {
        self.options.force.contains(&stage)
    }

    /// Gives nothing when the artifact is missing or damaged, or its stage is forced.
    pub fn lookup<T: Stored>(&self, recipe: &Recipe) -> Result<Option<Keyed<T>>> {
        if self.is_forced(T::STAGE) { Ok(None) } else { self.load(recipe) }
    }

    fn load<T: Stored>(&self, recipe: &Recipe) -> Result<Option<Keyed<T>>> {
        let read = if T::NEEDS_VALUES { Store::load } else { Store::load_without_values };
        match read(&self.store, recipe) {
            Ok(Artifact { content, values, digest }) => {
                Ok(T::decode(content, values).map(|value| Keyed { value, digest }))
            }
            Err(file) => self.report(&file).map(|()| None),
        }
    }

    /// A file of a newer format ends the run, since computing it again would overwrite it.
    pub fn report(&self, file: &Unusable) -> Result<()> {
        match file.flaw {
            Flaw::Missing => {}
            Flaw::Damaged => {
                let path = file.path.display();
                self.progress.warn(&format!("{path} is damaged, and has to be computed again"));
            }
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
        lock(&self.held).push(Held { stage: T::STAGE, recipe, draft });
        Ok(keyed)
    }

    /// The recipe of what `stage` is holding back, if anything.
    pub(crate) fn held(&self, stage: Stage) -> Option<Recipe> {
        lock(&self.held).iter().find(|held| held.stage == stage).map(|held| held.recipe.clone())
    }

    /// Writes what has been held back. A plan only notes it.
    pub fn commit(&self) -> Result<()> {
        if !self.is_dry {
            self.store.tidy(&Stage::NAMES);
        }
        let held = std::mem::take(&mut *lock(&self.held));
        for Held { stage, recipe, draft } in held {
            if self.is_dry {
                self.note_pending(stage, Pending::new(1, self.explain(stage, &recipe)));
            } else {
                self.timed(stage, || draft.commit())?;
            }
        }
        Ok(())
    }

    /// Reads back what an earlier stage made. Should it have gone since, it is made again.
    pub(crate) fn reload<T: Stored>(
        &self,
        recipe: &Recipe,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        match self.load(recipe)? {
            Some(found) => Ok(found.value),
            None => Ok(self.save(recipe, compute()?)?.value),
        }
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
        let draft = self.store.draft(&self.with_study(recipe.clone()), &header, values);
        (Keyed { value, digest: draft.digest() }, draft)
    }

    /// Says how a recipe differs from the most similar one that this study has stored.
    fn explain(&self, stage: Stage, recipe: &Recipe) -> String {
        let of_study = self.with_study(Recipe::new(stage, recipe.revision()));
        self.explain_among(stage, recipe, |earlier| earlier.has_origins_of(&of_study))
    }

    /// The same among the stored recipes that are comparable.
    pub(crate) fn explain_among(
        &self,
        stage: Stage,
        recipe: &Recipe,
        is_comparable: impl Fn(&Recipe) -> bool,
    ) -> String {
        if self.is_forced(stage) {
            return "forced".to_owned();
        }
        let mut earlier = self.store.recent_recipes(recipe);
        earlier.sort_by_cached_key(|earlier| recipe.changes_since(earlier).len());
        match earlier.into_iter().find(is_comparable).map(|found| recipe.changes_since(&found)) {
            Some(changes) if !changes.is_empty() => changes.join("; "),
            _ => "not stored yet".to_owned(),
        }
    }

    pub(crate) fn note_pending(&self, stage: Stage, pending: Pending) {
        lock(&self.pending).insert(stage, pending);
    }

    pub(crate) fn pending(&self, stage: Stage) -> Option<Pending> {
        lock(&self.pending).get(&stage).cloned()
    }

    /// Whether some part of a stage has been computed, or would be.
    pub(crate) fn runs(&self, stage: Stage) -> bool {
        let is_computed = |report: &StageReport| report.status == Status::Computed;
        self.pending(stage).is_some() || lock(&self.reports).get(&stage).is_some_and(is_computed)
    }

    /// Adds to the time that a plan expects of a stage.
    pub(crate) fn foresee(&self, stage: Stage, seconds: f64) {
        lock(&self.foreseen).entry(stage).or_default().seconds += seconds;
    }

    fn note_spared(&self, stage: Stage, work: Work) {
        lock(&self.foreseen).entry(stage).or_default().spared += work;
    }

    pub(crate) fn foreseen(&self, stage: Stage) -> Foreseen {
        lock(&self.foreseen).get(&stage).copied().unwrap_or_default()
    }

    /// As [`Self::timed`], and a plan also measures the memory.
    pub(crate) fn measured<R>(&self, stage: Stage, work: impl FnOnce() -> R) -> R {
        if !self.is_dry {
            return self.timed(stage, work);
        }
        let watch = self.memory_watch.get_or_init(MemoryWatch::start);
        let (result, growth) = watch.watch(|| self.timed(stage, work));
        lock(&self.foreseen).entry(stage).or_default().memory_growth = growth;
        result
    }

    pub fn timed<R>(&self, stage: Stage, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = work();
        self.account(stage, |report| report.seconds += start.elapsed().as_secs_f64());
        result
    }

    /// Shows a bar for work that reports no steps.
    pub(crate) fn in_one_step<R>(&self, task: &str, work: impl FnOnce() -> R) -> R {
        self.progress.start(task, 1);
        let result = work();
        self.progress.finish();
        result
    }

    pub fn account(&self, stage: Stage, update: impl FnOnce(&mut StageReport)) {
        update(lock(&self.reports).entry(stage).or_insert_with(|| StageReport::new(stage)));
    }

    pub fn reports(&self) -> Vec<StageReport> {
        lock(&self.reports).values().cloned().collect()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics while it holds the lock")
}
