//! A recording with all that its file says of its channels, which preparing it needs.

use std::collections::HashSet;
use std::path::PathBuf;

use nnksc_core::{Channel, Error, Timing};
use numpy::{PyArray2, ToPyArray};
use pyo3::prelude::*;

use crate::arrays;
use crate::pickle::{self, Details, Sources};
use crate::settings::overrides;
use crate::work::{detached, raised};

/// One movement, or a long take. `values` are (channels, frames), with NaN for a gap.
#[pyclass(frozen, module = "nnksc")]
pub struct Recording(pub nnksc_core::Recording);

#[pymethods]
impl Recording {
    #[new]
    #[pyo3(signature = (values, channels=None, units=None, rate=None, label=None, id=String::new(), _details=None, _sources=None))]
    #[expect(clippy::too_many_arguments, reason = "the last two are for pickles")]
    fn new(
        values: &Bound<PyAny>,
        channels: Option<Vec<String>>,
        units: Option<Vec<String>>,
        rate: Option<f64>,
        label: Option<String>,
        id: String,
        _details: Option<Details>,
        _sources: Option<Sources>,
    ) -> PyResult<Self> {
        let mut recording = nnksc_ingest::unnamed(id, arrays::series("values", values)?);
        let width = recording.channels.len();
        let names = channels.unwrap_or_else(|| recording.names().map(String::from).collect());
        let units = units.unwrap_or_else(|| vec![String::new(); names.len()]);
        let distinct_names = names.iter().collect::<HashSet<_>>().len();
        if [names.len(), distinct_names, units.len()] != [width; 3] {
            let problem = format!(
                "the values have {width} channels, which need as many different names, and units"
            );
            return Err(raised(Error::new(problem, "give the values as (channels, frames)")));
        }
        recording.channels =
            names.into_iter().zip(units).map(|(name, unit)| Channel::new(name, &unit)).collect();
        recording.timing = Timing::even(rate, 0.0);
        recording.label = label;
        if let Some(details) = _details {
            pickle::restore(&mut recording, details);
        }
        pickle::restore_sources(&mut recording, _sources.unwrap_or_default());
        Ok(Self(recording))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<impl IntoPyObject<'py> + use<'py>> {
        Ok((
            self.values(py),
            self.channels(),
            self.units(),
            self.rate(),
            self.label(),
            self.id(),
            pickle::details_of(&self.0),
            pickle::sources_of(&self.0),
        ))
    }

    /// A copy of the values.
    #[getter]
    fn values<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f64>> {
        self.0.values.t().to_pyarray(py)
    }

    #[getter]
    fn channels(&self) -> Vec<String> {
        self.0.names().map(String::from).collect()
    }

    #[getter]
    fn units(&self) -> Vec<String> {
        self.0.channels.iter().map(|channel| channel.unit.clone()).collect()
    }

    #[getter]
    fn rate(&self) -> Option<f64> {
        self.0.timing.rate
    }

    #[getter]
    fn label(&self) -> Option<String> {
        self.0.label.clone()
    }

    #[getter]
    fn id(&self) -> String {
        self.0.id.clone()
    }

    fn __repr__(&self) -> String {
        format!(
            "<Recording {:?}: {} channels, {} frames>",
            self.0.id,
            self.0.channels.len(),
            self.0.frames()
        )
    }
}

#[pyfunction]
pub fn read(
    py: Python,
    paths: Vec<PathBuf>,
    settings: Vec<String>,
    threads: Option<usize>,
) -> PyResult<Vec<Recording>> {
    let overrides = overrides(&settings)?;
    let recordings =
        detached(py, threads, move |watcher| nnksc_commands::read(&paths, &overrides, watcher))?;
    Ok(recordings.into_iter().map(Recording).collect())
}
