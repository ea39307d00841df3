//! Applies a saved model to a user's new files or arrays. `predict`, `search` and Python share it.

mod recordings;
mod retired;
mod rows;
mod sample;
mod takes;
mod unlike;

pub use sample::{InferredCase, Place};
pub(crate) use sample::{Sample, WholeTake};

use std::path::{Path, PathBuf};

use nnksc_config::{Manifest, Override};
use nnksc_core::{Progress, Result};
use nnksc_dtw::Level;
use nnksc_estimator::Input;
use nnksc_ingest::SourceFile;
use nnksc_modelfile::ModelFile;

use crate::reader::{Batch, Failures, Reader};

/// A model, with the settings by which new files are read, prepared and cut.
#[derive(Clone)]
pub(crate) struct Predictor<'a> {
    pub model_file: &'a ModelFile,
    /// The model's own settings, with the user's on top.
    pub manifest: Manifest,
    /// The sensors of which each new recording has a file.
    sensors: Vec<String>,
    level: Level,
    pub progress: &'a dyn Progress,
    /// Where the files that cannot be used are noted. Without it, the first such file is an error.
    pub failures: Option<&'a Failures>,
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
        Ok(Self { model_file, manifest, sensors, level, progress, failures: None })
    }

    pub fn reporting_to(&self, progress: &'a dyn Progress) -> Self {
        Self { progress, ..self.clone() }
    }

    /// Goes on past the files that cannot be used, and notes them in `failures`.
    pub fn noting(self, failures: &'a Failures) -> Self {
        Self { failures: Some(failures), ..self }
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader {
            sensors: &self.sensors,
            skeleton: self.model_file.skeleton.as_deref(),
            failures: self.failures,
            ..Reader::new(&self.manifest, self.progress)
        }
    }

    /// Each path is a file, a folder or a glob.
    pub fn open(&self, paths: &[PathBuf]) -> Result<Vec<SourceFile>> {
        match self.model_file.estimator.input {
            Input::Recordings(_) => self.reader().open(paths),
            Input::Distances(_) => self.reader().open_all(paths),
        }
    }

    /// Gives the samples in the order of their files.
    pub fn infer(&self, files: &[SourceFile]) -> Result<Vec<Sample>> {
        self.infer_files(files, Batch::All)
    }

    /// The same for some of the user's files.
    pub fn infer_subset(&self, files: &[SourceFile]) -> Result<Vec<Sample>> {
        self.infer_files(files, Batch::Subset)
    }

    fn infer_files(&self, files: &[SourceFile], batch: Batch) -> Result<Vec<Sample>> {
        match &self.model_file.estimator.input {
            Input::Recordings(input) => self.infer_recordings(input, files, batch),
            Input::Distances(input) => self.infer_rows(input, files),
        }
    }
}
