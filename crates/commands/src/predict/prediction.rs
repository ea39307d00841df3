//! What is said of one sample. Atoms and frames count from 1.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use crate::against::Departure;
use crate::predictor::{Place, WholeTake};

#[derive(Clone, Debug, Serialize)]
pub struct Prediction {
    #[serde(flatten)]
    pub row: PredictionRow,
    /// The atoms of its code, the heaviest first.
    pub atoms: Vec<UsedAtom>,
    /// How it differs from the prototype of its leading atom.
    pub explanation: Option<Differences>,
    /// How it departs from the class that the user named, if any.
    #[serde(flatten)]
    pub departure: Option<Departure>,
}

/// The part of a prediction that fits into a table.
#[derive(Clone, Debug, Serialize)]
pub struct PredictionRow {
    #[serde(flatten)]
    pub place: Place,
    /// The best label, unless the sample is unknown.
    pub label: Option<String>,
    pub best_label: Option<String>,
    /// Why it is unknown, if it is.
    pub unknown: Option<String>,
    pub margin: Option<f64>,
    pub residual: f64,
    pub novelty: f64,
    /// It is unknown where this is above the threshold.
    pub strangeness: f64,
    pub leading_atom: Option<usize>,
    #[serde(skip)]
    pub(crate) take: Option<Arc<WholeTake>>,
    /// The file's frames of the bout that it lies in, if a labeller found that.
    #[serde(skip)]
    pub bout: Option<Range<usize>>,
    /// Whether that bout lies between movements.
    #[serde(skip)]
    pub is_rest: bool,
}

/// A row of the table that `--out` writes.
#[derive(Serialize)]
pub(super) struct TableRow<'a> {
    #[serde(flatten)]
    row: &'a PredictionRow,
    #[serde(skip_serializing_if = "Option::is_none")]
    conformity: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<&'a str>,
}

impl Prediction {
    pub(super) fn table_row(&self) -> TableRow<'_> {
        let departure = self.departure.as_ref();
        TableRow {
            row: &self.row,
            conformity: departure.map(|departure| departure.conformity),
            summary: departure.map(|departure| departure.summary.as_str()),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct UsedAtom {
    pub atom: usize,
    pub label: Option<String>,
    pub weight: f64,
    /// The training recordings that the atom is made of.
    pub recordings: Vec<Share>,
}

/// A recording's share of an atom, or a channel's share of a difference.
#[derive(Clone, Debug, Serialize)]
pub struct Share {
    pub id: String,
    pub weight: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Differences {
    pub channels: Vec<Share>,
    pub phases: Vec<Phase>,
    /// Pairs of the file's frames and the prototype's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<[usize; 2]>,
}

/// Some frames of the file, and their share of a difference.
#[derive(Clone, Debug, Serialize)]
pub struct Phase {
    pub start_frame: usize,
    pub end_frame: usize,
    pub weight: f64,
}
