//! An association model that stands alone: fitted on a table's numbers, and kept in one file.

use std::path::Path;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use nnksc_associate::{Fitted, Potential, Scaling, Start};
use nnksc_config::{AssociationMethod as Method, Key, METHODS, Manifest, Override};
use nnksc_core::{Error, Result, Seed, name_of};
use nnksc_ingest::given_source;
use nnksc_modelfile::AssociationFile;
use nnksc_output::{Output, Product};
use nnksc_store::Destination;
use serde::Serialize;

use crate::fit::{baseline, fit};

/// So many rows are enough for a percentile or an error.
const SAMPLED_ROWS: usize = 1000;

pub struct AssociationModel {
    pub(crate) file: AssociationFile,
}

/// What `associate fit` and `inspect` say of a model.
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
    /// The number of a potential's centres, or of NGPCA's units.
    pub centres: usize,
}

impl AssociationModel {
    /// `values` have a column for each name. Rows with a NaN are left out.
    pub fn fit(
        values: ArrayView2<f64>,
        columns: Vec<String>,
        overrides: &[Override],
    ) -> Result<Self> {
        Self::fit_under(&Manifest::for_table(&given_source().path, overrides)?, values, columns)
    }

    pub(crate) fn fit_under(
        manifest: &Manifest,
        values: ArrayView2<f64>,
        columns: Vec<String>,
    ) -> Result<Self> {
        let method = single_method(manifest)?;
        let whole_rows: Vec<_> =
            (0..values.nrows()).filter(|&row| !has_gap(values.row(row))).collect();
        if whole_rows.len() < 2 || columns.is_empty() {
            let problem = "it has fewer than two rows with a number in every column";
            let remedy = "add rows, or name fewer columns with --columns";
            return Err(Error::new(problem, remedy).in_file(&manifest.path));
        }
        let patterns = values.select(Axis(0), &whole_rows);
        // Whoever names σ means it in the table's own units.
        let scales = manifest.association.scales.unwrap_or(manifest.association.width.is_none());
        let base = baseline(patterns.view(), Scaling::fit(patterns.view(), scales));
        let associator = fit(method, &base, manifest, Seed(manifest.protocol.seed))?;

        let sample = sampled(&associator.patterns);
        let mut potentials = associator.of_scaled(sample.view()).unwrap_or_default();
        potentials.sort_by(f64::total_cmp);
        let file = AssociationFile { associator, columns, other_columns: Vec::new(), potentials };
        Ok(Self { file })
    }

    pub fn is_in(path: &Path) -> bool {
        AssociationFile::is_in(path)
    }

    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { file: AssociationFile::read(path)? })
    }

    pub fn save(&self, out: Destination) -> Result<()> {
        Output::new(out, Product::AssociationModel)?.write(|file| self.file.write(file))
    }

    /// Each row's potential, and the share of the training rows that have a lower one.
    pub fn score(&self, values: ArrayView2<f64>) -> [Vec<f64>; 2] {
        let potentials = self.file.associator.potentials(values).unwrap_or_default();
        let in_training = &self.file.potentials;
        let rank = |potential: &f64| {
            in_training.partition_point(|known| known < potential) as f64 / in_training.len() as f64
        };
        let ranks = potentials.iter().map(rank).collect();
        [potentials, ranks]
    }

    /// Completes the cells that are NaN. The caller has checked that no row is a [`Self::bare_row`].
    pub fn recall(&self, values: ArrayView2<f64>, start: Start) -> Array2<f64> {
        self.file.associator.recall(values, start)
    }

    /// The first row that cannot be completed, and why.
    pub fn bare_row(values: ArrayView2<f64>) -> Option<(usize, Error)> {
        let is_bare = |row: ArrayView1<f64>| row.iter().all(|value| value.is_nan());
        Some((values.rows().into_iter().position(is_bare)?, nothing_given()))
    }

    pub fn summary(&self) -> Fit {
        let AssociationFile { associator, columns, other_columns, .. } = &self.file;
        let potential = associator.potential();
        let (method, centres) = match &associator.fitted {
            Fitted::Potential(potential) => (Method::Full, potential.centres().nrows()),
            Fitted::Mixture(mixture) => (Method::Ngpca, mixture.units.len()),
            Fitted::Nearest => (Method::Nearest, 0),
        };
        Fit {
            method: name_of(&METHODS, method),
            patterns: associator.patterns.nrows(),
            columns: columns.clone(),
            other_columns: other_columns.clone(),
            scaled: associator.scaling.scales.iter().any(|&scale| scale != 1.0),
            sigma: potential.map(|potential| potential.kernel().width().0),
            components: potential.map(|potential| potential.cylinder.components()),
            explained: potential.map(Potential::explained),
            centres,
        }
    }
}

fn single_method(manifest: &Manifest) -> Result<Method> {
    match manifest.association.methods[..] {
        [] => Ok(Method::Full),
        [method] if method != Method::Nearest => Ok(method),
        _ => {
            let error = Error::new("a model has one method with a potential", "name one");
            Err(error.at(manifest.place_of(&[Key::ASSOCIATION_METHODS])))
        }
    }
}

pub(crate) fn has_gap(values: ArrayView1<f64>) -> bool {
    values.sum().is_nan()
}

pub(crate) fn nothing_given() -> Error {
    Error::new("nothing is given in this row", "give at least one of its values, or remove it")
}

/// Evenly spaced rows, or all of them if they are few.
pub(crate) fn sampled(rows: &Array2<f64>) -> Array2<f64> {
    let count = rows.nrows().min(SAMPLED_ROWS);
    let chosen: Vec<_> = (0..count).map(|step| step * rows.nrows() / count).collect();
    rows.select(Axis(0), &chosen).as_standard_layout().into_owned()
}
