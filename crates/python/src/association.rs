//! An association model. The caller has checked that arrays have its columns, and no infinity.

use std::path::PathBuf;
use std::sync::Arc;

use nnksc_association::AssociationModel;
use nnksc_config::Manifest;
use nnksc_store::Destination;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;

use crate::arrays;
use crate::settings::EstimatorSettings;
use crate::work::detached;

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
        settings: EstimatorSettings,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let values = arrays::matrix(table)?;
        let overrides = settings.overrides()?;
        let model = detached(table.py(), threads, move |_| {
            AssociationModel::fit(values.view(), columns, &overrides)
        })?;
        Ok(Self(model.into()))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        let model = detached(py, Some(1), move |_| AssociationModel::read(&path))?;
        Ok(Self(model.into()))
    }

    fn save(&self, py: Python, path: PathBuf, overwrite: bool) -> PyResult<()> {
        let model = Arc::clone(&self.0);
        detached(py, Some(1), move |_| model.save(Destination { path: &path, overwrite }))
    }

    /// Gives what `inspect` says of the model, as JSON.
    fn summary(&self) -> String {
        serde_json::to_string(&self.0.summary()).expect("it has text keys")
    }

    /// Gives the rows' potentials, and their ranks.
    fn score<'py>(
        &self,
        table: &Bound<'py, PyAny>,
        threads: Option<usize>,
    ) -> PyResult<[Bound<'py, PyArray1<f64>>; 2]> {
        let values = arrays::matrix(table)?;
        let model = Arc::clone(&self.0);
        let scores = detached(table.py(), threads, move |_| Ok(model.score(values.view())))?;
        Ok(scores.map(|column| column.into_pyarray(table.py())))
    }

    fn recall<'py>(
        &self,
        table: &Bound<'py, PyAny>,
        settings: EstimatorSettings,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let values = arrays::matrix(table)?;
        let overrides = settings.overrides()?;
        let model = Arc::clone(&self.0);
        let recalled = detached(table.py(), threads, move |_| {
            if let Some((row, error)) = AssociationModel::bare_row(values.view()) {
                return Err(error.at(format_args!("X[{row}]")));
            }
            let start = Manifest::of_overrides(&overrides)?.association.start;
            Ok(model.recall(values.view(), start))
        })?;
        Ok(recalled.into_pyarray(table.py()))
    }
}
