//! The work of the stages from Gram on, for a plan and for the progress bars.

use nnksc_config::Manifest;
use nnksc_estimator::{Fit, Fold};
use nnksc_forecast::{SplitForecast, Work};

use super::context::Pipeline;
use crate::stage::Stage;

impl Pipeline<'_> {
    /// Notes all the work of each stage up to `until`, as if none of it were cached.
    pub(super) fn foresee(&self, until: Stage) {
        let manifest = self.study.manifest();
        let of_folds =
            |work: &dyn Fn(&Fold) -> Work| self.study.folds.iter().map(work).sum::<Work>();
        let gram = |fold: &Fold| {
            let forecast = self.forecast(manifest, fold);
            forecast.blend() + forecast.fits().iter().map(|&fit| forecast.gram(fit)).sum()
        };
        let evaluate = |fold: &Fold| {
            let (forecast, all) = (self.forecast(manifest, fold), &manifest.baselines);
            let baselines = all.iter().map(|&baseline| forecast.baseline(baseline, all));
            self.scoring_work(manifest, fold) + baselines.sum() + self.timelines_work(fold)
        };
        if until >= Stage::Gram {
            self.cache.foresee(Stage::Gram, of_folds(&gram).seconds());
        }
        if until >= Stage::Train {
            let work = of_folds(&|fold| self.training_work(manifest, fold));
            self.cache.foresee(Stage::Train, work.seconds());
        }
        if until >= Stage::Evaluate {
            let work = of_folds(&evaluate) + self.permutations_work();
            self.cache.foresee(Stage::Evaluate, work.seconds());
        }
    }

    pub(super) fn forecast<'t>(
        &'t self,
        manifest: &'t Manifest,
        fold: &'t Fold,
    ) -> SplitForecast<'t> {
        SplitForecast {
            dataset: &self.study.dataset,
            fold,
            settings: &manifest.estimator,
            view_names: &self.study.samples.views.names,
            has_space: self.study.samples.has_space(),
            frames: self.distances.resources.mean_frames(),
            splits: self.study.folds.len(),
        }
    }

    pub(super) fn training_work(&self, manifest: &Manifest, fold: &Fold) -> Work {
        let forecast = self.forecast(manifest, fold);
        let lost = if self.keeps_from_gram(fold) { &[] } else { forecast.fits() };
        forecast.train() + forecast.whitenings(lost)
    }

    pub(super) fn scoring_work(&self, manifest: &Manifest, fold: &Fold) -> Work {
        let (forecast, is_kept) = (self.forecast(manifest, fold), self.keeps_from_gram(fold));
        let mut work = forecast.score();
        if forecast.has_space && !self.has_stored_test_rows(fold) {
            work += forecast.place_tested(is_kept);
        }
        let whitens_in_training = self.cache.runs(Stage::Train) && self.fits_in_memory(fold);
        if !is_kept && !whitens_in_training {
            work += forecast.whitenings(&[Fit::Final]);
        }
        work
    }

    pub(super) fn timelines_work(&self, fold: &Fold) -> Work {
        let manifest = self.study.manifest();
        let cut = self.study.samples.cut_recordings().filter(|_| manifest.scores_timelines);
        let Some(cut) = cut else { return Work::default() };
        let takes = cut.recordings().entries.iter();
        self.forecast(manifest, fold)
            .timelines(takes.map(|take| take.recording.values.nrows()).sum())
    }

    /// A fixed split is not refitted, and takes no time to speak of.
    pub(super) fn permutations_work(&self) -> Work {
        let manifest = self.study.manifest();
        if manifest.permutations == 0 || self.study.samples.training_count.is_some() {
            return Work::default();
        }
        let refits = |fold: &Fold| {
            SplitForecast { splits: 1, ..self.forecast(manifest, fold) }
                .refits(manifest.permutations + 1)
        };
        self.study.unstratified_folds().iter().map(refits).sum()
    }

    /// Whether the later stages find a fold's space and whitenings in memory.
    fn keeps_from_gram(&self, fold: &Fold) -> bool {
        self.cache.runs(Stage::Gram) && self.fits_in_memory(fold)
    }

    fn fits_in_memory(&self, fold: &Fold) -> bool {
        let kept = self.distances.resources.spaces_kept();
        self.study.folds.element_offset(fold).is_none_or(|position| position < kept)
    }
}
