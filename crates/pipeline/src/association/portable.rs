//! An association model that stands alone: fitted on a table's numbers, and kept in one file.

use std::path::Path;

use ndarray::{Array2, ArrayView2, Axis};
use nnksc_associate::{Associator, Fitted, Scaling};
use nnksc_core::{Error, Result, Seed};
use nnksc_store::Portable;
use serde::{Deserialize, Serialize};

use super::fit::{fit, scaled};
use super::stored::Header;
use crate::cache::Stored;
use crate::export::write::{Format, Output};
use crate::manifest::association::{METHODS, Method};
use crate::manifest::keys::name_of;
use crate::manifest::{Manifest, Override};

const FILE: Portable = Portable {
    kind: "association model",
    version: 1,
    remedy: "make one with `nnksc associate fit TABLE --out model.nnksc`",
};
/// Rows that a percentile or an error is taken over.
const SAMPLED: usize = 1000;

pub struct AssociationModel {
    pub associator: Associator,
    pub columns: Vec<String>,
    /// The training table's other columns, which a later one may have too.
    pub(super) others: Vec<String>,
    /// Of a sample of the training patterns, ascending.
    potentials: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    columns: Vec<String>,
    others: Vec<String>,
    potentials: Vec<f64>,
    fitted: Header,
}

#[derive(Clone, Debug, Serialize)]
pub struct Fit {
    pub method: &'static str,
    pub patterns: usize,
    pub columns: Vec<String>,
    pub other_columns: Vec<String>,
    /// Whether each column was brought to variance 1. σ is then in those units.
    pub scaled: bool,
    pub sigma: Option<f64>,
    pub components: Option<usize>,
    pub explained: Option<f64>,
    /// Or NGPCA's units.
    pub centres: usize,
}

impl AssociationModel {
    /// `values` have a column for each name. Rows with a NaN are left out.
    pub fn fit(
        values: ArrayView2<f64>,
        columns: Vec<String>,
        overrides: &[Override],
    ) -> Result<Self> {
        Self::fit_under(
            &Manifest::of_table(&nnksc_ingest::given_source().path, overrides)?,
            values,
            columns,
        )
    }

    pub(super) fn fit_under(
        manifest: &Manifest,
        values: ArrayView2<f64>,
        columns: Vec<String>,
    ) -> Result<Self> {
        let settings = &manifest.association;
        let method = match settings.methods[..] {
            [] => Method::Full,
            [only] if only != Method::Nearest => only,
            _ => {
                let error = Error::new("a model has one method with a potential", "name one");
                return Err(error.at(manifest.place_of(&["association.methods"])));
            }
        };
        let whole =
            Vec::from_iter((0..values.nrows()).filter(|&row| !values.row(row).sum().is_nan()));
        if whole.len() < 2 || columns.is_empty() {
            let problem = "it has fewer than two rows with a number in every column";
            return Err(Error::new(problem, "add rows, or name fewer columns with --columns")
                .in_file(&manifest.path));
        }
        // Whoever names σ means it in the table's own units.
        let (patterns, evens) =
            (values.select(Axis(0), &whole), settings.scales.unwrap_or(settings.width.is_none()));
        let bare = scaled(patterns.view(), Scaling::fit(patterns.view(), evens));
        let associator = fit(method, &bare, manifest, Seed(manifest.protocol.seed))?;
        let mut potentials =
            associator.of_scaled(sampled(&associator.patterns).view()).unwrap_or_default();
        potentials.sort_by(f64::total_cmp);
        Ok(Self { associator, columns, others: Vec::new(), potentials })
    }

    pub fn is_in(path: &Path) -> bool {
        FILE.is_in(path)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let file = FILE.read(path)?;
        let Contents { columns, others, potentials, fitted } = file.content;
        let associator = Associator::decode(fitted, file.values)
            .filter(|own| own.patterns.ncols() == columns.len() && own.fitted != Fitted::Nearest);
        Ok(Self {
            associator: associator.ok_or_else(|| FILE.damaged(path))?,
            columns,
            others,
            potentials,
        })
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let (fitted, values) = self.associator.encode();
        let contents = Contents {
            columns: self.columns.clone(),
            others: self.others.clone(),
            potentials: self.potentials.clone(),
            fitted,
        };
        Output::new(path, "a model", &[Format::Nnksc])?
            .write(|file| FILE.write(file, &contents, values))
    }

    /// Each row's potential, and the share of the training rows that have a lower one.
    pub fn score(&self, values: ArrayView2<f64>) -> [Vec<f64>; 2] {
        let (potentials, known) =
            (self.associator.potentials(values).unwrap_or_default(), &self.potentials);
        let ranks = potentials
            .iter()
            .map(|value| known.partition_point(|own| own < value) as f64 / known.len() as f64)
            .collect();
        [potentials, ranks]
    }

    /// The first row that cannot be completed, and why.
    pub fn bare_row(values: ArrayView2<f64>) -> Option<(usize, Error)> {
        let row = values.rows().into_iter().position(|row| row.iter().all(|own| own.is_nan()))?;
        Some((row, nothing_given()))
    }

    pub fn summary(&self) -> Fit {
        let (model, potential) = (&self.associator, self.associator.potential());
        let (method, centres) = match &model.fitted {
            Fitted::Mixture(own) => (Method::Ngpca, own.units.len()),
            _ => (Method::Full, potential.map_or(0, |own| own.centres().nrows())),
        };
        Fit {
            method: name_of(&METHODS, method),
            patterns: model.patterns.nrows(),
            columns: self.columns.clone(),
            other_columns: self.others.clone(),
            scaled: model.scaling.scales.iter().any(|&own| own != 1.0),
            sigma: potential.map(|own| own.kernel().width().0),
            components: potential.map(|own| own.cylinder.components()),
            explained: potential.map(|own| own.explained()),
            centres,
        }
    }
}

pub(super) fn nothing_given() -> Error {
    Error::new("nothing is given in this row", "give at least one of its values, or remove it")
}

pub(super) fn sampled(rows: &Array2<f64>) -> Array2<f64> {
    let count = rows.nrows().min(SAMPLED);
    rows.select(Axis(0), &Vec::from_iter((0..count).map(|at| at * rows.nrows() / count)))
        .as_standard_layout()
        .into_owned()
}
