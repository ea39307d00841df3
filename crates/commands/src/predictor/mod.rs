//! Applies a saved model to a user's new files or arrays. `predict`, `search` and Python share it.

mod files;
mod recordings;
mod rows;
mod sample;

pub use sample::Place;
pub(crate) use sample::Sample;

use std::path::{Path, PathBuf};

use nnksc_config::{Manifest, Override};
use nnksc_core::{Progress, Result, Silent};
use nnksc_dtw::Level;
use nnksc_estimator::Input;
use nnksc_ingest::{Entry, SourceFile};
use nnksc_modelfile::ModelFile;

/// A model, with the settings by which new files are read, prepared and cut.
pub(crate) struct Predictor<'a> {
    pub model_file: &'a ModelFile,
    /// The model's own settings, with the user's on top.
    pub manifest: Manifest,
    level: Level,
    progress: &'a dyn Progress,
}

/// A study's function that reads the recordings of some files.
type Reader = fn(&[SourceFile], &Manifest, &dyn Progress) -> Result<Vec<Entry>>;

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
        Ok(Self { model_file, manifest, level, progress })
    }

    /// Each path is a file, a folder or a glob. Tables and caches in a folder are passed over.
    pub fn open(&self, paths: &[PathBuf], artifacts: &Path) -> Result<Vec<SourceFile>> {
        files::open(paths, artifacts, self.model_file, &self.manifest)
    }

    /// Gives the samples in the order of their files.
    pub fn infer(&self, files: &[SourceFile]) -> Result<Vec<Sample>> {
        self.infer_with(nnksc_study::files::read, files)
    }

    /// The same for some of the user's files. A rate that was set may be meant for the others.
    pub fn infer_subset(&self, files: &[SourceFile]) -> Result<Vec<Sample>> {
        self.infer_with(nnksc_study::files::read_subset, files)
    }

    fn infer_with(&self, read: Reader, files: &[SourceFile]) -> Result<Vec<Sample>> {
        match &self.model_file.estimator.input {
            Input::Recordings(input) => {
                let entries = read(files, &self.manifest, &Silent)?;
                self.infer_entries(input, entries, files)
            }
            Input::Distances(input) => self.infer_rows(input, files),
        }
    }
}
