//! The JSON header of a model file. The fields' names are part of the format.

use std::collections::BTreeMap;

use nnksc_config::KeyValues;
use nnksc_core::Digest;
use nnksc_estimator::{Grounds, Units};
use nnksc_features::FeatureMap;
use nnksc_timeline::Labeller;
use serde::{Deserialize, Serialize};

use super::space::SpaceHeader;
use crate::standard::{StoredChannel, StoredStandard};

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// The ids of the references.
    pub ids: Vec<String>,
    /// The label of each reference.
    pub labels: Option<Vec<String>>,
    /// Which references are of one person, or share frames. Earlier releases did not write it.
    pub units: Option<Units>,
    /// The names of the views.
    pub views: Vec<String>,
    pub factors: Vec<f64>,
    pub sigma: f64,
    /// How many eigenvectors were clipped.
    pub clipped: usize,
    /// The references that each atom is made of.
    pub atoms: Vec<Vec<usize>>,
    pub sparsity: usize,
    pub min_gain: f64,
    pub label_rule: String,
    /// How many values of held-out strangeness there are.
    pub unseen_residuals: usize,
    pub novelty_components: usize,
    pub chosen: KeyValues,
    /// The default model has this, and no eigenvalues.
    pub space: Option<SpaceHeader>,
    pub grounds: Option<Grounds>,
    /// A model has either this or `matrix`.
    pub recordings: Option<RecordingsHeader>,
    pub matrix: Option<MatrixHeader>,
}

/// The part that only a model of recordings has.
#[derive(Serialize, Deserialize)]
pub(super) struct RecordingsHeader {
    /// In version 1, the keys that the manifest set, as TOML.
    #[serde(skip_serializing)]
    pub keys: Option<String>,
    /// From version 2 on, the resolved settings, so that a later default never changes a model.
    pub settings: Option<KeyValues>,
    pub had_table: bool,
    pub skeleton: Option<String>,
    pub standard: StoredStandard,
    pub channels: Vec<StoredChannel>,
    /// The settings of each view.
    pub views: Vec<BTreeMap<String, String>>,
    /// The length of each reference.
    pub frames: Vec<usize>,
    /// A model has these if it has a space.
    pub features: Option<FeatureMap>,
    /// A model has one if it learned from labelled spans of longer takes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub labeller: Option<Labeller>,
}

/// The part that only a model of distances has.
#[derive(Serialize, Deserialize)]
pub(super) struct MatrixHeader {
    /// The ids of all the matrix's rows.
    pub ids: Vec<String>,
    /// The positions of the references among those ids.
    pub references: Vec<usize>,
    pub is_squared: bool,
    /// The cache key of each view, where nnksc made the distances.
    pub keys: Vec<Option<Digest>>,
}
