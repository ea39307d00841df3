//! Preparation and cutting, as they were settled in training and are applied to new recordings.

use std::ops::Range;

use nnksc_core::{Duration, Progress, Recording, Result, Span};
use nnksc_segment::{Cutting, Method, Preparation, Report, Standard};
use nnksc_timeline::{Bout, Labeller};
use rayon::prelude::*;

use crate::cutting::{Segment, check_spans_are_used, cut, whole};
use crate::fault::{Cause, Fault};
use crate::lengths::Lengths;
use crate::marks::{Segmenting, Take, find_spans};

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

/// A segment of a new take.
#[derive(Clone, Debug)]
pub struct NewSegment {
    pub segment: Segment,
    /// The bout that it lies in, if a labeller found that. Its frames are those of the file.
    pub bout: Option<Bout>,
}

impl NewSegment {
    fn new(take: usize, recording: &Recording, frames: Range<usize>, bout: Option<Bout>) -> Self {
        let file_frames = Some(recording.file_frames(&frames));
        Self { segment: Segment { recording: take, file_frames, frames, label: None }, bout }
    }

    fn in_no_bout(segment: Segment) -> Self {
        Self { segment, bout: None }
    }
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

    /// Cuts new takes as those in training were cut. Where nothing marks a take, the
    /// `labeller` finds its spans. The segments are sorted by their takes.
    pub fn cut(
        &self,
        takes: &[Take],
        table: Option<&[Span]>,
        lengths: Lengths,
        labeller: Option<&Labeller>,
        progress: &dyn Progress,
    ) -> Result<Vec<NewSegment>, Fault> {
        let Some(cutting) = self.segmenting.cutting else {
            return Ok(whole(takes).into_iter().map(NewSegment::in_no_bout).collect());
        };
        let mut spans = Vec::new();
        if table.is_some() || takes.iter().any(|take| self.follows_marks_of(take, cutting)) {
            spans = find_spans(takes, table, &self.segmenting, progress)?;
        }
        if table.is_none() {
            spans.retain(|span| self.follows_marks_of(&takes[span.recording], cutting));
        }
        let segments = cut(takes, &spans, cutting)?;

        let mut is_cut = vec![false; takes.len()];
        segments.iter().for_each(|segment| is_cut[segment.recording] = true);
        if table.is_some() {
            // A table is obeyed as in a run, also where none of its spans gives a segment.
            check_spans_are_used(takes, &spans, segments.iter(), cutting.method, progress)?;
            spans.iter().for_each(|span| is_cut[span.recording] = true);
        }

        let cut_take = |position: usize| {
            let recording = takes[position].recording;
            let bouts = labeller.map(|labeller| labeller.label(recording.values.view()));
            if let Some(bouts) = bouts.filter(|bouts| is_more_than_one_movement(bouts, lengths)) {
                return cut_bouts(position, recording, bouts, cutting, lengths);
            }
            let pieces = self.cut_unmarked(recording, cutting, lengths, progress)?.into_iter();
            Ok(pieces.map(|frames| NewSegment::new(position, recording, frames, None)).collect())
        };
        let unmarked = (0..takes.len()).into_par_iter().filter(|&position| !is_cut[position]);
        let of_unmarked: Vec<_> = unmarked.map(|position| (position, cut_take(position))).collect();
        let mut segments: Vec<_> = segments.into_iter().map(NewSegment::in_no_bout).collect();
        for (position, pieces) in of_unmarked {
            segments.extend(pieces.map_err(|error| Fault::in_recording(position, error))?);
        }
        segments.sort_by_key(|new| new.segment.recording);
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

    /// Gives at least one piece.
    fn cut_unmarked(
        &self,
        recording: &Recording,
        cutting: Cutting,
        lengths: Lengths,
        progress: &dyn Progress,
    ) -> Result<Vec<Range<usize>>> {
        let all_frames = 0..recording.frames();
        let is_long = all_frames.len() > lengths.longest_movement;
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
        let median = lengths.median;
        progress.warn(&format!(
            "nothing says where to cut \"{}\", so it is cut into windows of {median} frames, the usual \
             length in training; --set segment.table=FILE or segment.by=changes cuts it otherwise",
            recording.id
        ));
        let length = Some(Duration::Frames(median as f64));
        Cutting { method: Method::Windows, length, ..Cutting::default() }.cut(recording, all_frames)
    }
}

/// A bout is cut as a span was in training, and gives at least one piece.
pub fn pieces_of_bout(
    recording: &Recording,
    frames: Range<usize>,
    cutting: Cutting,
    lengths: Lengths,
) -> Result<Vec<Range<usize>>> {
    let mut pieces = match cutting.method {
        Method::Spans => Vec::new(),
        _ => cutting.cut(recording, frames.clone())?,
    };
    if pieces.is_empty() {
        pieces.push(frames.start..frames.end.min(frames.start + lengths.longest_movement));
    }
    Ok(pieces)
}

/// A clip of one movement lacks the frames around it, so its code says more than a labeller can.
fn is_more_than_one_movement(bouts: &[Bout], lengths: Lengths) -> bool {
    bouts.last().is_some_and(|last| last.frames.end > lengths.longest_movement)
        || bouts.iter().filter(|bout| bout.class.is_some()).count() > 1
}

fn cut_bouts(
    take: usize,
    recording: &Recording,
    bouts: Vec<Bout>,
    cutting: Cutting,
    lengths: Lengths,
) -> Result<Vec<NewSegment>> {
    let mut segments = Vec::new();
    for Bout { frames, class } in bouts {
        let pieces = pieces_of_bout(recording, frames.clone(), cutting, lengths)?;
        let bout = Bout { frames: recording.file_frames(&frames), class };
        let segment = |frames| NewSegment::new(take, recording, frames, Some(bout.clone()));
        segments.extend(pieces.into_iter().map(segment));
    }
    Ok(segments)
}
