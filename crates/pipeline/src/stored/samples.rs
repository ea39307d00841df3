//! A study's samples as an artifact.

use std::ops::Range;

use nnksc_core::Digest;
use nnksc_estimator::Segment;
use nnksc_store::{Name, Store};
use nnksc_study::Sample;
use serde::{Deserialize, Serialize};

use crate::cache::Stored;
use crate::stage::Stage;

/// The name under which the recipe of some samples has the digest of their recordings.
pub(crate) const RECORDINGS_INPUT: &str = "recordings";

pub struct SampleList(pub Vec<Sample>);

#[derive(Serialize, Deserialize)]
pub struct Row {
    recording: usize,
    start: usize,
    end: usize,
    content: Digest,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    file_frames: Option<Range<usize>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    label: Option<String>,
}

impl Stored for SampleList {
    const STAGE: Stage = Stage::Segment;
    type Header = Vec<Row>;

    fn encode(&self) -> (Vec<Row>, Vec<f64>) {
        let rows = self.0.iter().cloned().map(|Sample { segment, content }| {
            let Segment { recording, frames: Range { start, end }, file_frames, label } = segment;
            Row { recording, start, end, content, file_frames, label }
        });
        (rows.collect(), Vec::new())
    }

    fn decode(rows: Vec<Row>, _: Vec<f64>) -> Option<Self> {
        let samples =
            rows.into_iter().map(|Row { recording, start, end, content, file_frames, label }| {
                Sample {
                    segment: Segment { recording, frames: start..end, file_frames, label },
                    content,
                }
            });
        Some(Self(samples.collect()))
    }
}

/// The digest of the recordings that some stored samples are of.
pub fn recordings_of(store: &Store, samples: &Name) -> Option<Digest> {
    samples.summary(&store.path(samples)).ok()?.recipe.inputs().get(RECORDINGS_INPUT).copied()
}
