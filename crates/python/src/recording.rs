//! A recording with all that its file says of its channels, which preparing it needs.

use std::path::PathBuf;

use nnksc_core::{Channel, Error, Joint, Kind, Skeleton, Timing, Unit};
use numpy::{PyArray2, ToPyArray};
use pyo3::prelude::*;

use crate::arrays;
use crate::work::{detached, overrides, raised};

const KINDS: [Kind; 7] = [
    Kind::Plain,
    Kind::Degrees,
    Kind::Radians,
    Kind::Heading,
    Kind::Position(0),
    Kind::Position(1),
    Kind::Position(2),
];

/// What a pickle holds beside the constructor's arguments.
type Details = (
    Vec<(usize, bool)>,
    f64,
    Vec<f64>,
    Option<usize>,
    Option<(Vec<JointFields>, bool, f64, String)>,
);
type JointFields = (
    String,
    Option<usize>,
    [f64; 3],
    [Option<usize>; 3],
    Vec<(usize, usize)>,
    Vec<(usize, f64)>,
    [f64; 3],
);

/// One movement, or a long take. `values` are (channels, frames), with NaN for a gap.
#[pyclass(frozen, module = "nnksc")]
pub struct Recording(pub nnksc_core::Recording);

#[pymethods]
impl Recording {
    #[new]
    #[pyo3(signature = (values, channels=None, units=None, rate=None, label=None, id=String::new(), _details=None))]
    fn new(
        values: &Bound<PyAny>,
        channels: Option<Vec<String>>,
        units: Option<Vec<String>>,
        rate: Option<f64>,
        label: Option<String>,
        id: String,
        _details: Option<Details>,
    ) -> PyResult<Self> {
        let mut own = nnksc_ingest::unnamed(id, arrays::series("values", values)?);
        let names = channels.unwrap_or_else(|| own.names().map(String::from).collect());
        let units = units.unwrap_or_else(|| vec![String::new(); names.len()]);
        let distinct = names.iter().collect::<std::collections::HashSet<_>>().len();
        if [names.len(), distinct, units.len()] != [own.channels.len(); 3] {
            let problem = format!(
                "the values have {} channels, which need as many different names, and units",
                own.channels.len()
            );
            return Err(raised(Error::new(problem, "give the values as (channels, frames)")));
        }
        own.channels =
            names.into_iter().zip(units).map(|(name, unit)| Channel::new(name, &unit)).collect();
        (own.timing, own.label) = (Timing::even(rate, 0.0), label);
        if let Some((kinds, start, times, up, skeleton)) = _details {
            for (channel, (kind, is_aside)) in own.channels.iter_mut().zip(kinds) {
                (channel.kind, channel.is_aside) = (KINDS[kind], is_aside);
            }
            let joint = |(name, parent, offset, translations, rotations, axes, tip)| Joint {
                name,
                parent,
                offset,
                translations,
                rotations,
                axes,
                tip,
            };
            (own.timing.start, own.timing.times, own.up) = (start, times, up);
            own.skeleton = skeleton.map(|(joints, has_bones, scale, unit)| Skeleton {
                joints: joints.into_iter().map(joint).collect(),
                has_bones,
                scale,
                unit: Unit::parse(&unit).map_or("", |own| own.name),
            });
        }
        Ok(Self(own))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<impl IntoPyObject<'py> + use<'py>> {
        let own = &self.0;
        let kinds = own.channels.iter().map(|own| {
            (KINDS.iter().position(|&kind| kind == own.kind).unwrap_or(0), own.is_aside)
        });
        let joint = |Joint { name, parent, offset, translations, rotations, axes, tip }| {
            (name, parent, offset, translations, rotations, axes, tip)
        };
        let skeleton = own.skeleton.clone().map(|own| {
            (
                own.joints.into_iter().map(joint).collect(),
                own.has_bones,
                own.scale,
                own.unit.to_owned(),
            )
        });
        let details: Details =
            (kinds.collect(), own.timing.start, own.timing.times.clone(), own.up, skeleton);
        Ok((
            self.values(py),
            self.channels(),
            self.units(),
            self.rate(),
            self.label(),
            self.id(),
            details,
        ))
    }

    /// A copy.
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
        self.0.channels.iter().map(|own| own.unit.clone()).collect()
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
        detached(py, threads, move |watcher| nnksc_pipeline::read(&paths, &overrides, watcher))?;
    Ok(recordings.into_iter().map(Recording).collect())
}
