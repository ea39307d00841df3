//! All of a study's views, and the one distance that a blend makes of them.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};

use nnksc_core::{Digest, DistanceRows, MatrixBuilder, Result, count_of};
use nnksc_estimator::{Blend, SHAPE_VIEWS, View};
use nnksc_remote::Shard;
use nnksc_store::Recipe;
use nnksc_study::{Anchors, Imported, Samples, Source, view_recipe};

use super::cached::CachedView;
use super::matrix::Matrix;
use super::need::Need;
use crate::cache::{Cache, Pending};

/// The distances among a study's samples, in each of its views.
pub struct Views<'a> {
    samples: &'a Samples<'a>,
    storage: Storage<'a>,
    /// For each view, whether some blend has given it a weight.
    is_used: Vec<AtomicBool>,
}

/// Where the distances of each view are. There is at least one view.
enum Storage<'a> {
    Cached(Vec<CachedView<'a>>),
    Imported(Vec<Matrix<'a>>),
}

impl<'a> Views<'a> {
    /// Finds what is stored. Nothing is computed or written.
    pub fn scan(
        samples: &'a Samples<'a>,
        anchors: &Anchors,
        cache: &'a Cache<'a>,
        need: Need,
        shard: Option<Shard>,
    ) -> Result<Self> {
        let storage = match &samples.source {
            Source::Recordings(cut) => {
                Storage::Cached(CachedView::scan_all(samples, cut, anchors, cache, need, shard)?)
            }
            Source::Matrix(imported) => Storage::Imported(matrices_of(imported)),
        };
        let views = &samples.views;
        let are_all_used = !views.are_blended() || samples.has_space();
        let is_used = views.names.iter().map(|_| AtomicBool::new(are_all_used)).collect();
        Ok(Self { samples, storage, is_used })
    }

    /// From now on, the blend's views are needed for the test recordings too.
    pub fn adopt(&self, blend: &Blend) {
        blend.used().for_each(|(view, _)| self.adopt_view(view));
    }

    /// Until the weights are known, any view may be needed for the test recordings.
    pub fn adopt_all(&self) {
        (0..self.is_used.len()).for_each(|view| self.adopt_view(view));
    }

    /// Computes and stores the needed pairs that are missing.
    pub fn run(&self) -> Result<()> {
        self.cached().iter().try_for_each(CachedView::run)
    }

    /// Checks the stored distances that have not been read, and computes damaged ones again.
    pub fn verify(&self) -> Result<()> {
        self.cached().iter().try_for_each(CachedView::verify)
    }

    /// Readies the views that are in use for [`Self::select`]. It must not be called in
    /// parallel work.
    pub fn loaded(&self) -> Result<&Self> {
        for (view, is_used) in self.cached().iter().zip(&self.is_used) {
            if is_used.load(Ordering::Relaxed) {
                view.load()?;
            }
        }
        Ok(self)
    }

    /// Each view's needed pairs. It must not be called in parallel work.
    pub fn matrices(&self) -> Result<Vec<&Matrix<'a>>> {
        match &self.storage {
            Storage::Cached(views) => views.iter().map(|view| view.matrix()).collect(),
            Storage::Imported(matrices) => Ok(matrices.iter().collect()),
        }
    }

    /// Like [`Self::matrices`], but sure to hold only the pairs among the anchors.
    pub fn for_training(&self) -> Result<Vec<Cow<'_, Matrix<'a>>>> {
        match &self.storage {
            Storage::Cached(views) => views.iter().map(CachedView::for_training).collect(),
            Storage::Imported(matrices) => Ok(matrices.iter().map(Cow::Borrowed).collect()),
        }
    }

    /// Stands for the blended distances among `samples` in a later stage's key.
    pub fn fingerprint(&self, blend: &Blend, samples: &[usize]) -> Digest {
        if blend.factors.is_empty() {
            return self.fingerprint_in_first_view(samples);
        }
        let views = blend.used().map(|(view, _)| view);
        self.fingerprint_of(views, samples, Digest::of_numbers(&blend.factors))
    }

    /// Stands for the distances among `samples` in every view.
    pub fn fingerprint_in_all(&self, samples: &[usize]) -> Digest {
        self.fingerprint_of(0..self.is_used.len(), samples, Digest::default())
    }

    /// One view's distances. [`Self::loaded`] must have been called since the view was adopted.
    pub fn select(&self, view: usize, rows: &[usize], columns: &[usize]) -> DistanceRows {
        match &self.storage {
            Storage::Cached(views) => views[view].select(rows, columns),
            Storage::Imported(matrices) => matrices[view].select(rows, columns),
        }
    }

    /// The distances in each of the default model's DTW views.
    pub fn shapes(&self, rows: &[usize], columns: &[usize]) -> Vec<DistanceRows> {
        (0..SHAPE_VIEWS.len()).map(|view| self.select(view, rows, columns)).collect()
    }

    /// Stands for the distances among `samples` in some views, and for `more`.
    pub fn fingerprint_of(
        &self,
        views: impl Iterator<Item = usize>,
        samples: &[usize],
        more: Digest,
    ) -> Digest {
        let keys = views.map(|view| self.key_of(view));
        // The samples are the same in every view, so they are hashed once.
        Digest::of_digests(keys.chain([self.fingerprint_in_first_view(samples), more]))
    }

    /// The number of distinct samples, or of the rows of an imported matrix.
    pub fn series_count(&self) -> usize {
        self.cached().first().map_or(self.samples.count(), |view| view.series.count())
    }

    /// The most pairs of the first view that are in memory together.
    pub fn held_pairs(&self) -> usize {
        match self.cached().first() {
            Some(view) => view.held_pairs(),
            None => MatrixBuilder::pairs(self.samples.count(), self.samples.count()),
        }
    }

    /// For each view that is not imported, the number of pairs that it lacks.
    pub fn missing_pairs(&self) -> impl Iterator<Item = usize> {
        self.cached().iter().map(CachedView::missing_pairs)
    }

    /// How long [`Self::run`] would take.
    pub(crate) fn seconds_missing(&self) -> f64 {
        self.cached().iter().map(CachedView::seconds_missing).sum()
    }

    /// What [`Self::run`] would compute, if anything, and why.
    pub(crate) fn pending(&self) -> Option<Pending> {
        let missing = self.cached().iter().zip(self.missing_pairs());
        let lacking: Vec<_> = missing.filter(|&(_, pairs)| pairs > 0).collect();
        // Of the views that lack equally many, the first gives the reason.
        let &(neediest, pairs) = lacking.iter().rev().max_by_key(|&&(_, pairs)| pairs)?;
        let in_views = match lacking.len() {
            1 => String::new(),
            count => format!(" in {count} views"),
        };
        Some(Pending {
            pairs,
            parts: lacking.iter().map(|&(_, pairs)| pairs).sum(),
            reason: format!(
                "{}: {}{in_views}",
                neediest.explain_missing(),
                count_of(pairs, "pair")
            ),
        })
    }

    /// There are no cached views where the distances are imported.
    fn cached(&self) -> &[CachedView<'a>] {
        match &self.storage {
            Storage::Cached(views) => views,
            Storage::Imported(_) => &[],
        }
    }

    fn adopt_view(&self, view: usize) {
        self.is_used[view].store(true, Ordering::Relaxed);
        if let Some(cached) = self.cached().get(view) {
            cached.widen(Need::Testing);
        }
    }

    /// The settings and the contents fix every bit of the distances, on any processor, so they
    /// need not be read.
    fn fingerprint_in_first_view(&self, samples: &[usize]) -> Digest {
        match &self.samples.source {
            Source::Recordings(cut) => {
                let contents = samples.iter().map(|&sample| cut.samples[sample].content);
                Digest::of_digests([self.key_of(0)].into_iter().chain(contents))
            }
            Source::Matrix(imported) => {
                // Features see more of the recordings than the distances do.
                let with_recordings = samples.iter().filter(|_| imported.recordings.is_some());
                let contents =
                    with_recordings.filter_map(|&sample| imported.members[sample].content);
                let digests = [imported.digest, Digest::of_counts(samples)];
                Digest::of_digests(digests.into_iter().chain(contents))
            }
        }
    }

    /// The default view stands in for that of another tool's matrix.
    fn key_of(&self, view: usize) -> Digest {
        let recipe = self.samples.views.recipes[view].as_ref();
        recipe.map_or_else(|| view_recipe(View::default()).key(), Recipe::key)
    }
}

fn matrices_of(imported: &Imported) -> Vec<Matrix<'_>> {
    let matrix = |distances| Matrix {
        among_series: Cow::Borrowed(distances),
        series_of: (0..imported.members.len()).collect(),
    };
    imported.distances.iter().map(matrix).collect()
}
