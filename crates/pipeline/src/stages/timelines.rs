//! The timelines' part of the evaluate stage: each split's model labels its held-out takes whole.

use std::ops::Range;

use nnksc_annotation::{Event, TestedTake, TimelineScores, Unlabelled};
use nnksc_config::{Describe, Key};
use nnksc_core::{Digest, Hasher, Result, Silent};
use nnksc_estimator::content_of;
use nnksc_ingest::Entry;
use nnksc_modelfile::ModelFile;
use nnksc_store::Recipe;
use nnksc_study::{CutRecordings, HeldOutTakes};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::context::{Halt, Pipeline, Trained};
use crate::cache::{Cache, HeaderOnly, Keyed, Part, WithKeys};
use crate::stage::Stage;

/// It stands for all that `predict` does with a whole take.
const REVISION: u32 = 9;

/// Gives the events that a model finds in some of a study's takes. It is `predict`'s own code,
/// which lies above this crate.
pub type FindEvents = fn(&ModelFile, &CutRecordings, &[usize], &Cache) -> Result<Vec<Vec<Event>>>;

/// What one split's model found.
#[derive(Clone, Serialize, Deserialize)]
struct FoundEvents {
    by_take: Vec<Vec<StoredEvent>>,
}

/// Like the stage's other artifacts, it holds no names.
#[derive(Clone, Serialize, Deserialize)]
struct StoredEvent {
    frames: Range<usize>,
    class: usize,
}

impl HeaderOnly for FoundEvents {
    const STAGE: Stage = Stage::Evaluate;
}

impl Pipeline<'_> {
    /// There are none unless the manifest asks for them. `trained` has each of the study's folds.
    pub(super) fn timeline_scores(
        &self,
        trained: &[Trained],
        find_events: FindEvents,
    ) -> Result<Option<TimelineScores>, Halt> {
        let study = self.study;
        let (true, Some(cut), Some(labels)) =
            (study.manifest().scores_timelines, study.samples.cut_recordings(), study.labels())
        else {
            return Ok(None);
        };
        let HeldOutTakes { by_fold, truth } = study.held_out_takes(&Silent)?;
        let folds = Vec::from_iter((0..by_fold.len()).filter(|&fold| !by_fold[fold].is_empty()));
        let (entries, names) = (&cut.recordings().entries, labels.names());

        let shared_recipe = self.timelines_recipe(entries, &truth);
        let parts = folds.iter().map(|&fold| {
            let Trained { trial, model } = &trained[fold];
            let rows = [&trial.fold.fitted, &trial.fold.seen(), &by_fold[fold]];
            let rows = Digest::of_digests(rows.map(|rows| Digest::of_counts(rows)));
            let recipe = shared_recipe.clone().input("model", model.digest).input("split", rows);
            Part { work: self.timelines_work(trial.fold), ..Part::alone(recipe) }
        });
        let stored = |Event { frames, label }| {
            let class = names.iter().position(|name| *name == label);
            StoredEvent { frames, class: class.expect("a model's classes are its study's") }
        };
        let found = self.obtain(
            parts,
            |found: Keyed<FoundEvents>| found.value.by_take,
            || self.load_distances(),
            |(), part| self.model_file(&trained[folds[part]]),
            |model, part| {
                let by_take = find_events(model, cut, &by_fold[folds[part]], self.cache)?;
                self.cache.progress.advance(1);
                let by_take = by_take.into_iter().map(|events| events.into_iter().map(stored));
                Ok(FoundEvents { by_take: by_take.map(Vec::from_iter).collect() })
            },
        )?;

        let named = |StoredEvent { frames, class }| Event { frames, label: names[class].clone() };
        let mut tested = Vec::new();
        for (fold, by_take) in folds.into_iter().zip(found) {
            for (&position, found) in by_fold[fold].iter().zip(by_take) {
                let recording = &entries[position].recording;
                let (timing, frames) = recording.in_file();
                tested.push(TestedTake {
                    recording: recording.id.clone(),
                    position,
                    split: fold + 1,
                    frames,
                    rate: timing.rate,
                    truth: truth[position].clone(),
                    found: found.into_iter().map(named).collect(),
                });
            }
        }
        let are_idle = study.manifest().gaps_are_idle;
        let unlabelled = if are_idle { Unlabelled::Scored } else { Unlabelled::LeftOut };
        Ok(Some(TimelineScores::new(tested, unlabelled)))
    }

    /// The model's digest covers only its samples. It also learns from the frames between them.
    fn timelines_recipe(&self, entries: &[Entry], truth: &[Vec<Event>]) -> Recipe {
        let takes: Vec<_> = entries.par_iter().zip(truth).map(digest_of_take).collect();
        let (samples, manifest) = (&self.study.samples, self.study.manifest());
        let all_samples = Vec::from_iter(0..samples.count());
        Recipe::new(Stage::Evaluate, REVISION)
            .setting("timelines", true)
            .setting(
                Key::SEGMENT_UNLABELLED.name(),
                if manifest.gaps_are_idle { "idle" } else { "unknown" },
            )
            .with_keys(manifest.input.segmenting.describe())
            .input("takes and their spans", Digest::of_digests(takes))
            .input("samples", Digest::of_digests(samples.contents()))
            .input("labels", self.labels_digest(&all_samples))
    }
}

fn digest_of_take((Entry { recording, .. }, truth): (&Entry, &Vec<Event>)) -> Digest {
    let mut hasher = Hasher::default();
    let (timing_in_file, frames) = recording.in_file();
    hasher.count(frames);
    for timing in [timing_in_file, &recording.timing] {
        hasher.numbers(&[timing.rate.unwrap_or(0.0), timing.start]).numbers(&timing.times);
    }
    for Event { frames, label } in truth {
        hasher.count(frames.start).count(frames.end).bytes(label.as_bytes());
    }
    Digest::of_digests([hasher.finish(), content_of(&recording.channels, recording.values.view())])
}
