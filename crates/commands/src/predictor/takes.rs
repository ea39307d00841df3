//! Labels whole takes that come from no new file: a study's, or a caller's arrays.

use nnksc_core::{Error, Recording, Result};
use nnksc_estimator::RecordingInput;
use nnksc_ingest::given_source;
use nnksc_study::Recordings;

use super::{Predictor, Sample};

impl<'a> Predictor<'a> {
    /// Cuts and codes some of a study's takes, which are prepared already.
    pub fn infer_unmarked(&self, recordings: &Recordings, takes: &[usize]) -> Result<Vec<Sample>> {
        let input = self.input_for_timelines()?;
        let unmarked = takes.iter().map(|&take| {
            let mut entry = recordings.entries[take].clone();
            // A file's own labels and events would give the answer away.
            entry.origin.stretches.clear();
            entry.origin.events.clear();
            entry
        });
        let entries = Vec::from_iter(unmarked);
        self.cut_and_infer(input, &self.preprocessor(input), &entries, &recordings.files)
    }

    /// Prepares, cuts and codes a caller's takes, as those of files would be.
    pub fn infer_given_takes(&self, takes: Vec<Recording>) -> Result<Vec<Sample>> {
        let input = self.input_for_timelines()?;
        let entries = self.prepare_given(input, takes)?;
        self.cut_and_infer(input, &self.preprocessor(input), &entries, &[given_source()])
    }

    pub fn input_for_timelines(&self) -> Result<&'a RecordingInput> {
        self.model_file.estimator.recording_input().ok_or_else(|| {
            let problem = "a model of distances has no frames, and so gives no timeline";
            Error::new(problem, "train it on the recordings").in_file(&self.manifest.path)
        })
    }
}
