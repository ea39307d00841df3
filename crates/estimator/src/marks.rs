//! Finds the spans of the recordings that are cut further, or taken as they are.

use std::collections::BTreeSet;
use std::ops::Range;

use nnksc_core::{Error, Pattern, Progress, Recording, Result, Span, count_of, some_of};
use nnksc_segment::{Cutting, Method};

use crate::fault::{Fault, Setting};

/// How recordings become samples.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Segmenting {
    /// Without it, each recording is one sample.
    pub cutting: Option<Cutting>,
    /// The event that opens a span and, if it is another, the one that closes it.
    pub events: Vec<Pattern>,
    /// Whether a table's times count from each recording's first frame, and not on its clock.
    pub times_from_start: bool,
    /// The names of the columns of a table that has no header.
    pub table_columns: Vec<String>,
}

/// A prepared recording, with what its file marks in it.
#[derive(Clone, Copy)]
pub struct Take<'a> {
    pub recording: &'a Recording,
    /// The runs of a label column: the frames in the file, and their label.
    pub stretches: &'a [(Range<usize>, String)],
    /// Each event's time and name, in order.
    pub events: &'a [(f64, String)],
}

/// A name such as "86_01@551-1150", with frames counted from 1 and the end included.
pub fn segment_id(recording: &str, file_frames: &Range<usize>) -> String {
    format!("{recording}@{}-{}", file_frames.start + 1, file_frames.end)
}

/// The spans of the table or, without one, those that each take's events or label column mark.
/// A take with no marks is one span. The spans come sorted.
pub fn find_spans(
    takes: &[Take],
    table: Option<&[Span]>,
    segmenting: &Segmenting,
    progress: &dyn Progress,
) -> Result<Vec<Span>, Fault> {
    let method = segmenting.cutting.unwrap_or_default().method;
    let mut spans = match table {
        Some(rows) => rows.to_vec(),
        None => marked_in_files(takes, &segmenting.events, method)?,
    };
    let place = |span: &Span| (span.recording, span.frames.start, span.frames.end);
    spans.sort_by(|a, b| place(a).cmp(&place(b)).then_with(|| a.label.cmp(&b.label)));
    spans.dedup();
    keep_in_view(&mut spans, takes, method, progress);

    let used: BTreeSet<_> = spans.iter().map(|span| span.recording).collect();
    let unused = (0..takes.len()).filter(|position| !used.contains(position));
    let unused: Vec<_> = unused.map(|position| &takes[position].recording.id).collect();
    if used.is_empty() {
        let error = match table {
            Some(_) => Error::new(
                format!("no row names one of the recordings, which are {}", some_of(unused)),
                "write each file's name in the column recording",
            ),
            None => no_span_between_events(takes),
        };
        return Err(Fault::in_setting(Setting::Marks, error));
    }
    if !unused.is_empty() {
        let count = count_of(unused.len(), "recording");
        progress.warn(&format!("no segment is marked in {count}: {}", some_of(unused)));
    }
    Ok(spans)
}

fn no_span_between_events(takes: &[Take]) -> Error {
    let names: BTreeSet<_> =
        takes.iter().flat_map(|take| take.events).map(|(_, name)| name).collect();
    if names.is_empty() {
        return Error::new("the recordings have no events", "name a table as segment.table");
    }
    let problem = format!("no span lies between such events; there are {}", some_of(names));
    Error::new(problem, "correct segment.events")
}

fn marked_in_files(takes: &[Take], events: &[Pattern], method: Method) -> Result<Vec<Span>, Fault> {
    let is_bare = |take: &Take| take.stretches.is_empty() && take.events.is_empty();
    if method == Method::Spans && takes.iter().all(is_bare) {
        let error = Error::new(
            "nothing says where to cut: the recordings have no events and no changing label",
            "name a table as segment.table",
        );
        return Err(Fault::in_setting(Setting::Marks, error));
    }
    let mut spans = Vec::new();
    for (recording, take) in takes.iter().enumerate() {
        let marked =
            take.marked(events, method).map_err(|error| Fault::in_recording(recording, error))?;
        spans.extend(marked.into_iter().map(|(frames, label)| Span { recording, frames, label }));
    }
    Ok(spans)
}

/// A span whose recording has been trimmed can still be cut further, but is no whole movement.
fn keep_in_view(spans: &mut Vec<Span>, takes: &[Take], method: Method, progress: &dyn Progress) {
    let lost = spans.extract_if(.., |Span { recording, frames, .. }| {
        let in_view = takes[*recording].in_view();
        let seen = frames.start.max(in_view.start)..frames.end.min(in_view.end);
        seen.is_empty() || method == Method::Spans && seen != *frames
    });
    let lost: Vec<_> =
        lost.map(|span| segment_id(&takes[span.recording].recording.id, &span.frames)).collect();
    if !lost.is_empty() {
        let count = count_of(lost.len(), "span");
        progress.warn(&format!("most markers are hidden in {count}, left out: {}", some_of(&lost)));
    }
}

/// Frames in a file, and their label.
type Marked = Vec<(Range<usize>, Option<String>)>;

impl Take<'_> {
    /// The frames of the file that preparation has kept.
    fn in_view(&self) -> Range<usize> {
        self.recording.file_frame(0)..self.recording.file_frame(self.recording.frames())
    }

    fn marked(&self, events: &[Pattern], method: Method) -> Result<Marked> {
        if let Some((opening, closing)) = events.first().zip(events.last()) {
            self.between_events(opening, closing)
        } else if !self.stretches.is_empty() {
            let labelled =
                |(frames, label): &(Range<_>, String)| (frames.clone(), Some(label.clone()));
            Ok(self.stretches.iter().map(labelled).collect())
        } else if method == Method::Spans && !self.events.is_empty() {
            self.after_each_event()
        } else {
            Ok(vec![(self.in_view(), None)])
        }
    }

    /// Each event that lies within the recording, with its frame. Cropping leaves others behind.
    fn event_frames(&self) -> Result<Vec<(usize, &str)>> {
        let (timing, frames) = self.recording.in_file();
        if timing.rate.is_none() && !self.events.is_empty() {
            return Err(Error::new("the file has events, but no rate", "set data.rate"));
        }
        let placed = self.events.iter().filter_map(|(time, name)| {
            Some((usize::try_from(timing.frame_at(*time)?).ok()?, name.as_str()))
        });
        Ok(placed.filter(|&(frame, _)| frame <= frames).collect())
    }

    /// Each event opens a span, which has its name and lasts to the next event or the end.
    fn after_each_event(&self) -> Result<Marked> {
        let events = self.event_frames()?;
        let (_, frames) = self.recording.in_file();
        let ends = events.iter().skip(1).map(|&(frame, _)| frame).chain([frames]);
        let spans = events
            .iter()
            .zip(ends)
            .map(|(&(start, name), end)| (start..end, Some(name.to_owned())));
        Ok(spans.filter(|(frames, _)| !frames.is_empty()).collect())
    }

    /// A start that another follows before any end has lost its end, and opens nothing.
    fn between_events(&self, opening: &Pattern, closing: &Pattern) -> Result<Marked> {
        let mut spans = Vec::new();
        let mut open = None;
        for (frame, name) in self.event_frames()? {
            if let Some(start) = open.take_if(|start| closing.matches(name) && *start < frame) {
                spans.push((start..frame, None));
            }
            if opening.matches(name) {
                open = Some(frame);
            }
        }
        Ok(spans)
    }
}
