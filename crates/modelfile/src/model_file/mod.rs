//! A `.nnksc` file of an estimator.
//!
//! Its values are the eigenvalues, the clipped eigenvectors, the atoms' Gram matrix, their weights,
//! the held-out strangeness, the novelty score's subspace, the default model's space, and then each
//! reference frame by frame.

mod decode;
mod encode;
mod header;
mod recordings;
mod space;

pub use recordings::StoredRecordings;

use std::io::{self, Write};
use std::path::Path;

use nnksc_config::{InputSettings, KeyValues, Reading};
use nnksc_core::{Digest, Result};
use nnksc_estimator::{Estimator, Grounds};
use nnksc_store::Portable;

const FILE: Portable = Portable {
    kind: "model",
    version: 3,
    remedy: "make one with `nnksc export MANIFEST model out.nnksc`",
};

/// An estimator, with all that it needs to read new files without a manifest.
pub struct ModelFile {
    pub estimator: Estimator,
    /// What was chosen in training, by the manifest's keys.
    pub chosen: KeyValues,
    /// What the default model tells its classes apart by.
    pub grounds: Option<Grounds>,
    /// How recordings are read from their files.
    pub reading: Reading,
    /// The text of the ASF file that the manifest named.
    pub skeleton: Option<String>,
    /// Whether an imported matrix held squared distances.
    pub is_squared: bool,
    /// The cache key of each view of an imported matrix, where nnksc made the distances.
    pub view_keys: Vec<Option<Digest>>,
    /// The digest of the file that it was read from.
    pub digest: Digest,
}

impl ModelFile {
    /// Tells by its footer alone whether a file is a model.
    pub fn is_in(path: &Path) -> bool {
        FILE.is_in(path)
    }

    /// Reads a file of any version so far.
    pub fn read(path: &Path) -> Result<Self> {
        decode::model_file(FILE.read(path)?).ok_or_else(|| FILE.damaged(path))
    }

    /// Writes the latest version.
    pub fn write(&self, file: impl Write) -> io::Result<()> {
        FILE.write(file, &encode::header(self), encode::values(&self.estimator))
    }

    /// How new recordings are read, prepared and cut. A model of distances takes none.
    pub fn input_settings(&self) -> Option<InputSettings> {
        self.estimator.recording_input().map(|input| recordings::settings_of(&self.reading, input))
    }
}
