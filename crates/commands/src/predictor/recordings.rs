//! Takes new recordings through the estimator's steps, and blames each fault on its file.

use ndarray::ArrayView2;
use nnksc_core::{Progress, Recording, Result};
use nnksc_estimator::{NewSegment, Preprocessor, RecordingInput, Segment, Window};
use nnksc_ingest::{Entry, SourceFile, given_entries, given_source};
use nnksc_model::Inference;
use nnksc_study::{locate, read_span_table, renamed, takes_of, with_recordings};
use nnksc_timeline::Bout;

use super::Predictor;
use super::retired::check_still_channels;
use super::sample::{InferredCase, Place, Sample, WholeTake};
use super::unlike::{Answers, Screening};
use crate::reader::{Batch, Takes};

impl Predictor<'_> {
    /// Reads, prepares, cuts and codes the recordings of some files.
    pub(super) fn infer_recordings(
        &self,
        input: &RecordingInput,
        files: &[SourceFile],
        batch: Batch,
    ) -> Result<Vec<Sample>> {
        let Takes { entries, files, positions } = self.takes(input, files, batch)?;
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        let mut samples = self.cut_and_infer(input, &self.preprocessor(input), &entries, &files)?;
        samples.iter_mut().for_each(|sample| sample.file = positions[sample.file]);
        Ok(samples)
    }

    /// Reads the recordings of some files, and prepares them as in training.
    pub fn takes<'f>(
        &self,
        input: &RecordingInput,
        files: &'f [SourceFile],
        batch: Batch,
    ) -> Result<Takes<'f>> {
        let preprocessor = self.preprocessor(input);
        self.reader().takes(files, batch, |entries, files, progress| {
            self.prepare(&preprocessor, entries, files, progress)
        })
    }

    pub fn cut_and_infer(
        &self,
        input: &RecordingInput,
        preprocessor: &Preprocessor,
        entries: &[Entry],
        files: &[SourceFile],
    ) -> Result<Vec<Sample>> {
        let table = read_span_table(&self.manifest, entries, files, self.progress)?;
        let spans = table.as_ref().map(|table| table.rows.as_slice());
        let segments = input
            .cut(preprocessor, &takes_of(entries), spans, self.progress)
            .map_err(|fault| locate(fault, entries, files, &self.manifest))?;

        let values_of = |segment: &Segment| segment.values(&entries[segment.recording].recording);
        let all_values = segments.iter().map(|new| values_of(&new.segment));
        let inferences = self.infer_prepared(input, all_values)?;
        let is_cut = preprocessor.segmenting.cutting.is_some();
        let answers = if is_cut { Answers::Whole } else { Answers::Several };
        let mut screening = Screening::new(self, answers);
        let rename = &self.manifest.input.reading.rename;
        let takes: Vec<_> = entries.iter().map(|entry| WholeTake::of(&entry.recording)).collect();
        let mut samples = Vec::new();
        for (NewSegment { segment, bout }, inference) in segments.iter().zip(inferences) {
            let Entry { recording, origin } = &entries[segment.recording];
            // A rest between bouts may have any length and size.
            let is_rest = |bout: &Bout| {
                bout.class.is_none() && bout.frames.len() < takes[segment.recording].frames
            };
            let parts = match bout.as_ref().is_some_and(is_rest) {
                true => vec![Window { frames: 0..segment.frames.len(), inference }],
                false => screening.parts_of(&recording.id, values_of(segment), inference)?,
            };
            let is_alone = parts.len() == 1;
            for Window { frames, inference } in parts {
                let part =
                    if is_cut { segment.clone() } else { Segment { frames, ..segment.clone() } };
                let mut place = Place::of_segment(&part, recording);
                if is_alone && !is_cut {
                    place.id.clone_from(&recording.id);
                }
                place.file_label = place.file_label.map(|label| renamed(rename, &label));
                let values = values_of(&part).to_owned();
                let take = Some(takes[segment.recording].clone());
                let (file, bout) = (origin.file, bout.clone());
                samples.push(Sample { file, place, take, bout, values, inference });
            }
        }
        screening.warn();
        Ok(samples)
    }

    /// Prepares and codes a caller's recordings, and gives one answer for each.
    pub fn infer_given(
        &self,
        input: &RecordingInput,
        recordings: Vec<Recording>,
    ) -> Result<Vec<InferredCase>> {
        let entries = self.prepare_given(input, recordings)?;
        let all_values = entries.iter().map(|entry| entry.recording.values.view());
        let inferences = self.infer_prepared(input, all_values)?;
        let mut screening = Screening::new(self, Answers::One);
        let mut cases = Vec::new();
        for (entry, inference) in entries.into_iter().zip(inferences) {
            let Recording { id, values, .. } = entry.recording;
            let parts = screening.parts_of(&id, values.view(), inference)?;
            cases.extend(parts.into_iter().map(|part| InferredCase {
                values: part.of(values.view()).to_owned(),
                first_frame: part.frames.start,
                inference: part.inference,
            }));
        }
        screening.warn();
        Ok(cases)
    }

    pub fn prepare_given(
        &self,
        input: &RecordingInput,
        mut recordings: Vec<Recording>,
    ) -> Result<Vec<Entry>> {
        recordings.iter_mut().for_each(|recording| input.name_channels(recording));
        let mut entries = given_entries(recordings, &self.manifest.input.reading.options)?;
        self.prepare(&self.preprocessor(input), &mut entries, &[given_source()], self.progress)?;
        Ok(entries)
    }

    /// The model's preprocessor, with the user's changes.
    pub fn preprocessor(&self, input: &RecordingInput) -> Preprocessor {
        Preprocessor {
            preparation: self.manifest.input.preparation.clone(),
            segmenting: self.manifest.input.segmenting.clone(),
            ..input.preprocessor.clone()
        }
    }

    fn prepare(
        &self,
        preprocessor: &Preprocessor,
        entries: &mut [Entry],
        files: &[SourceFile],
        progress: &dyn Progress,
    ) -> Result<()> {
        check_still_channels(&preprocessor.standard.channels, entries, files)?;
        with_recordings(entries, |recordings| preprocessor.prepare(recordings, progress))
            .map_err(|fault| locate(fault, entries, files, &self.manifest))
    }

    pub fn infer_prepared<'v>(
        &self,
        input: &RecordingInput,
        samples: impl Iterator<Item = ArrayView2<'v, f64>>,
    ) -> Result<Vec<Inference>> {
        let model = &self.model_file.estimator.model;
        input.infer(model, &Vec::from_iter(samples), self.level, self.progress)
    }
}
