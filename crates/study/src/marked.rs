//! A study's recordings together with the table that marks their spans, ready to be cut.

use nnksc_config::Manifest;
use nnksc_core::{Digest, Error, Progress, Result, Silent, Span};
use nnksc_estimator::{Fault, Segment, content_of};
use nnksc_ingest::{Entry, LabelTable, SourceFile, SpanTable, warn_of_near_twins};
use nnksc_segment::{Cutting, Method};
use rayon::prelude::*;

use crate::recordings::{Recordings, locate, takes_of};
use crate::renaming::{rename_all, renamed, warn_of_unused};
use crate::side_tables::{
    has_labels, join_label_table, read_span_table, training_entries, written_labels,
};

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

impl<'a> MarkedRecordings<'a> {
    pub fn new(
        manifest: &'a Manifest,
        recordings: Recordings,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let span_table =
            read_span_table(manifest, &recordings.entries, &recordings.files, progress)?;
        let marked = Self { manifest, recordings, span_table };
        if !manifest.input.reading.rename.is_empty() {
            // A fault in the labels is told by the step that needs them.
            if let Ok(labels) = marked.all_written_labels() {
                warn_of_unused(manifest, labels, progress);
            }
        }
        Ok(marked)
    }

    /// The labels of the recordings and of their spans, before any is renamed.
    fn all_written_labels(&self) -> Result<Vec<String>> {
        let of_recordings = self.written_labels(self.label_table(&Silent)?.as_ref(), &Silent)?;
        let spans =
            if self.is_labelled_by_spans() { self.written_spans(&Silent)? } else { Vec::new() };
        let of_spans = spans.into_iter().filter_map(|span| span.label);
        Ok(of_recordings.into_iter().flatten().flatten().chain(of_spans).collect())
    }

    fn written_spans(&self, progress: &dyn Progress) -> Result<Vec<Span>> {
        let takes = takes_of(&self.recordings.entries);
        let table = self.span_table.as_ref().map(|table| table.rows.as_slice());
        nnksc_estimator::find_spans(&takes, table, &self.manifest.input.segmenting, progress)
            .map_err(|fault| self.locate(fault))
    }

    /// The spans to be cut, from the table or from the files' own marks.
    pub fn spans(&self, cutting: Cutting, progress: &dyn Progress) -> Result<Vec<Span>> {
        let mut spans = self.written_spans(progress)?;
        for label in spans.iter_mut().filter_map(|span| span.label.as_mut()) {
            *label = renamed(&self.manifest.input.reading.rename, label);
        }
        let entries = &self.recordings.entries;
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
            Some(table) => has_labels(table),
            None => is_cut && self.manifest.label_table().is_none(),
        }
    }

    pub(crate) fn label_table(&self, progress: &dyn Progress) -> Result<Option<LabelTable>> {
        let Some(path) = self.manifest.label_table() else { return Ok(None) };
        let Recordings { entries, files, .. } = &self.recordings;
        let source = SourceFile::open(path)?;
        join_label_table(&source, self.span_table.as_ref(), entries, files, progress).map(Some)
    }

    /// The labels of the recordings as wholes.
    pub(crate) fn labels(
        &self,
        table: Option<&LabelTable>,
        progress: &dyn Progress,
    ) -> Result<FoundLabels> {
        if table.is_none() {
            self.refuse_unreadable()?;
        }
        let mut labels = self.written_labels(table, progress)?;
        labels.iter_mut().for_each(|labels| rename_all(self.manifest, labels));
        Ok(labels)
    }

    /// Labels or people that a file has must not be dropped in silence.
    fn refuse_unreadable(&self) -> Result<()> {
        let Recordings { files, entries, .. } = &self.recordings;
        let mut origins = entries.iter().map(|entry| &entry.origin);
        let Some((problem, file)) =
            origins.find_map(|origin| Some((origin.unreadable.as_ref()?, origin.file)))
        else {
            return Ok(());
        };
        let remedy = "save it as plain text, with y.to_numpy().astype(str) in Python or cellstr(y) in \
                      MATLAB; or name a table as data.labels, or set data.labels = false";
        Err(Error::new(problem.clone(), remedy).in_file(&files[file].path))
    }

    fn written_labels(
        &self,
        table: Option<&LabelTable>,
        progress: &dyn Progress,
    ) -> Result<FoundLabels> {
        if self.span_table.is_some() && self.is_labelled_by_spans() {
            return Ok(None);
        }
        let Recordings { files, training_files, entries, .. } = &self.recordings;
        let training = training_entries(entries, *training_files);
        let labels = written_labels(self.manifest, table, entries, files, training)?;
        labels.iter().for_each(|labels| warn_of_near_twins(labels, progress));
        Ok(labels)
    }

    /// Whether the recordings came with labels, from within their files or from the files' names.
    pub(crate) fn has_labels_in_files(&self) -> bool {
        let has_label = |Entry { recording, origin }: &Entry| {
            recording.label.is_some() || !origin.stretches.is_empty()
        };
        self.recordings.entries.iter().any(has_label)
    }
}
