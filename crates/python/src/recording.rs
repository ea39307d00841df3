//! A recording with all that its file says of its channels, which preparing it needs.

use std::collections::HashSet;
use std::path::PathBuf;

use nnksc_commands::GroupedRecording;
use nnksc_core::{Channel, Error, Timing};
use numpy::{PyArray2, ToPyArray};
use pyo3::prelude::*;

use crate::arrays;
use crate::pickle::{self, Details, Sources};
use crate::settings::overrides;
use crate::work::{detached, raised};

/// One movement, or a long take. `values` are (channels, frames), with NaN for a gap.
#[pyclass(frozen, module = "nnksc")]
pub struct Recording {
    pub recording: nnksc_core::Recording,
    /// Who made it, or else the take that it was cut from.
    #[pyo3(get)]
    pub group: Option<String>,
}

#[pymethods]
impl Recording {
    #[new]
    #[pyo3(signature = (values, channels=None, units=None, rate=None, label=None, id=String::new(), _details=None, _sources=None, group=None))]
    #[expect(clippy::too_many_arguments, reason = "two of them are for pickles")]
    fn new(
        values: &Bound<PyAny>,
        channels: Option<Vec<String>>,
        units: Option<Vec<String>>,
        rate: Option<f64>,
        label: Option<String>,
        id: String,
        _details: Option<Details>,
        _sources: Option<Sources>,
        group: Option<String>,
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
        Ok(Self { recording, group })
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<impl IntoPyObject<'py> + use<'py>> {
        Ok((
            self.values(py),
            self.channels(),
            self.units(),
            self.rate(),
            self.label(),
            self.id(),
            pickle::details_of(&self.recording),
            pickle::sources_of(&self.recording),
            self.group.clone(),
        ))
    }

    /// A copy of the values.
    #[getter]
    fn values<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f64>> {
        self.recording.values.t().to_pyarray(py)
    }

    #[getter]
    fn channels(&self) -> Vec<String> {
        self.recording.names().map(String::from).collect()
    }

    #[getter]
    fn units(&self) -> Vec<String> {
        self.recording.channels.iter().map(|channel| channel.unit.clone()).collect()
    }

    #[getter]
    fn rate(&self) -> Option<f64> {
        self.recording.timing.rate
    }

    #[getter]
    fn label(&self) -> Option<String> {
        self.recording.label.clone()
    }

    #[getter]
    fn id(&self) -> String {
        self.recording.id.clone()
    }

    fn __repr__(&self) -> String {
        format!(
            "<Recording {:?}: {} channels, {} frames>",
            self.recording.id,
            self.recording.channels.len(),
            self.recording.frames()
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
    Ok(recordings.into_iter().map(Recording::from).collect())
}

impl From<GroupedRecording> for Recording {
    fn from(GroupedRecording { recording, group }: GroupedRecording) -> Self {
        Self { recording, group }
    }
}
