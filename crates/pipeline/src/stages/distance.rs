//! Computes the pairs that the cache lacks. It is the first stage to write, so it checks for room.
//!
//! Distances have no key of their own. They are filed under each view's recipe, and found by pair.

use nnksc_config::Manifest;
use nnksc_core::Result;
use nnksc_study::{Anchors, Samples, Study};

use crate::cache::Cache;
use crate::distances::{Need, Views};
use crate::resources::{Resources, check_room};
use crate::stage::Stage;
use crate::superseded;

pub struct DistanceStage<'a> {
    pub views: Views<'a>,
    pub resources: Resources,
    manifest: &'a Manifest,
    cache: &'a Cache<'a>,
    /// The last stage that will run, whose memory must fit.
    until: Stage,
}

impl<'a> DistanceStage<'a> {
    /// For every pair of the samples. Finds what is stored, and as yet computes and writes nothing.
    pub fn of_samples(samples: &'a Samples<'a>, cache: &'a Cache<'a>) -> Result<Self> {
        let anchors = Anchors::of_training_side(samples);
        Self::scan(samples, &anchors, Resources::of_samples(samples), cache, Stage::Distance)
    }

    /// For the pairs that a study's stages up to `until` need.
    pub(super) fn of_study(
        study: &'a Study<'a>,
        cache: &'a Cache<'a>,
        until: Stage,
    ) -> Result<Self> {
        Self::scan(&study.samples, &study.anchors(), Resources::of_study(study), cache, until)
    }

    fn scan(
        samples: &'a Samples<'a>,
        anchors: &Anchors,
        resources: Resources,
        cache: &'a Cache<'a>,
        until: Stage,
    ) -> Result<Self> {
        // Other samples than the anchors wait until training has said which views it needs.
        let has_others = anchors.are_landmarks || samples.training_count.is_some();
        let need = if has_others && samples.views.are_blended() && until > Stage::Distance {
            if samples.has_space() { Need::Testing } else { Need::Training }
        } else if anchors.are_landmarks {
            Need::Testing
        } else {
            Need::All
        };
        let shard = cache.options.shard.filter(|_| until == Stage::Distance);
        let views =
            cache.timed(Stage::Distance, || Views::scan(samples, anchors, cache, need, shard))?;
        let resources = resources.with_distances(views.series_count(), views.held_pairs());
        Ok(Self { views, resources, manifest: samples.manifest, cache, until })
    }

    /// Refuses what the machine cannot hold.
    pub fn check_fits(&self) -> Result<()> {
        let pairs = self.views.missing_pairs().sum();
        check_fits(self.manifest, self.cache, &self.resources, self.until, pairs)
    }

    /// Stores what the earlier stages held back, and computes the missing pairs.
    pub fn run(&self) -> Result<()> {
        let pairs = self.views.missing_pairs().sum();
        store_prepared(self.manifest, self.cache, &self.resources, self.until, pairs)?;
        self.complete()
    }

    /// Computes the pairs that the views have come to need. A plan only notes them.
    pub(super) fn complete(&self) -> Result<()> {
        if !self.cache.is_dry {
            return self.cache.timed(Stage::Distance, || self.views.run());
        }
        if let Some(pending) = self.views.pending() {
            self.cache.note_pending(Stage::Distance, pending);
        }
        Ok(())
    }

    /// Checks the distances that no stage had to read. A plan notes the time of the missing ones.
    pub fn finish(&self) -> Result<()> {
        if self.cache.is_dry {
            self.cache.foresee(Stage::Distance, self.views.seconds_missing());
            Ok(())
        } else {
            self.cache.timed(Stage::Distance, || self.views.verify())
        }
    }
}

/// Stores the recordings and their samples, for work that needs no distances.
pub fn store_samples(samples: &Samples, cache: &Cache) -> Result<()> {
    store_prepared(samples.manifest, cache, &Resources::of_samples(samples), Stage::Segment, 0)
}

/// Writes what has been held back, if all the work up to `until` fits. A plan only warns if not.
pub(super) fn store_prepared(
    manifest: &Manifest,
    cache: &Cache,
    resources: &Resources,
    until: Stage,
    missing_pairs: usize,
) -> Result<()> {
    match check_fits(manifest, cache, resources, until, missing_pairs) {
        Err(error) if cache.is_dry => {
            cache.progress.warn(&format!("a run would be refused: {error}"))
        }
        checked => checked?,
    }
    let recordings = cache.held(Stage::Ingest).filter(|_| !cache.is_dry);
    cache.commit()?;
    if let Some(newest) = recordings {
        cache.timed(Stage::Ingest, || superseded::forget(&cache.store, &newest));
    }
    Ok(())
}

/// Of the disk, it counts only what is certain: the recordings and the missing distances.
fn check_fits(
    manifest: &Manifest,
    cache: &Cache,
    resources: &Resources,
    until: Stage,
    missing_pairs: usize,
) -> Result<()> {
    resources.check_fits(resources.memory(until), &manifest.path)?;
    let recordings = usize::from(cache.held(Stage::Ingest).is_some());
    let bytes =
        resources.disk(Stage::Distance, missing_pairs) + resources.disk(Stage::Ingest, recordings);
    let remedy = "free some, as with `nnksc cache prune`, or name another folder with --artifacts";
    check_room(&cache.options.artifacts, bytes, remedy)
}
