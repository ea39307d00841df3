//! Preparation and cutting, as they were settled in training and are applied to new recordings.

use std::ops::Range;

use nnksc_core::{Duration, Progress, Recording, Result, Span};
use nnksc_segment::{Cutting, Method, Preparation, Report, Standard};
use rayon::prelude::*;

use crate::cutting::{Segment, check_spans_are_used, cut, whole};
use crate::fault::{Cause, Fault};
use crate::marks::{Segmenting, Take, find_spans};

/// A recording is one movement unless it is this many times as long as any sample in training.
const LONG_TAKE_FACTOR: f64 = 1.5;

/// Prepares a study's recordings. The first `training` of them settle the standard. The others are
/// held to it, just as recordings that a saved model is asked about.
pub fn prepare(
    preparation: &Preparation,
    recordings: &mut [Recording],
    training: usize,
) -> Result<Report, Fault> {
    let (train, test) = recordings.split_at_mut(training);
    let mut report = preparation.fit(train)?;
    if !test.is_empty() {
        let conformed = preparation.conform_all(test, &report.standard).map_err(|fault| {
            let mut fault = Fault::from(fault);
            if let Cause::Recording { position, .. } = &mut fault.cause {
                *position += training;
            }
            fault
        });
        report.absorb(conformed?);
    }
    Ok(report)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Preprocessor {
    pub preparation: Preparation,
    pub standard: Standard,
    pub segmenting: Segmenting,
    /// Whether a table said where to cut in training. It says nothing of new takes.
    pub had_table: bool,
}

impl Preprocessor {
    pub fn prepare(
        &self,
        recordings: &mut [Recording],
        progress: &dyn Progress,
    ) -> Result<(), Fault> {
        let report = self.preparation.conform_all(recordings, &self.standard)?;
        report.warnings.iter().for_each(|warning| progress.warn(warning));
        Ok(())
    }

    /// Cuts new takes as those in training were cut. Where nothing marks a take, the `lengths` of
    /// the training samples help. The segments are sorted by their takes.
    pub fn cut(
        &self,
        takes: &[Take],
        table: Option<&[Span]>,
        lengths: &[usize],
        progress: &dyn Progress,
    ) -> Result<Vec<Segment>, Fault> {
        let Some(cutting) = self.segmenting.cutting else { return Ok(whole(takes)) };
        let mut spans = Vec::new();
        if table.is_some() || takes.iter().any(|take| self.follows_marks_of(take, cutting)) {
            spans = find_spans(takes, table, &self.segmenting, progress)?;
        }
        if table.is_none() {
            spans.retain(|span| self.follows_marks_of(&takes[span.recording], cutting));
        }
        let mut segments = cut(takes, &spans, cutting)?;

        let mut is_cut = vec![false; takes.len()];
        segments.iter().for_each(|segment| is_cut[segment.recording] = true);
        if table.is_some() {
            // A table is obeyed as in a run, also where none of its spans gives a segment.
            check_spans_are_used(takes, &spans, segments.iter(), cutting.method, progress)?;
            spans.iter().for_each(|span| is_cut[span.recording] = true);
        }

        let mut lengths = lengths.to_vec();
        lengths.sort_unstable();
        let unmarked = (0..takes.len()).into_par_iter().filter(|&position| !is_cut[position]);
        let cut_take = |position: usize| {
            (position, self.cut_unmarked(takes[position].recording, cutting, &lengths, progress))
        };
        for (position, pieces) in unmarked.map(cut_take).collect::<Vec<_>>() {
            let pieces = pieces.map_err(|error| Fault::in_recording(position, error))?;
            segments.extend(pieces.into_iter().map(|frames| Segment {
                recording: position,
                file_frames: Some(takes[position].recording.file_frames(&frames)),
                frames,
                label: None,
            }));
        }
        segments.sort_by_key(|segment| segment.recording);
        Ok(segments)
    }

    /// A take's own events or labels count only if training went by such.
    fn follows_marks_of(&self, take: &Take, cutting: Cutting) -> bool {
        if !self.segmenting.events.is_empty() {
            return !take.events.is_empty();
        }
        let events_mark_spans = cutting.method == Method::Spans && !take.events.is_empty();
        !self.had_table && (!take.stretches.is_empty() || events_mark_spans)
    }

    /// Gives at least one piece. The lengths are in ascending order.
    fn cut_unmarked(
        &self,
        recording: &Recording,
        cutting: Cutting,
        lengths: &[usize],
        progress: &dyn Progress,
    ) -> Result<Vec<Range<usize>>> {
        let all_frames = 0..recording.frames();
        let is_long =
            all_frames.len() as f64 > LONG_TAKE_FACTOR * lengths[lengths.len() - 1] as f64;
        let pieces = match cutting.method {
            Method::Spans => Vec::new(),
            // The table had kept the activities apart, each with a period of its own.
            Method::Cycles if self.had_table && is_long => {
                let at_changes = Cutting { method: Method::Changes, ..Cutting::default() };
                let activities = at_changes.cut(recording, all_frames.clone())?;
                let cycles = activities.into_iter().map(|frames| cutting.cut(recording, frames));
                cycles.collect::<Result<Vec<_>>>()?.concat()
            }
            _ => cutting.cut(recording, all_frames.clone())?,
        };
        if !pieces.is_empty() {
            return Ok(pieces);
        }
        if !is_long {
            return Ok(vec![all_frames]);
        }
        let median = lengths[lengths.len() / 2];
        progress.warn(&format!(
            "nothing says where to cut \"{}\", so it is cut into windows of {median} frames, the usual \
             length in training; --set segment.table=FILE or segment.by=changes cuts it otherwise",
            recording.id
        ));
        let length = Some(Duration::Frames(median as f64));
        Cutting { method: Method::Windows, length, ..Cutting::default() }.cut(recording, all_frames)
    }
}
