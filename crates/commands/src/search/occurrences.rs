//! Looks for whole queries within takes, and tells the places as their files count them.

use std::ops::Range;

use ndarray::ArrayView2;
use nnksc_core::{Error, Progress, Recording, Result, count_of};
use nnksc_dtw::Level;
use nnksc_estimator::{Query, Segment};
use nnksc_ingest::Entry;
use rayon::prelude::*;

use super::Occurrence;
use crate::predictor::Place;
use crate::reader::Takes;

/// Some frames of a prepared recording.
pub(super) struct Excerpt<'a> {
    recording: &'a Recording,
    pub segment: Segment,
}

/// An occurrence, with the prepared values that a model can label.
pub(super) struct Found<'a> {
    pub occurrence: Occurrence,
    pub values: ArrayView2<'a, f64>,
}

impl<'a> Excerpt<'a> {
    /// Each of the query's recordings, or some `frames` of its file.
    pub fn of_queries(queries: &'a Takes, frames: Option<&Range<usize>>) -> Result<Vec<Self>> {
        let excerpt = |entry: &'a Entry| {
            let recording = &entry.recording;
            let Some(frames) = frames else {
                return Ok(Self::new(entry, 0..recording.frames(), None));
            };
            let (_, length) = recording.in_file();
            if frames.end > length {
                let problem = format!("it has only {}", count_of(length, "frame"));
                let error = Error::new(problem, "give --frames within the query, counted from 1");
                return Err(entry.locate(error, None, &queries.files));
            }
            Ok(Self::new(entry, recording.prepared_frames(frames), Some(frames.clone())))
        };
        queries.entries.iter().map(excerpt).collect()
    }

    fn new(entry: &'a Entry, frames: Range<usize>, file_frames: Option<Range<usize>>) -> Self {
        let segment = Segment { recording: 0, frames, file_frames, label: None };
        Self { recording: &entry.recording, segment }
    }

    pub fn values(&self) -> ArrayView2<'a, f64> {
        self.segment.values(self.recording)
    }

    pub fn place(&self) -> Place {
        Place::of_segment(&self.segment, self.recording)
    }
}

/// The occurrences of each query in the takes that have at least `min_ratio` times its frames.
pub(super) fn find<'a>(
    queries: &[Excerpt],
    takes: &'a Takes,
    min_ratio: usize,
    top: usize,
    level: Level,
    progress: &dyn Progress,
) -> Result<Vec<Found<'a>>> {
    let takes_for = |query: &Excerpt| {
        let min_frames = min_ratio * query.segment.frames.len();
        takes.entries.iter().filter(move |entry| entry.recording.frames() >= min_frames)
    };
    let frames = queries.iter().flat_map(takes_for).map(|entry| entry.recording.frames() as u64);
    progress.start("searching", frames.sum());
    let of_query = |excerpt: &Excerpt| {
        let entries: Vec<_> = takes_for(excerpt).collect();
        let values: Vec<_> = entries.iter().map(|entry| entry.recording.values.view()).collect();
        let query = Query {
            recording: excerpt.recording.values.view(),
            frames: excerpt.segment.frames.clone(),
            channels: &excerpt.recording.channels,
        };
        let found = |nnksc_dtw::Occurrence { take, frames, distance }| {
            let stretch = Excerpt::new(entries[take], frames, None);
            let occurrence = Occurrence {
                query: excerpt.place().id,
                place: stretch.place(),
                file: takes.files[entries[take].origin.file].path.display().to_string(),
                distance: distance.0,
                best_label: None,
            };
            Found { occurrence, values: stretch.values() }
        };
        Ok(Vec::from_iter(query.occurrences(&values, top, level, progress)?.into_iter().map(found)))
    };
    let found = queries.par_iter().map(of_query).collect::<Result<Vec<_>>>()?;
    progress.finish();
    Ok(found.into_iter().flatten().collect())
}
