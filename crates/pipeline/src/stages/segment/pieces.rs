//! Cuts spans into segments, and finds each one's frames in its file.

use nnksc_core::{Error, Result, Span, count_of, some_of};
use nnksc_segment::Method;
use rayon::prelude::*;

use super::Segment;
use crate::cache::Cache;
use crate::overlap;
use crate::study::Study;

/// The spans are all of one recording.
pub(super) fn cut(study: &Study, spans: &[Span]) -> Result<Vec<Segment>> {
    let (position, cutting) = (spans[0].recording, study.manifest.segment.cutting);
    let entry = &study.ingested.entries[position];
    let recording = &entry.recording;
    let cut = |frames| {
        cutting.cut(recording, frames).map_err(|error| error.at(entry.place(&study.ingested.files)))
    };
    let mut pieces = Vec::new();
    if cutting.method == Method::Changes {
        // Changes are found without the labels, and then take that of the span they share most with.
        for frames in cut(0..recording.frames())? {
            let own = recording.file_frames(&frames);
            let shared = |span: &&Span| {
                span.frames.end.min(own.end).saturating_sub(span.frames.start.max(own.start))
            };
            let span = spans.iter().max_by_key(shared).filter(|span| shared(span) > 0);
            pieces.extend(span.map(|span| (frames, own.clone(), span)));
        }
    } else {
        for span in spans {
            for frames in cut(recording.prepared_frames(&span.frames))? {
                let own = if cutting.method == Method::Spans {
                    span.frames.clone()
                } else {
                    recording.file_frames(&frames)
                };
                pieces.push((frames, own, span));
            }
        }
    }
    let segments = pieces.into_par_iter().map(|(frames, own, span)| Segment {
        file_frames: Some(own),
        label: span.label.clone(),
        ..Segment::new(position, recording, frames)
    });
    Ok(segments.collect())
}

/// A span can be too short for a window, or hold no cycle.
pub(super) fn check_spans_are_used(
    study: &Study,
    spans: &[Span],
    segments: &[Segment],
    cache: &Cache,
) -> Result<()> {
    let (entries, manifest) = (&study.ingested.entries, study.manifest);
    let (lack, remedy) = match manifest.segment.cutting.method {
        Method::Windows => (
            "no window fits",
            "shorten segment.length; a bare number is in seconds, and \"150 frames\" in frames",
        ),
        Method::Cycles => {
            ("no cycle is found", "give segment.period, or set segment.otherwise = \"window\"")
        }
        Method::Spans | Method::Changes => return Ok(()),
    };
    let mut middles: Vec<_> = segments
        .iter()
        .map(|own| (own.recording, own.in_file(entries)))
        .map(|(at, own)| (at, (own.start + own.end) / 2))
        .collect();
    middles.sort_unstable();
    let is_unused = |span: &&Span| {
        let first = middles.partition_point(|&own| own < (span.recording, span.frames.start));
        middles.get(first).is_none_or(|&own| own >= (span.recording, span.frames.end))
    };
    let unused: Vec<_> = spans.iter().filter(is_unused).collect();
    let names = unused.iter().map(|span| {
        let label = span.label.as_ref().map_or(String::new(), |label| format!(" ({label})"));
        overlap::id_of(&entries[span.recording].recording.id, &span.frames) + &label
    });
    if segments.is_empty() && !spans.is_empty() {
        let problem = format!("{lack} in any of {}", some_of(names));
        return Err(
            Error::new(problem, remedy).at(manifest.place_of(&["segment.length", "segment.by"]))
        );
    } else if !unused.is_empty() {
        cache.progress.warn(&format!(
            "{lack} in {}, left out: {}",
            count_of(unused.len(), "span"),
            some_of(names)
        ));
    }
    Ok(())
}
