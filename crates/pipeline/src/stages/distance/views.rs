//! All of a study's views, and the one distance that a blend makes of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use nnksc_core::{DistanceRows, Result};
use nnksc_store::Digest;

use super::{Distances, Need};
use crate::cache::Cache;
use crate::stage::Stage;
use crate::stages::blend::Blend;
use crate::study::Study;

pub(crate) struct Views<'a> {
    pub each: Vec<Distances<'a>>,
    /// Whether some blend has given the view a weight.
    is_used: Vec<AtomicBool>,
}

impl<'a> Views<'a> {
    /// Finds what is stored. Nothing is computed or written.
    pub fn scan(study: &'a Study, cache: &'a Cache, until: Stage) -> Result<Self> {
        // Other recordings than the anchors wait until training has said which views it needs.
        let waits = study.is_blended() && until > Stage::Distance;
        let need = match study.landmarks {
            _ if waits && study.landmarks.or(study.training_count()).is_some() => Need::Training,
            Some(_) => Need::Testing,
            None => Need::All,
        };
        let (shard, counted) =
            (cache.options.shard.filter(|_| until == Stage::Distance), Arc::default());
        let each = (0..study.views.len())
            .map(|view| Distances::scan(study, cache, view, (need, shard), Arc::clone(&counted)));
        let each = each.collect::<Result<Vec<_>>>()?;
        Ok(Self { is_used: each.iter().map(|_| (!study.is_blended()).into()).collect(), each })
    }

    /// From now on the blend's views are needed for the test recordings too.
    pub fn adopt(&self, blend: &Blend) {
        for (view, _) in blend.used() {
            self.is_used[view].store(true, Ordering::Relaxed);
            self.each[view].widen(Need::Testing);
        }
    }

    pub fn run(&self) -> Result<()> {
        self.each.iter().try_for_each(Distances::run)
    }

    pub fn verify(&self) -> Result<()> {
        self.each.iter().try_for_each(Distances::verify)
    }

    /// Reads the views that are in use. Not for use inside parallel work.
    pub fn loaded(&self) -> Result<&Self> {
        let mut used =
            self.each.iter().zip(&self.is_used).filter(|own| own.1.load(Ordering::Relaxed));
        used.try_for_each(|own| own.0.load()).map(|()| self)
    }

    /// After [`Self::loaded`].
    pub fn select(&self, blend: &Blend, rows: &[usize], columns: &[usize]) -> DistanceRows {
        blend.combine(|view| self.each[view].select(rows, columns))
    }

    /// Stands for the blended distances among `samples` in a later stage's key.
    pub fn fingerprint(&self, blend: &Blend, samples: &[usize]) -> Digest {
        match blend.factors.is_empty() {
            true => self.each[0].fingerprint(samples),
            false => self.fingerprint_of(
                blend.used().map(|own| own.0),
                samples,
                Digest::of_numbers(&blend.factors),
            ),
        }
    }

    /// The samples are the same in every view, so they are hashed once.
    pub fn fingerprint_of(
        &self,
        views: impl Iterator<Item = usize>,
        samples: &[usize],
        more: Digest,
    ) -> Digest {
        let keys = views.map(|view| self.each[view].folder.recipe().key());
        Digest::of_digests(keys.chain([self.each[0].fingerprint(samples), more]))
    }

    /// For each view.
    pub fn missing_pairs(&self) -> impl Iterator<Item = usize> {
        self.each.iter().map(Distances::missing_pairs)
    }
}
