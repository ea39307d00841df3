//! A study's recordings together with the table that marks their spans, ready to be cut.

use nnksc_config::Manifest;
use nnksc_core::{Digest, Error, Progress, Result, Span};
use nnksc_estimator::{Fault, Segment, content_of};
use nnksc_ingest::{Entry, LabelTable, SourceFile, SpanTable, labels_of_recordings};
use nnksc_segment::{Cutting, Method};
use rayon::prelude::*;

use crate::recordings::{Recordings, locate, takes_of};

/// For each recording or sample its label, or why it has none. Unlabelled data have no such list.
pub(crate) type FoundLabels = Option<Vec<Result<String>>>;

/// A segment, and the digest by which its distances are found.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub segment: Segment,
    pub content: Digest,
}

pub struct MarkedRecordings<'a> {
    pub manifest: &'a Manifest,
    pub recordings: Recordings,
    pub span_table: Option<SpanTable>,
}

/// Joins the manifest's table of spans to some recordings, if it has one and cuts by it.
pub fn read_span_table(
    manifest: &Manifest,
    entries: &[Entry],
    files: &[SourceFile],
    progress: &dyn Progress,
) -> Result<Option<SpanTable>> {
    let segmenting = &manifest.input.segmenting;
    let Some(path) = manifest.span_table.as_ref().filter(|_| segmenting.cutting.is_some()) else {
        return Ok(None);
    };
    let source = SourceFile::open(path)?;
    SpanTable::read(&source, entries, files, segmenting.times_from_start, progress).map(Some)
}

impl<'a> MarkedRecordings<'a> {
    pub fn new(
        manifest: &'a Manifest,
        recordings: Recordings,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let span_table =
            read_span_table(manifest, &recordings.entries, &recordings.files, progress)?;
        Ok(Self { manifest, recordings, span_table })
    }

    /// The spans to be cut, from the table or from the files' own marks.
    pub fn spans(&self, cutting: Cutting, progress: &dyn Progress) -> Result<Vec<Span>> {
        let entries = &self.recordings.entries;
        let table = self.span_table.as_ref().map(|table| table.rows.as_slice());
        let segmenting = &self.manifest.input.segmenting;
        let spans = nnksc_estimator::find_spans(&takes_of(entries), table, segmenting, progress);
        let spans = spans.map_err(|fault| self.locate(fault))?;
        let has_rate = entries[0].recording.timing.rate.is_some();
        if cutting.method == Method::Changes && cutting.length.is_none() && !has_rate {
            progress.warn(
                "with no rate, the pace of the movement is guessed; data.rate gives better changes",
            );
        }
        Ok(spans)
    }

    /// Each recording as one sample.
    pub fn whole(&self) -> Vec<Sample> {
        self.with_contents(nnksc_estimator::whole(&takes_of(&self.recordings.entries)))
    }

    pub fn cut(&self, spans: &[Span], cutting: Cutting) -> Result<Vec<Sample>> {
        let segments = nnksc_estimator::cut(&takes_of(&self.recordings.entries), spans, cutting);
        Ok(self.with_contents(segments.map_err(|fault| self.locate(fault))?))
    }

    pub fn check_spans_are_used(
        &self,
        spans: &[Span],
        samples: &[Sample],
        method: Method,
        progress: &dyn Progress,
    ) -> Result<()> {
        let takes = takes_of(&self.recordings.entries);
        let segments = samples.iter().map(|sample| &sample.segment);
        nnksc_estimator::check_spans_are_used(&takes, spans, segments, method, progress)
            .map_err(|fault| self.locate(fault))
    }

    fn with_contents(&self, segments: Vec<Segment>) -> Vec<Sample> {
        let entries = &self.recordings.entries;
        let samples = segments.into_par_iter().map(|segment| {
            let recording = &entries[segment.recording].recording;
            Sample { content: content_of(&recording.channels, segment.values(recording)), segment }
        });
        samples.collect()
    }

    fn locate(&self, fault: Fault) -> Error {
        locate(fault, &self.recordings.entries, &self.recordings.files, self.manifest)
    }

    /// A table of spans comes before the label table, and that before what the files mark.
    pub(crate) fn is_labelled_by_spans(&self) -> bool {
        let is_cut = self.manifest.input.segmenting.cutting.is_some();
        match &self.span_table {
            Some(table) => table.rows.iter().any(|row| row.label.is_some()),
            None => is_cut && self.manifest.label_table().is_none(),
        }
    }

    pub(crate) fn label_table(&self, progress: &dyn Progress) -> Result<Option<LabelTable>> {
        let Some(path) = self.manifest.label_table() else { return Ok(None) };
        let Recordings { entries, files, .. } = &self.recordings;
        let mut table =
            LabelTable::for_recordings(&SourceFile::open(path)?, entries, files, progress)?;
        if self.is_labelled_by_spans() {
            table.forget_labels();
        }
        Ok(Some(table))
    }

    /// The labels of the recordings as wholes.
    pub(crate) fn labels(
        &self,
        table: Option<&LabelTable>,
        progress: &dyn Progress,
    ) -> Result<FoundLabels> {
        if self.span_table.is_some() && self.is_labelled_by_spans() {
            return Ok(None);
        }
        let Recordings { files, training_files, entries, .. } = &self.recordings;
        match table {
            Some(table) => table.labels(progress).map(Some),
            None => {
                let training_files = training_files.unwrap_or(files.len());
                Ok(labels_of_recordings(entries, files, training_files, progress))
            }
        }
    }
}
