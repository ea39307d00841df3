//! Cuts the recordings into the study's samples.

mod choice;
mod pieces;
pub(crate) mod spans;

use std::ops::Range;

use ndarray::{ArrayView2, CowArray, Ix2, s};
use nnksc_core::{Channel, Kind, Recording, Result};
use nnksc_ingest::Entry;
use nnksc_segment::{Method, Treatment};
use nnksc_store::{Digest, Hasher, Name, Recipe, Store};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ingest::{Ingested, KINDS};
use crate::cache::{Cache, HeaderOnly};
use crate::manifest::keys::name_of;
use crate::stage::Stage;
use crate::study::Study;

const REVISION: u32 = 2;
/// The name of the recipe's input.
const RECORDINGS: &str = "recordings";

/// One sample of the study.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Segment {
    pub recording: usize,
    pub start: usize,
    pub end: usize,
    /// Of its values alone, so that names, labels and order never cost a distance.
    pub content: Digest,
    /// Of a segment that was cut: its frames in the file, before any resampling.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file_frames: Option<Range<usize>>,
    /// Its span's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

impl Segment {
    fn new(recording: usize, own: &Recording, frames: Range<usize>) -> Self {
        let content = content_of(&own.channels, own.values.slice(s![frames.clone(), ..]));
        Self {
            recording,
            start: frames.start,
            end: frames.end,
            content,
            file_frames: None,
            label: None,
        }
    }

    /// As DTW sees it.
    pub fn series<'a>(&self, entries: &'a [Entry], treatment: Treatment) -> CowArray<'a, f64, Ix2> {
        let Recording { values, channels, .. } = &entries[self.recording].recording;
        treatment.apply(values.slice(s![self.start..self.end, ..]), channels)
    }

    pub fn in_file(&self, entries: &[Entry]) -> Range<usize> {
        let own = &entries[self.recording].recording;
        self.file_frames
            .clone()
            .unwrap_or_else(|| own.file_frame(self.start)..own.file_frame(self.end))
    }
}

/// The digest of the recordings that some stored segments are of.
pub(crate) fn recordings_of(store: &Store, segments: &Name) -> Option<Digest> {
    segments.summary(&store.path(segments)).ok()?.recipe.inputs().get(RECORDINGS).copied()
}

pub(crate) fn run(study: &Study, cache: &Cache) -> Result<Vec<Segment>> {
    let (Ingested { entries, digest, .. }, manifest) = (&study.ingested, study.manifest);
    let recipe = Recipe::new(Stage::Segment, REVISION).input(RECORDINGS, *digest);
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    let choice = choice::Choice::new(study, cache.progress)?;
    if !manifest.segment.is_cut {
        return choice.apply(cache.prepare(recipe, || Ok(whole(entries)))?.value);
    }
    let mut spans =
        spans::find(manifest, &study.ingested, study.span_table.as_ref(), cache.progress)?;
    let method = manifest.segment.cutting.method;
    spans.retain(|span| {
        method == Method::Changes || choice.wants(span.recording, span.label.as_deref())
    });
    if method == Method::Changes
        && manifest.segment.cutting.length.is_none()
        && entries[0].recording.timing.rate.is_none()
    {
        cache.progress.warn(
            "with no rate, the pace of the movement is guessed; data.rate gives better changes",
        );
    }
    let bounds: Vec<_> =
        spans.iter().flat_map(|own| [own.recording, own.frames.start, own.frames.end]).collect();
    let recipe = manifest
        .with_settings(
            recipe,
            &[
                "segment.by",
                "segment.length",
                "segment.step",
                "segment.period",
                "segment.otherwise",
            ],
        )
        .input("spans", Digest::of_counts(&bounds))
        .input(
            "labels of the spans",
            Digest::of_texts(spans.iter().map(|own| own.label.as_deref().unwrap_or_default())),
        );
    let segments: Vec<Segment> = cache
        .prepare(recipe, || {
            let by_recording: Vec<_> = spans.chunk_by(|a, b| a.recording == b.recording).collect();
            let cut =
                by_recording.into_par_iter().map(|own| pieces::cut(study, own)).collect::<Vec<_>>();
            Ok(cut.into_iter().collect::<Result<Vec<_>>>()?.concat())
        })?
        .value;
    pieces::check_spans_are_used(study, &spans, &segments, cache)?;
    choice.apply(segments)
}

pub(crate) fn whole(entries: &[Entry]) -> Vec<Segment> {
    let recordings = entries.par_iter().map(|entry| &entry.recording).enumerate();
    recordings.map(|(at, own)| Segment::new(at, own, 0..own.frames())).collect()
}

pub(crate) fn content_of(channels: &[Channel], values: ArrayView2<f64>) -> Digest {
    // Adding zero turns -0 into 0: spreadsheets drop that sign, and no distance sees it.
    let numbers: Vec<f64> = values.iter().map(|value| value + 0.0).collect();
    let mut hasher = Hasher::default();
    hasher.count(values.ncols()).numbers(&numbers);
    // The same numbers are at other distances as angles or as positions.
    for (column, channel) in channels.iter().enumerate().filter(|own| own.1.kind != Kind::Plain) {
        hasher.count(column).bytes(name_of(&KINDS, channel.kind).as_bytes());
    }
    hasher.finish()
}

impl HeaderOnly for Vec<Segment> {
    const STAGE: Stage = Stage::Segment;
}
