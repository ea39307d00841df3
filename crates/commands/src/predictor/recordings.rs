//! Takes new recordings through the estimator's steps, and blames each fault on its file.

use ndarray::{Array2, ArrayView2};
use nnksc_core::{Recording, Result};
use nnksc_estimator::{Preprocessor, RecordingInput, Segment};
use nnksc_ingest::{Entry, SourceFile, given_entries, given_source};
use nnksc_model::Inference;
use nnksc_study::files::warn_of_files;
use nnksc_study::{locate, read_span_table, renamed, takes_of, with_recordings};

use super::Predictor;
use super::sample::{Place, Sample};

impl Predictor<'_> {
    /// Prepares, cuts and codes the recordings that were read from `files`.
    pub(super) fn infer_entries(
        &self,
        input: &RecordingInput,
        mut entries: Vec<Entry>,
        files: &[SourceFile],
    ) -> Result<Vec<Sample>> {
        warn_of_files(&entries, files, self.progress);
        let preprocessor = self.preprocessor(input);
        self.prepare(&preprocessor, &mut entries, files)?;

        let table = read_span_table(&self.manifest, &entries, files, self.progress)?;
        let spans = table.as_ref().map(|table| table.rows.as_slice());
        let segments = input
            .cut(&preprocessor, &takes_of(&entries), spans, self.progress)
            .map_err(|fault| locate(fault, &entries, files, &self.manifest))?;

        let values_of = |segment: &Segment| segment.values(&entries[segment.recording].recording);
        let inferences = self.infer_prepared(input, segments.iter().map(values_of))?;
        let rename = &self.manifest.input.reading.rename;
        let samples = segments.iter().zip(inferences).map(|(segment, inference)| {
            let Entry { recording, origin } = &entries[segment.recording];
            let mut place = Place::of_segment(segment, recording);
            place.file_label = place.file_label.map(|label| renamed(rename, &label));
            Sample { file: origin.file, place, values: values_of(segment).to_owned(), inference }
        });
        Ok(samples.collect())
    }

    /// Prepares and codes a caller's recordings, none of which is cut. Gives their prepared values too.
    pub fn infer_given(
        &self,
        input: &RecordingInput,
        mut recordings: Vec<Recording>,
    ) -> Result<Vec<(Array2<f64>, Inference)>> {
        recordings.iter_mut().for_each(|recording| input.name_channels(recording));
        let mut entries = given_entries(recordings, &self.manifest.input.reading.options)?;
        self.prepare(&self.preprocessor(input), &mut entries, &[given_source()])?;
        let values: Vec<_> = entries.into_iter().map(|entry| entry.recording.values).collect();
        let inferences = self.infer_prepared(input, values.iter().map(|series| series.view()))?;
        Ok(values.into_iter().zip(inferences).collect())
    }

    /// The model's preprocessor, with the user's changes.
    fn preprocessor(&self, input: &RecordingInput) -> Preprocessor {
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
    ) -> Result<()> {
        with_recordings(entries, |recordings| preprocessor.prepare(recordings, self.progress))
            .map_err(|fault| locate(fault, entries, files, &self.manifest))
    }

    fn infer_prepared<'v>(
        &self,
        input: &RecordingInput,
        samples: impl Iterator<Item = ArrayView2<'v, f64>>,
    ) -> Result<Vec<Inference>> {
        let model = &self.model_file.estimator.model;
        input.infer(model, &Vec::from_iter(samples), self.level, self.progress)
    }
}
