//! A new sample: where it lies in its file, and what the model says of it.

use std::sync::Arc;

use ndarray::Array2;
use nnksc_core::{Recording, Timing};
use nnksc_estimator::{Segment, segment_id};
use nnksc_model::Inference;
use nnksc_timeline::Bout;
use serde::{Deserialize, Serialize};

/// Frames count from 1 in the file, and the end is included. Times are in seconds on its clock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub id: String,
    pub recording: String,
    pub start_frame: Option<usize>,
    pub end_frame: Option<usize>,
    pub start_time: Option<f64>,
    pub end_time: Option<f64>,
    /// The label that the file itself gives.
    pub file_label: Option<String>,
}

/// A new recording as its file has it. Its samples share one of these.
#[derive(Debug)]
pub(crate) struct WholeTake {
    pub frames: usize,
    pub timing: Timing,
    /// Its frames after trimming and resampling.
    pub prepared_frames: usize,
}

#[derive(Clone)]
pub(crate) struct Sample {
    /// The position of its file.
    pub file: usize,
    pub place: Place,
    /// A row of distances is of none.
    pub take: Option<Arc<WholeTake>>,
    /// The bout that it lies in, if a labeller found that. Its frames are those of the file.
    pub bout: Option<Bout>,
    /// The prepared values. A row of distances has none.
    pub values: Array2<f64>,
    pub inference: Inference,
}

/// What a model says of one of a caller's cases.
pub struct InferredCase {
    /// The prepared values that were judged. A row of distances has none.
    pub values: Array2<f64>,
    /// Where those begin in the prepared case.
    pub first_frame: usize,
    pub inference: Inference,
}

impl WholeTake {
    pub(super) fn of(recording: &Recording) -> Arc<Self> {
        let (timing, frames) = recording.in_file();
        Arc::new(Self { frames, timing: timing.clone(), prepared_frames: recording.frames() })
    }
}

impl Place {
    /// A segment that is all of its recording goes by the recording's id.
    pub(crate) fn of_segment(segment: &Segment, recording: &Recording) -> Self {
        let frames = segment.in_file(recording);
        let (timing, _) = recording.in_file();
        let is_whole = segment.frames.len() == recording.frames();
        Self {
            id: if is_whole { recording.id.clone() } else { segment_id(&recording.id, &frames) },
            recording: recording.id.clone(),
            start_frame: Some(frames.start + 1),
            end_frame: Some(frames.end),
            start_time: timing.time_of(frames.start),
            end_time: timing.time_of(frames.end),
            file_label: recording.label.clone(),
        }
    }

    /// A row of distances has no frames and no times.
    pub(super) fn of_row(id: String) -> Self {
        Self { recording: id.clone(), id, ..Self::default() }
    }
}
