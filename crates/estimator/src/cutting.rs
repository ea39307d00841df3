//! Cuts spans into segments, and finds each one's frames in its file.

use std::ops::Range;

use ndarray::{ArrayView2, s};
use nnksc_core::{
    Channel, Digest, Error, Hasher, Kind, Progress, Recording, Result, Span, count_of, name_of,
    some_of,
};
use nnksc_segment::{Cutting, Method};
use rayon::prelude::*;

use crate::fault::{Fault, Setting};
use crate::marks::{Take, segment_id};

/// A whole recording, or a piece that was cut from one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    /// The position of its recording.
    pub recording: usize,
    /// Its frames in the prepared recording.
    pub frames: Range<usize>,
    /// If it was cut, its frames in the file, before any trimming or resampling.
    pub file_frames: Option<Range<usize>>,
    /// The label of the span that it was cut from.
    pub label: Option<String>,
}

impl Segment {
    pub fn values<'a>(&self, recording: &'a Recording) -> ArrayView2<'a, f64> {
        recording.values.slice(s![self.frames.clone(), ..])
    }

    /// Its frames in the file, whether or not it was cut.
    pub fn in_file(&self, recording: &Recording) -> Range<usize> {
        self.file_frames.clone().unwrap_or_else(|| recording.file_frames(&self.frames))
    }
}

/// The digest of a sample's values alone, so that names, labels and order never cost a distance.
pub fn content_of(channels: &[Channel], values: ArrayView2<f64>) -> Digest {
    // Adding zero turns -0 into 0: spreadsheets drop that sign, and no distance sees it.
    let numbers: Vec<f64> = values.iter().map(|value| value + 0.0).collect();
    let mut hasher = Hasher::default();
    hasher.count(values.ncols()).numbers(&numbers);
    // The same numbers are at other distances as angles or as positions.
    for (column, channel) in channels.iter().enumerate() {
        if channel.kind != Kind::Plain {
            hasher.count(column).bytes(name_of(&Kind::NAMES, channel.kind).as_bytes());
        }
    }
    hasher.finish()
}

/// Each take as one segment.
pub fn whole(takes: &[Take]) -> Vec<Segment> {
    let segment = |(recording, take): (usize, &Take)| Segment {
        recording,
        frames: 0..take.recording.frames(),
        file_frames: None,
        label: None,
    };
    takes.iter().enumerate().map(segment).collect()
}

/// The spans are sorted by their recordings, and so are the segments.
pub fn cut(takes: &[Take], spans: &[Span], cutting: Cutting) -> Result<Vec<Segment>, Fault> {
    let by_take: Vec<_> = spans.chunk_by(|a, b| a.recording == b.recording).collect();
    let cut_take = |spans: &[Span]| {
        let position = spans[0].recording;
        let recording = takes[position].recording;
        let segments = match cutting.method {
            Method::Changes => cut_at_changes(recording, spans, cutting),
            _ => cut_within_spans(recording, spans, cutting),
        };
        segments.map_err(|error| Fault::in_recording(position, error))
    };
    // The results are gathered first, so that the fault is the first recording's at any thread count.
    let by_take: Vec<_> = by_take.into_par_iter().map(cut_take).collect();
    Ok(by_take.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

fn segment_of(span: &Span, frames: Range<usize>, file_frames: Range<usize>) -> Segment {
    let Span { recording, label, .. } = span.clone();
    Segment { recording, frames, file_frames: Some(file_frames), label }
}

fn cut_within_spans(
    recording: &Recording,
    spans: &[Span],
    cutting: Cutting,
) -> Result<Vec<Segment>> {
    let mut segments = Vec::new();
    for span in spans {
        for frames in cutting.cut(recording, recording.prepared_frames(&span.frames))? {
            // A span that is taken whole keeps the very frames that its table gave it.
            let file_frames = match cutting.method {
                Method::Spans => span.frames.clone(),
                _ => recording.file_frames(&frames),
            };
            segments.push(segment_of(span, frames, file_frames));
        }
    }
    Ok(segments)
}

/// Changes are found without the labels. Each piece then joins the span that it shares most with.
fn cut_at_changes(recording: &Recording, spans: &[Span], cutting: Cutting) -> Result<Vec<Segment>> {
    let pieces = cutting.cut(recording, 0..recording.frames())?;
    let segments = pieces.into_iter().filter_map(|frames| {
        let in_file = recording.file_frames(&frames);
        let shared = |span: &&Span| {
            span.frames.end.min(in_file.end).saturating_sub(span.frames.start.max(in_file.start))
        };
        let span = spans.iter().max_by_key(shared).filter(|span| shared(span) > 0)?;
        Some(segment_of(span, frames, in_file))
    });
    Ok(segments.collect())
}

/// A span can be too short for a window, or hold no cycle. That is a fault if all are such.
pub fn check_spans_are_used<'a>(
    takes: &[Take],
    spans: &[Span],
    segments: impl Iterator<Item = &'a Segment>,
    method: Method,
    progress: &dyn Progress,
) -> Result<(), Fault> {
    let (lack, remedy) = match method {
        Method::Windows => (
            "no window fits",
            "shorten segment.length; a bare number is in seconds, and \"150 frames\" in frames",
        ),
        Method::Cycles => {
            ("no cycle is found", "give segment.period, or set segment.otherwise = \"window\"")
        }
        Method::Spans | Method::Changes => return Ok(()),
    };
    let middle = |segment: &Segment| {
        let frames = segment.in_file(takes[segment.recording].recording);
        (segment.recording, (frames.start + frames.end) / 2)
    };
    let mut middles: Vec<_> = segments.map(middle).collect();
    middles.sort_unstable();
    let is_unused = |span: &&Span| {
        let first = middles.partition_point(|&middle| middle < (span.recording, span.frames.start));
        middles.get(first).is_none_or(|&middle| middle >= (span.recording, span.frames.end))
    };
    let name = |span: &Span| {
        let label = span.label.as_ref().map_or(String::new(), |label| format!(" ({label})"));
        segment_id(&takes[span.recording].recording.id, &span.frames) + &label
    };
    let unused: Vec<_> = spans.iter().filter(is_unused).map(name).collect();
    if unused.is_empty() {
        return Ok(());
    }
    if middles.is_empty() {
        let error = Error::new(format!("{lack} in any of {}", some_of(unused)), remedy);
        return Err(Fault::in_setting(Setting::SegmentLength, error));
    }
    let count = count_of(unused.len(), "span");
    progress.warn(&format!("{lack} in {count}, left out: {}", some_of(unused)));
    Ok(())
}
