//! The portable model: making it, storing it, and using it with no manifest and no cache.

mod build;
mod collection;
mod cutting;
mod file;
mod given;
mod intake;
mod judge;
mod predict;
mod rows;
mod search;
mod summary;
mod warm;

pub(crate) use file::FILE;
pub use given::{Cases, Lesson};
pub use judge::{Judge, USUAL_REFUSAL};
pub use predict::{Asking, Prediction, Predictions, predict};
pub use search::{Search, search};
pub use summary::ModelSummary;
pub(crate) use warm::Lenders;

use ndarray::{Array2, ArrayView2};
use nnksc_core::Channel;
use nnksc_model::Model;
use nnksc_segment::{Standard, Treatment};
use nnksc_store::Digest;

/// A model with all that it needs to stand alone.
pub struct SavedModel {
    pub model: Model,
    /// Of the references.
    pub ids: Vec<String>,
    /// The names of its views. One that is used as it is has an empty name.
    pub(crate) views: Vec<String>,
    /// What was chosen in training, by the manifest's keys.
    pub(crate) chosen: serde_json::Map<String, serde_json::Value>,
    pub(crate) source: Source,
    /// Of the file that it was read from.
    pub(crate) digest: Digest,
}

pub(crate) enum Source {
    Recordings(Box<Recorded>),
    Matrix(Matrix),
}

pub(crate) struct Recorded {
    /// The manifest's keys that say how files are read, prepared and cut, as TOML.
    pub keys: String,
    /// Whether a table said where to cut. New takes have none.
    pub had_table: bool,
    /// The text of the ASF file that the manifest named.
    pub skeleton: Option<String>,
    pub standard: Standard,
    pub channels: Vec<Channel>,
    pub views: Vec<(Treatment, nnksc_dtw::Settings)>,
    /// The references, prepared.
    pub values: Vec<Array2<f64>>,
    /// The same in each view, once they have been needed.
    pub treated: std::sync::OnceLock<Vec<Vec<Array2<f64>>>>,
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Matrix {
    /// Of all its rows.
    pub ids: Vec<String>,
    /// The references' places among them.
    pub references: Vec<usize>,
    pub is_squared: bool,
    /// Of each view, where nnksc made the distances.
    pub keys: Vec<Option<Digest>>,
}

impl Recorded {
    pub fn references(&self) -> Vec<ArrayView2<'_, f64>> {
        self.values.iter().map(|own| own.view()).collect()
    }
}

impl SavedModel {
    pub(crate) fn recorded(&self) -> Option<&Recorded> {
        match &self.source {
            Source::Recordings(recorded) => Some(recorded),
            Source::Matrix(_) => None,
        }
    }

    fn class_name(&self, class: Option<usize>) -> Option<String> {
        Some(self.model.labels.as_ref()?.names()[class?].clone())
    }
}
