//! An association model. The caller has checked that arrays have its columns, and no infinity.

use std::path::PathBuf;
use std::sync::Arc;

use nnksc_pipeline::{AssociationModel, Manifest};
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;

use crate::arrays;
use crate::work::{detached, overrides};

#[pyclass(frozen, module = "nnksc._native")]
pub struct Associator(Arc<AssociationModel>);

#[pyfunction]
pub fn is_association(path: PathBuf) -> bool {
    AssociationModel::is_in(&path)
}

#[pymethods]
impl Associator {
    #[staticmethod]
    fn fit(
        table: &Bound<PyAny>,
        columns: Vec<String>,
        settings: Vec<String>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let (values, overrides) = (arrays::matrix(table)?, overrides(&settings)?);
        detached(table.py(), threads, move |_| {
            AssociationModel::fit(values.view(), columns, &overrides)
        })
        .map(|own| Self(own.into()))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        detached(py, Some(1), move |_| AssociationModel::read(&path)).map(|own| Self(own.into()))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let model = Arc::clone(&self.0);
        detached(py, Some(1), move |_| model.save(&path))
    }

    /// As JSON.
    fn summary(&self) -> String {
        serde_json::to_string(&self.0.summary()).expect("it has text keys")
    }

    /// The potentials, and their ranks.
    fn score<'py>(
        &self,
        table: &Bound<'py, PyAny>,
        threads: Option<usize>,
    ) -> PyResult<[Bound<'py, PyArray1<f64>>; 2]> {
        let (values, model) = (arrays::matrix(table)?, Arc::clone(&self.0));
        Ok(detached(table.py(), threads, move |_| Ok(model.score(values.view())))?
            .map(|own| own.into_pyarray(table.py())))
    }

    fn recall<'py>(
        &self,
        table: &Bound<'py, PyAny>,
        settings: Vec<String>,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (values, model, overrides) =
            (arrays::matrix(table)?, Arc::clone(&self.0), overrides(&settings)?);
        let recalled = detached(table.py(), threads, move |_| {
            match AssociationModel::bare_row(values.view()) {
                Some((row, error)) => Err(error.at(format_args!("X[{row}]"))),
                None => Ok(model.associator.recall(values.view(), Manifest::start_of(&overrides)?)),
            }
        })?;
        Ok(recalled.into_pyarray(table.py()))
    }
}
