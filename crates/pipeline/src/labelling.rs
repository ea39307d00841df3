//! Where a study's samples get their labels.

use nnksc_core::{Error, Labels, Progress, Result};
use nnksc_ingest::{LabelTable, SourceFile, labels_of_recordings};

use crate::manifest::LabelChoice;
use crate::stages::import::Imported;
use crate::stages::ingest::Ingested;
use crate::study::Study;

/// For each one its label, or why it has none. `None` for unlabelled data.
type Found = Option<Vec<Result<String>>>;

impl Study<'_> {
    /// Gives each sample the value of its recording.
    pub fn spread(&self, values: &[Result<String>]) -> Vec<Result<String>> {
        (0..self.len()).map(|sample| values[self.recording_of(sample)].clone()).collect()
    }

    pub fn label_table(&self, progress: &dyn Progress) -> Result<Option<LabelTable>> {
        let Some(path) = self.manifest.label_table() else { return Ok(None) };
        let (source, Ingested { entries, files, .. }) = (SourceFile::open(&path)?, &self.ingested);
        let mut table = match &self.imported {
            Some(Imported { ids, members, path, .. }) => {
                LabelTable::for_matrix(&source, (ids.as_deref(), members.len()), path, progress)?
            }
            None => LabelTable::for_recordings(&source, entries, files, progress)?,
        };
        if self.is_labelled_by_spans() {
            table.forget_labels();
        }
        Ok(Some(table))
    }

    /// A table of segments comes before the label table, and that before what the files mark.
    pub fn is_labelled_by_spans(&self) -> bool {
        match &self.span_table {
            Some(table) => table.rows.iter().any(|row| row.label.is_some()),
            None => self.manifest.segment.is_cut && self.manifest.label_table().is_none(),
        }
    }

    pub fn recording_labels(
        &self,
        table: Option<&LabelTable>,
        progress: &dyn Progress,
    ) -> Result<Found> {
        let Ingested { files, training_files, entries, .. } = &self.ingested;
        Ok(match table {
            _ if self.span_table.is_some() && self.is_labelled_by_spans() => None,
            Some(table) => Some(table.labels(progress)?),
            None if let Some(imported) = &self.imported => imported.labels(),
            None => labels_of_recordings(
                entries,
                files,
                training_files.unwrap_or(files.len()),
                progress,
            ),
        })
    }

    pub fn sample_labels(
        &self,
        table: Option<&LabelTable>,
        progress: &dyn Progress,
    ) -> Result<Found> {
        if self.manifest.data.labels == LabelChoice::Ignore {
            return Ok(None);
        }
        let inherited = self.recording_labels(table, progress)?.map(|labels| self.spread(&labels));
        if !self.is_labelled_by_spans() || self.segments.iter().all(|own| own.label.is_none()) {
            return Ok(inherited);
        }
        let labels = self.segments.iter().enumerate().map(|(sample, own)| {
            own.label.clone().map(Ok).or_else(|| Some(inherited.as_ref()?[sample].clone())).unwrap_or_else(|| {
                let problem = format!("segment \"{}\" has no label, though others have", self.id(sample));
                let remedy = "give it one, remove its row, or set data.labels = false to learn without labels";
                Err(Error::new(problem, remedy).at(self.place_of_label(sample)))
            })
        });
        let labels: Vec<_> = labels.collect();
        nnksc_ingest::warn_of_near_twins(&labels, progress);
        Ok(Some(labels))
    }

    pub fn place_of_label(&self, sample: usize) -> String {
        let (Ingested { entries, files, .. }, manifest) = (&self.ingested, self.manifest);
        let spans = manifest.segment_table().filter(|_| self.is_labelled_by_spans());
        match spans
            .or(manifest.label_table())
            .or(self.imported.as_ref().map(|own| own.path.clone()))
        {
            Some(table) => format!("{}, id \"{}\"", table.display(), self.id(sample)),
            None => entries[self.recording_of(sample)].place(files),
        }
    }
}

/// Fails with the first value that is lacking.
pub(crate) fn numbered(values: Vec<Result<String>>) -> Result<Labels> {
    let values = values.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(Labels::new(values.iter().map(String::as_str)))
}
