//! Traces each sample's frames back to where they first occur. Samples that share frames then have
//! sources that overlap, however the frames came to them.

use std::ops::Range;

use foldhash::HashMap;
use nnksc_core::Digest;
use nnksc_ingest::{Entry, Repeat};
use nnksc_store::FrameSource;

use crate::imported::Imported;
use crate::repeats::is_varied_sample;
use crate::samples::{CutRecordings, Samples, Source};

impl Samples<'_> {
    /// A whole recording that shares nothing needs no source, and has none.
    pub fn frame_sources(&self) -> Vec<FrameSource> {
        match &self.source {
            Source::Recordings(cut) => {
                let is_varied = |sample| is_varied_sample(cut.values_of(sample));
                with_copies(of_recordings(cut), &self.contents(), is_varied)
            }
            Source::Matrix(imported) => match &imported.about.frame_sources {
                Some(sources) => sources.clone(),
                None => with_copies(of_segments(imported), &self.contents(), |_| true),
            },
        }
    }
}

fn of_recordings(cut: &CutRecordings) -> Vec<FrameSource> {
    let entries = &cut.recordings().entries;
    let repeated = trace_repeats(entries);
    let mut is_shared: Vec<_> = repeated.iter().map(|sources| !sources.is_empty()).collect();
    repeated.iter().flatten().for_each(|source| is_shared[source.take] = true);
    let samples = cut.samples.iter().map(|sample| &sample.segment).enumerate();
    samples
        .filter(|(_, segment)| segment.file_frames.is_some() || is_shared[segment.recording])
        .flat_map(|(sample, segment)| {
            let take = segment.recording;
            trace(sample, take, cut.file_frames(sample), &repeated[take])
        })
        .collect()
}

/// The sources of all the frames of each take, as if it were one sample.
pub(super) fn of_whole_takes(entries: &[Entry]) -> Vec<FrameSource> {
    let repeated = trace_repeats(entries);
    let sources = entries.iter().enumerate().flat_map(|(take, entry)| {
        let (_, frames) = entry.recording.in_file();
        trace(take, take, 0..frames, &repeated[take])
    });
    sources.collect()
}

/// For each recording the sources of the frames that it repeats, in their order and without overlap.
fn trace_repeats(entries: &[Entry]) -> Vec<Vec<FrameSource>> {
    let mut repeated = Vec::<Vec<FrameSource>>::with_capacity(entries.len());
    for (copy, entry) in entries.iter().enumerate() {
        let mut sources = Vec::new();
        let mut traced = 0_usize;
        for &Repeat { ref frames, original, original_start } in &entry.origin.repeats {
            let in_original = |frame: usize| frame - frames.start + original_start;
            let fresh = in_original(traced.max(frames.start))..in_original(frames.end);
            let of_original = trace(copy, original, fresh, &repeated[original]).into_iter();
            sources.extend(of_original.map(|source| FrameSource {
                start_in_file: source.start_in_file - original_start + frames.start,
                ..source
            }));
            traced = traced.max(frames.end);
        }
        repeated.push(sources);
    }
    repeated
}

/// The sources of some frames of a take. Those that it has not `repeated` are its own.
fn trace(
    sample: usize,
    take: usize,
    frames: Range<usize>,
    repeated: &[FrameSource],
) -> Vec<FrameSource> {
    let original =
        |frames: Range<usize>| FrameSource { sample, start_in_file: frames.start, take, frames };
    let first = repeated.partition_point(|source| source.in_file().end <= frames.start);
    let mut sources = Vec::new();
    let mut next = frames.start;
    for source in repeated[first..].iter().take_while(|source| source.start_in_file < frames.end) {
        let (start, end) = (source.start_in_file.max(next), source.in_file().end.min(frames.end));
        let [from, to] =
            [start, end].map(|frame| frame + source.frames.start - source.start_in_file);
        sources.push(original(next..start));
        sources.push(FrameSource {
            sample,
            start_in_file: start,
            take: source.take,
            frames: from..to,
        });
        next = end;
    }
    sources.push(original(next..frames.end));
    sources.retain(|source| !source.frames.is_empty());
    sources
}

/// An older file, or another tool's, says at most which frames of which take each row is.
fn of_segments(imported: &Imported) -> Vec<FrameSource> {
    let mut takes = HashMap::default();
    let sources = imported.segments.iter().enumerate().filter_map(|(sample, segment)| {
        let segment = segment.as_ref()?;
        let frames = segment.start_frame - 1..segment.end_frame;
        let take = *takes.entry(&segment.recording).or_insert(sample);
        Some(FrameSource { sample, start_in_file: frames.start, take, frames })
    });
    sources.collect()
}

/// Samples with equal values get a source in common, which is a take of one frame. They may be too
/// short for a stretch, or have become equal only by being prepared.
fn with_copies(
    mut sources: Vec<FrameSource>,
    contents: &[Digest],
    is_varied: impl Fn(usize) -> bool,
) -> Vec<FrameSource> {
    let unused_take = sources.iter().map(|source| source.take + 1).max().unwrap_or(0);
    let mut samples = Vec::from_iter(0..contents.len());
    samples.sort_unstable_by_key(|&sample| (contents[sample], sample));
    let equal = samples.chunk_by(|&a, &b| contents[a] == contents[b]);
    for copies in equal.filter(|equal| equal.len() > 1 && is_varied(equal[0])) {
        let take = unused_take + copies[0];
        let source = |&sample| FrameSource { sample, start_in_file: 0, take, frames: 0..1 };
        sources.extend(copies.iter().map(source));
    }
    sources
}
