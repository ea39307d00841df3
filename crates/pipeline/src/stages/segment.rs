use ndarray::{ArrayView2, s};
use nnksc_core::Result;
use nnksc_ingest::Entry;
use nnksc_segment::Span;
use nnksc_store::{Digest, Hasher, Recipe};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ingest::Ingested;
use crate::cache::{Cache, Stored};
use crate::stage::Stage;

const REVISION: u32 = 1;

/// One sample of the study.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Segment {
    pub recording: usize,
    pub start: usize,
    pub end: usize,
    /// Of its values alone, so that names, labels and order never cost a distance.
    pub content: Digest,
}

impl Segment {
    pub fn values<'a>(&self, entries: &'a [Entry]) -> ArrayView2<'a, f64> {
        entries[self.recording].recording.values.slice(s![self.start..self.end, ..])
    }
}

pub(crate) fn recipe(recordings: Digest) -> Recipe {
    Recipe::new(Stage::Segment, REVISION).input("recordings", recordings)
}

pub(crate) fn run(ingested: &Ingested, cache: &Cache) -> Result<Vec<Segment>> {
    if ingested.entries.is_empty() {
        return Ok(Vec::new());
    }
    let entries = &ingested.entries;
    let segment = |Span { recording, frames }| {
        let values = entries[recording].recording.values.slice(s![frames.clone(), ..]);
        Segment { recording, start: frames.start, end: frames.end, content: content_of(values) }
    };
    let segments = cache.prepare(recipe(ingested.digest), || {
        let spans =
            nnksc_segment::whole(entries.iter().map(|entry| entry.recording.values.nrows()));
        Ok(spans.into_par_iter().map(segment).collect::<Vec<_>>())
    })?;
    Ok(segments.value)
}

fn content_of(values: ArrayView2<f64>) -> Digest {
    // Adding zero turns -0 into 0: spreadsheets drop that sign, and no distance sees it.
    let numbers: Vec<f64> = values.iter().map(|value| value + 0.0).collect();
    Hasher::default().count(values.ncols()).numbers(&numbers).finish()
}

impl Stored for Vec<Segment> {
    const STAGE: Stage = Stage::Segment;
    type Header = Self;

    fn encode(&self) -> (Self, Vec<f64>) {
        (self.clone(), Vec::new())
    }

    fn decode(header: Self, _: Vec<f64>) -> Option<Self> {
        Some(header)
    }
}
