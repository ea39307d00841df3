//! Where a study's samples get their labels.

use nnksc_config::LabelChoice;
use nnksc_core::{Error, Labels, Progress, Result};
use nnksc_ingest::{LabelTable, NamePattern, SourceFile, warn_of_near_twins};

use crate::marked::FoundLabels;
use crate::renaming::{rename_all, warn_of_unused};
use crate::samples::{CutRecordings, Samples, Source};

impl Samples<'_> {
    /// The manifest's label table, joined to the recordings or to the rows of the matrix.
    pub fn label_table(&self, progress: &dyn Progress) -> Result<Option<LabelTable>> {
        match (&self.source, self.manifest.label_table()) {
            (Source::Recordings(cut), _) => cut.marked.label_table(progress),
            (Source::Matrix(_), None) => Ok(None),
            (Source::Matrix(imported), Some(path)) => {
                let rows = (imported.ids.as_deref(), imported.members.len());
                let source = SourceFile::open(path)?;
                LabelTable::for_matrix(&source, rows, &imported.path, progress).map(Some)
            }
        }
    }

    /// The same, after which the rows of a matrix have the table's ids.
    pub(crate) fn name_rows(&mut self, progress: &dyn Progress) -> Result<Option<LabelTable>> {
        let table = self.label_table(progress)?;
        if let (Source::Matrix(imported), Some(table)) = (&mut self.source, &table) {
            imported.rename(&table.ids());
        }
        Ok(table)
    }

    /// For each sample its label, or why it has none. Unlabelled data have no such list.
    pub fn labels(
        &self,
        table: Option<&LabelTable>,
        progress: &dyn Progress,
    ) -> Result<FoundLabels> {
        if self.manifest.labels == LabelChoice::Ignore {
            return Ok(None);
        }
        let mut labels = match (&self.source, table) {
            (Source::Recordings(cut), _) => return self.labels_of_segments(cut, table, progress),
            (Source::Matrix(_), Some(table)) => Some(self.spread(&table.labels(progress)?)),
            (Source::Matrix(imported), None) => imported.labels(),
        };
        warn_of_unused(self.manifest, labels.iter().flatten().flatten().cloned(), progress);
        labels.iter_mut().for_each(|labels| rename_all(self.manifest, labels));
        Ok(labels)
    }

    /// Where the labels come from, if there are any, in words that follow "from".
    pub(crate) fn label_source(&self) -> String {
        let manifest = self.manifest;
        let cut = match &self.source {
            Source::Recordings(cut) => cut,
            Source::Matrix(imported) => {
                return manifest.label_table().unwrap_or(&imported.path).display().to_string();
            }
        };
        let is_by_spans = cut.marked.is_labelled_by_spans()
            && cut.samples.iter().any(|sample| sample.segment.label.is_some());
        let table =
            if is_by_spans { manifest.span_table.as_deref() } else { manifest.label_table() };
        let pattern = manifest.input.reading.name.as_ref();
        let is_named = pattern.is_some_and(|name| name.fields().contains(&NamePattern::LABEL));
        match table {
            Some(path) => path.display().to_string(),
            None if is_by_spans => "the marks in the files".to_owned(),
            None if is_named => "{label} in data.name".to_owned(),
            None if cut.marked.has_labels_in_files() => "the files' contents".to_owned(),
            None => "the folders' names".to_owned(),
        }
    }

    /// A segment has its span's label, or else its recording's.
    fn labels_of_segments(
        &self,
        cut: &CutRecordings,
        table: Option<&LabelTable>,
        progress: &dyn Progress,
    ) -> Result<FoundLabels> {
        let inherited = cut.marked.labels(table, progress)?.map(|labels| self.spread(&labels));
        let of_spans = || cut.samples.iter().map(|sample| sample.segment.label.as_ref());
        if !cut.marked.is_labelled_by_spans() || of_spans().all(|label| label.is_none()) {
            return Ok(inherited);
        }
        let labels = of_spans().enumerate().map(|(sample, of_span)| match (of_span, &inherited) {
            (Some(label), _) => Ok(label.clone()),
            (None, Some(inherited)) => inherited[sample].clone(),
            (None, None) => Err(Error::new(
                format!("segment \"{}\" has no label, though others have", self.id(sample)),
                "give it one, remove its row, or set data.labels = false to learn without labels",
            )
            .at(self.place_of_label(sample))),
        });
        let labels: Vec<_> = labels.collect();
        warn_of_near_twins(&labels, progress);
        Ok(Some(labels))
    }

    /// Gives each sample the value of its recording. A row of a matrix is its own recording.
    pub(crate) fn spread(&self, values: &[Result<String>]) -> Vec<Result<String>> {
        match &self.source {
            Source::Recordings(cut) => {
                cut.samples.iter().map(|sample| values[sample.segment.recording].clone()).collect()
            }
            Source::Matrix(imported) => imported.by_member(values),
        }
    }

    /// Where a sample's label is written.
    pub(crate) fn place_of_label(&self, sample: usize) -> String {
        let manifest = self.manifest;
        let table = match &self.source {
            Source::Matrix(imported) => manifest.label_table().unwrap_or(&imported.path),
            Source::Recordings(cut) => {
                let spans =
                    manifest.span_table.as_deref().filter(|_| cut.marked.is_labelled_by_spans());
                let Some(table) = spans.or(manifest.label_table()) else {
                    let entry = &cut.recordings().entries[cut.samples[sample].segment.recording];
                    return entry.place(&cut.recordings().files);
                };
                table
            }
        };
        format!("{}, id \"{}\"", table.display(), self.id(sample))
    }
}

/// Numbers the distinct values, and fails with the first one that is lacking.
pub(crate) fn numbered(values: Vec<Result<String>>) -> Result<Labels> {
    let values = values.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(Labels::new(values.iter().map(String::as_str)))
}
