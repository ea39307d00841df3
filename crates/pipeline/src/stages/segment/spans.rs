//! The stretches of the recordings that are cut further, or taken as they are.

use std::collections::BTreeSet;
use std::ops::Range;

use nnksc_core::{Error, Pattern, Progress, Result, Span, count_of, some_of};
use nnksc_ingest::{Entry, SpanTable};
use nnksc_segment::Method;

use crate::manifest::Manifest;
use crate::overlap::id_of;
use crate::stages::ingest::Ingested;

/// From the table, or else from each recording's own events or label column. A recording that has
/// none is one span. `segment.by` is set.
pub(crate) fn find(
    manifest: &Manifest,
    ingested: &Ingested,
    table: Option<&SpanTable>,
    progress: &dyn Progress,
) -> Result<Vec<Span>> {
    let (Ingested { entries, files, .. }, settings) = (ingested, &manifest.segment);
    let mut spans = table.map_or(Vec::new(), |table| table.rows.clone());
    for (recording, entry) in entries.iter().enumerate().filter(|_| table.is_none()) {
        let in_view =
            entry.recording.file_frame(0)..entry.recording.file_frame(entry.recording.frames());
        let own = match (settings.events.as_slice(), settings.cutting.method) {
            ([from, rest @ ..], _) => between_events(entry, from, rest.first().unwrap_or(from)),
            _ if !entry.origin.stretches.is_empty() => Ok(entry
                .origin
                .stretches
                .iter()
                .map(|own| (own.0.clone(), Some(own.1.clone())))
                .collect()),
            (_, Method::Spans) if !entry.origin.events.is_empty() => from_each_event(entry),
            _ => Ok(vec![(in_view, None)]),
        };
        let own = own.map_err(|error| error.at(entry.place(files)))?;
        spans.extend(own.into_iter().map(|(frames, label)| Span { recording, frames, label }));
    }
    let has_marks =
        |entry: &Entry| !entry.origin.stretches.is_empty() || !entry.origin.events.is_empty();
    if table.is_none() && settings.cutting.method == Method::Spans && !entries.iter().any(has_marks)
    {
        let problem =
            "nothing says where to cut: the recordings have no events and no changing label";
        return Err(Error::new(problem, "name a table as segment.table")
            .at(manifest.place_of(&["segment.by"])));
    }
    spans.sort_by(|a, b| {
        (a.recording, a.frames.start, a.frames.end, &a.label).cmp(&(
            b.recording,
            b.frames.start,
            b.frames.end,
            &b.label,
        ))
    });
    spans.dedup();
    keep_in_view(&mut spans, entries, settings.cutting.method, progress);
    let used: BTreeSet<_> = spans.iter().map(|span| span.recording).collect();
    let unused =
        (0..entries.len()).filter(|at| !used.contains(at)).map(|at| &entries[at].recording.id);
    if used.is_empty() {
        let events: BTreeSet<_> =
            entries.iter().flat_map(|entry| &entry.origin.events).map(|own| &own.1).collect();
        let (problem, remedy) = match table {
            Some(_) => (
                format!("no row names one of the recordings, which are {}", some_of(unused)),
                "write each file's name in the column recording",
            ),
            None if events.is_empty() => {
                ("the recordings have no events".to_owned(), "name a table as segment.table")
            }
            None => (
                format!("no span lies between such events; there are {}", some_of(events)),
                "correct segment.events",
            ),
        };
        return Err(Error::new(problem, remedy).at(manifest.place_of(&[
            "segment.table",
            "segment.events",
            "segment.by",
        ])));
    } else if used.len() < entries.len() {
        let count = count_of(entries.len() - used.len(), "recording");
        progress.warn(&format!("no segment is marked in {count}: {}", some_of(unused)));
    }
    Ok(spans)
}

/// A span whose recording has been trimmed can still be cut further, but is no whole movement.
fn keep_in_view(spans: &mut Vec<Span>, entries: &[Entry], method: Method, progress: &dyn Progress) {
    let lost = spans.extract_if(.., |Span { recording, frames, .. }| {
        let own = &entries[*recording].recording;
        let seen =
            frames.start.max(own.file_frame(0))..frames.end.min(own.file_frame(own.frames()));
        seen.is_empty() || method == Method::Spans && seen != *frames
    });
    let lost: Vec<_> =
        lost.map(|own| id_of(&entries[own.recording].recording.id, &own.frames)).collect();
    if !lost.is_empty() {
        progress.warn(&format!(
            "most markers are hidden in {}, left out: {}",
            count_of(lost.len(), "span"),
            some_of(&lost)
        ));
    }
}

type Marked = Vec<(Range<usize>, Option<String>)>;

/// Each event that lies within the recording, with its frame. Cropping leaves others behind.
fn events(Entry { recording, origin }: &Entry) -> Result<Vec<(usize, &str)>> {
    let (timing, frames) = recording.in_file();
    if timing.rate.is_none() && !origin.events.is_empty() {
        return Err(Error::new("the file has events, but no rate", "set data.rate"));
    }
    let placed = origin.events.iter().filter_map(|(time, name)| {
        Some((usize::try_from(timing.frame_at(*time)?).ok()?, name.as_str()))
    });
    Ok(placed.filter(|own| own.0 <= frames).collect())
}

/// Each event opens a span, which has its name and lasts to the next event or the end.
fn from_each_event(entry: &Entry) -> Result<Marked> {
    let events = events(entry)?;
    let ends = events.iter().skip(1).map(|own| own.0).chain([entry.recording.in_file().1]);
    let spans =
        events.iter().zip(ends).map(|(&(start, name), end)| (start..end, Some(name.to_owned())));
    Ok(spans.filter(|own| !own.0.is_empty()).collect())
}

/// A start that another follows before any end has lost its end, and opens nothing.
fn between_events(entry: &Entry, from: &Pattern, to: &Pattern) -> Result<Marked> {
    let (mut spans, mut open) = (Vec::new(), None);
    for (frame, name) in events(entry)? {
        if let Some(start) = open.take_if(|start| to.matches(name) && *start < frame) {
            spans.push((start..frame, None));
        }
        if from.matches(name) {
            open = Some(frame);
        }
    }
    Ok(spans)
}
