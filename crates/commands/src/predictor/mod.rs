//! Applies a saved model to a user's new files or arrays. `predict`, `search` and Python share it.

mod files;
mod recordings;
mod rows;
mod sample;

pub use sample::Place;
pub(crate) use sample::Sample;

use std::path::Path;

use nnksc_config::{Manifest, Override};
use nnksc_core::{Progress, Result, Silent};
use nnksc_dtw::Level;
use nnksc_estimator::Input;
use nnksc_ingest::{Entry, SourceFile};
use nnksc_modelfile::ModelFile;
use nnksc_study::files::Naming;

/// A model, with the settings by which new files are read, prepared and cut.
pub(crate) struct Predictor<'a> {
    pub model_file: &'a ModelFile,
    /// The model's own settings, with the user's on top.
    pub manifest: Manifest,
    /// The sensors of which each new recording has a file.
    sensors: Vec<String>,
    level: Level,
    progress: &'a dyn Progress,
}

impl<'a> Predictor<'a> {
    /// Faults in the model's own settings are blamed on `path`.
    pub fn new(
        model_file: &'a ModelFile,
        path: &Path,
        overrides: &[Override],
        level: Level,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let manifest = Manifest::for_model(model_file.input_settings().as_ref(), path, overrides)?;
        let input = model_file.estimator.recording_input();
        let sensors = input.map_or(Vec::new(), |input| input.preprocessor.standard.sensors.clone());
        Ok(Self { model_file, manifest, sensors, level, progress })
    }

    pub fn naming(&self) -> Naming<'_> {
        Naming::of_new_files(&self.manifest, &self.sensors)
    }

    /// Gives the samples in the order of their files.
    pub fn infer(&self, files: &[SourceFile]) -> Result<Vec<Sample>> {
        self.infer_with(|| self.naming().read(files, &Silent), files)
    }

    /// The same for some of the user's files. A rate that was set may be meant for the others.
    pub fn infer_subset(&self, files: &[SourceFile]) -> Result<Vec<Sample>> {
        self.infer_with(|| self.naming().read_subset(files, &Silent), files)
    }

    fn infer_with(
        &self,
        read: impl FnOnce() -> Result<Vec<Entry>>,
        files: &[SourceFile],
    ) -> Result<Vec<Sample>> {
        match &self.model_file.estimator.input {
            Input::Recordings(input) => self.infer_entries(input, read()?, files),
            Input::Distances(input) => self.infer_rows(input, files),
        }
    }
}
