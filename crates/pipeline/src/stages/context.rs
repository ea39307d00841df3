//! What the stages after the distances share: the study, and the trials that they work on.

use std::sync::{Arc, OnceLock};

use nnksc_config::Manifest;
use nnksc_core::{Digest, Error, Result};
use nnksc_estimator::{Blend, Fold, WarmDistances};
use nnksc_eval::{Pool, Selected};
use nnksc_study::{Study, WarmModels};

use super::distance::DistanceStage;
use super::memory::Memory;
use super::split::digest_of_labels;
use crate::cache::{Cache, Job, Keyed, Part, Stored};
use crate::stage::Stage;

/// A study on its way through the cache. Call [`Self::gram`], [`Self::train`] and
/// [`Self::evaluate`] as far as they are needed, and then [`Self::finish`].
pub struct Pipeline<'a> {
    pub study: &'a Study<'a>,
    pub cache: &'a Cache<'a>,
    pub distances: DistanceStage<'a>,
    pub(super) memory: Memory,
    /// The first error of the cache within a step that could not return it.
    pub(super) failure: OnceLock<Error>,
    pub(super) warm_models: Option<WarmModels>,
    /// Those models compared with the training samples, once a stage has needed that.
    warm_distances: OnceLock<Option<WarmDistances>>,
}

/// One split under one manifest's settings, after the Gram stage.
pub struct Trial<'a> {
    pub manifest: &'a Manifest,
    pub fold: &'a Fold,
    pub blend: Blend,
    /// The digests of the Gram maps of the fold's train rows, and of its fitted rows.
    pub(super) grams: [Digest; 2],
}

/// A trial with its dictionary.
pub struct Trained<'a> {
    pub trial: Trial<'a>,
    /// Trials that share a training share its memory too.
    pub model: Arc<Keyed<Selected>>,
}

/// Why a stage gave nothing.
pub enum Halt {
    Failed(Error),
    /// A plan has met a missing artifact of this stage, and does not compute it.
    Missing(Stage),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Failed(error) => error,
            Halt::Missing(stage) => Self::new(format!("{stage} is not cached"), "run the manifest"),
        }
    }
}

impl<'a> Pipeline<'a> {
    /// Checks what the stages up to `until` need. Nothing is written yet.
    pub fn new(study: &'a Study<'a>, cache: &'a Cache<'a>, until: Stage) -> Result<Self> {
        if until == Stage::Evaluate {
            study.check_can_be_scored()?;
        }
        let warm_models = if until >= Stage::Train { study.read_warm_models()? } else { None };
        if until == Stage::Evaluate && study.manifest().scores_timelines {
            study.held_out_takes(cache.progress)?;
        }
        study.samples.warn_of_unfitted_features(cache.progress);
        let distances = DistanceStage::of_study(study, cache, until)?;
        let memory = Memory::for_folds(distances.resources.spaces_kept());
        Ok(Self {
            study,
            cache,
            distances,
            memory,
            failure: OnceLock::new(),
            warm_models,
            warm_distances: OnceLock::new(),
        })
    }

    /// Checks the distances that no stage had to read.
    pub fn finish(&self) -> Result<()> {
        self.check_cache()?;
        self.distances.finish()
    }

    fn check_cache(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// As [`Cache::obtain_all`], but a plan stops at a part that is missing.
    pub(super) fn obtain<T: Stored, Kept: Clone + Send, Input: Copy + Sync, Shared: Sync>(
        &self,
        parts: impl Iterator<Item = Part>,
        keep: impl Fn(Keyed<T>) -> Kept + Sync,
        load_input: impl FnOnce() -> Result<Input>,
        share: impl Fn(Input, usize) -> Result<Shared> + Sync,
        compute: impl Fn(&Shared, usize) -> Result<T> + Sync,
    ) -> Result<Vec<Kept>, Halt> {
        self.cache.timed(T::STAGE, || {
            let parts: Vec<_> = parts.collect();
            if self.cache.is_dry {
                return self.cache.look_for_all(&parts, keep)?.ok_or(Halt::Missing(T::STAGE));
            }
            // With landmarks, one split's rows take most of the memory, and keep all cores busy.
            let shares_at_once = if self.study.landmarks.is_some() { 1 } else { usize::MAX };
            let job =
                Job { parts, at_once: self.distances.resources.folds_at_once(), shares_at_once };
            let compute = |shared: &Shared, part| {
                compute(shared, part).and_then(|output| self.check_cache().map(|()| output))
            };
            Ok(self.cache.obtain_all(job, keep, load_input, share, compute)?)
        })
    }

    /// Reads the distances that are in use. It is not for use inside parallel work.
    pub(super) fn load_distances(&self) -> Result<()> {
        self.distances.views.loaded().map(drop)
    }

    /// The estimator's steps for a trial. They need [`Self::load_distances`] first.
    pub(super) fn steps<'t>(&'t self, trial: &'t Trial) -> nnksc_estimator::Trial<'t> {
        nnksc_estimator::Trial {
            dataset: &self.study.dataset,
            fold: trial.fold,
            settings: &trial.manifest.estimator,
            blend: &trial.blend,
            distances: self,
        }
    }

    /// As [`Self::load_distances`], and gives the warm start if there is one.
    pub(super) fn load_for_training(&self) -> Result<Option<&WarmDistances>> {
        self.load_distances()?;
        let compare = || self.compare_warm_models(self.warm_models.as_ref());
        Ok(self.warm_distances.get_or_init(compare).as_ref())
    }

    /// Compares the models of a warm start with the training samples.
    pub(super) fn compare_warm_models(&self, models: Option<&WarmModels>) -> Option<WarmDistances> {
        let samples = &self.study.samples;
        let training = samples.training_count.unwrap_or(samples.count());
        self.study
            .samples
            .training_input(Some(models?))
            .warm_distances(training, self.cache.options.simd)
    }

    /// Stands for a trial's distances among some samples in a key.
    pub(super) fn distances_digest(&self, trial: &Trial, samples: &[usize]) -> Digest {
        let of_samples = self.distances.views.fingerprint(&trial.blend, samples);
        match trial.blend.is_space {
            true => Digest::of_digests([self.space_digest(trial.fold), of_samples]),
            false => of_samples,
        }
    }

    pub(super) fn labels_digest(&self, samples: &[usize]) -> Digest {
        digest_of_labels(self.study.dataset.labels_of(samples).as_ref())
    }

    /// Stands for all that cross-validation inside a fold depends on, beside the distances.
    pub(super) fn inner_folds_digest(&self, fold: &Fold) -> Digest {
        self.study.dataset.with_pool(&fold.fitted, |Pool { originals, labels, groups }| {
            let pool =
                [Digest::of_counts(originals), digest_of_labels(labels), digest_of_labels(groups)];
            Digest::of_digests(pool.into_iter().chain([seed_digest(fold)]))
        })
    }
}

impl Trial<'_> {
    /// Trials with one such digest have the same rows and the same kernels.
    pub(super) fn kernel_group(&self) -> Digest {
        Digest::of_digests(self.grams.into_iter().chain([seed_digest(self.fold)]))
    }
}

impl Trained<'_> {
    pub fn selected(&self) -> &Selected {
        &self.model.value
    }
}

pub(super) fn seed_digest(fold: &Fold) -> Digest {
    Digest::of_bytes(&fold.seed.0.to_le_bytes())
}
