//! Matrices of distances: computed, and read from a shared file.

use std::path::PathBuf;

use ndarray::ArrayView2;
use nnksc_core::{Channel, DistanceRows, Error, Progress, Result, Silent, count_of};
use nnksc_dtw::{Level, Settings};
use nnksc_pipeline::{Manifest, Override};
use nnksc_segment::Treatment;
use nnksc_store::{Member, SharedMatrix};
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{self, Case};
use crate::work::{detached, overrides, raised};

/// The DTW distances d, not d², from each case of X to each of Y, or among those of X.
///
/// X is (cases, channels, frames), (cases, frames), or a list of (channels, frames). By default this
/// is plain DTW: one path for all channels, no band, and no normalising. `radius` is in frames, or a
/// share such as "10%". `warping`, `normalize` and `precision` take what the manifest's `distance` keys do.
#[pyfunction]
#[pyo3(signature = (X, Y=None, *, radius=None, warping=None, normalize=None, precision=None, threads=None))]
#[expect(non_snake_case, reason = "scikit-learn's names")]
pub fn dtw_matrix<'py>(
    X: &Bound<'py, PyAny>,
    Y: Option<&Bound<'py, PyAny>>,
    radius: Option<&Bound<'py, PyAny>>,
    warping: Option<&Bound<'py, PyAny>>,
    normalize: Option<&Bound<'py, PyAny>>,
    precision: Option<&Bound<'py, PyAny>>,
    threads: Option<usize>,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let keys = [
        ("radius", radius),
        ("warping", warping),
        ("normalize", normalize),
        ("precision", precision),
    ]
    .into_iter();
    let keys: Vec<_> =
        keys.filter_map(|(key, value)| Some(format!("distance.{key}={}", value?))).collect();
    let keys: Vec<Override> = overrides(&keys)?;
    let view = if keys.is_empty() {
        Default::default()
    } else {
        Manifest::view_of(&keys).map_err(raised)?
    };

    let mut all = Packed::default();
    let count = all.add("X", X)?;
    let rows = Y.map(|own| all.add("Y", own).map(|_| count)).transpose()?;

    let frames = |some: &[usize]| some.iter().sum::<usize>() as u64;
    let cells =
        frames(&all.frames[..count]).saturating_mul(frames(&all.frames[rows.unwrap_or(0)..]));
    let distances = match nnksc_dtw::is_quick(cells, all.channels) {
        true => compute(&all, rows, view, &Silent).map_err(raised)?,
        false => detached(X.py(), threads, move |watcher| compute(&all, rows, view, watcher))?,
    };
    Ok(distances.into_array().into_pyarray(X.py()))
}

/// Series end to end, as a short one takes longer to allocate than to compare.
#[derive(Default)]
struct Packed {
    values: Vec<f64>,
    frames: Vec<usize>,
    channels: usize,
}

impl Packed {
    /// Says how many cases there were.
    fn add(&mut self, name: &str, cases: &Bound<PyAny>) -> PyResult<usize> {
        let before = self.frames.len();
        arrays::each_case(name, cases, |case| {
            let at = self.frames.len() - before;
            self.push(case).map_err(|error| raised(error.at(format_args!("{name}[{at}]"))))
        })?;
        Ok(self.frames.len() - before)
    }

    fn push(&mut self, case: Case) -> Result<()> {
        let start = self.values.len();
        let (frames, channels) = match case {
            Case::Array(own) => {
                own.append_to(&mut self.values);
                own.shape
            }
            Case::Recording(own) => {
                self.values.extend(&own.0.values);
                own.0.values.dim()
            }
        };
        if !self.frames.is_empty() && channels != self.channels {
            let (own, first) = (count_of(channels, "channel"), self.channels);
            return Err(Error::new(
                format!("it has {own}, and the first case has {first}"),
                "give each case as (channels, frames)",
            ));
        }
        self.channels = channels;
        self.frames.push(frames);
        nnksc_ingest::check_whole(&self.view(start, frames))
    }

    fn view(&self, start: usize, frames: usize) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((frames, self.channels), &self.values[start..])
            .expect("it has that shape")
    }

    fn views(&self) -> impl Iterator<Item = ArrayView2<'_, f64>> {
        let mut end = 0;
        self.frames.iter().map(move |&frames| {
            let start = end;
            end += frames * self.channels;
            self.view(start, frames)
        })
    }
}

fn compute(
    all: &Packed,
    rows: Option<usize>,
    (treatment, settings): (Treatment, Settings),
    progress: &dyn Progress,
) -> Result<DistanceRows> {
    let count = all.frames.len();
    nnksc_pipeline::check_matrix_fits(rows.unwrap_or(count), count - rows.unwrap_or(0))?;
    let treated: Vec<_>;
    let series: Vec<_> = if treatment == Treatment::default() {
        all.views().collect()
    } else {
        let channels = vec![Channel::default(); all.channels];
        treated = all.views().map(|own| treatment.apply(own, &channels)).collect();
        treated.iter().map(|own| own.view()).collect()
    };
    nnksc_dtw::matrix(&series, rows, settings, Level::fastest(), progress)
}

#[pyfunction]
pub fn read_matrix(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyDict>> {
    let (about, members, squares) = detached(py, None, move |_| {
        std::fs::File::open(&path).map_err(|cause| Error::unreadable(&path, cause))?;
        let other = || {
            Error::new(
                "this file is not an nnksc matrix",
                "make one with `nnksc export MANIFEST distances out.parquet`",
            )
            .in_file(&path)
        };
        let SharedMatrix { about, members, distances } =
            SharedMatrix::read(&path)?.ok_or_else(other)?;
        let all = Vec::from_iter(0..members.len());
        Ok((
            about,
            members,
            Vec::from_iter(distances.into_iter().map(|own| own.select(&all, &all).into_array())),
        ))
    })?;
    let (found, views) = (PyDict::new(py), PyDict::new(py));
    for (at, square) in squares.into_iter().enumerate() {
        views.set_item(about.views.get(at).map_or("", |own| &own.0), square.into_pyarray(py))?;
    }
    let column =
        |value: fn(&Member) -> Option<&String>| members.iter().map(value).collect::<Vec<_>>();
    found.set_item("views", views)?;
    found.set_item("settings", about.dtw.as_ref().map(|own| own.settings()))?;
    found.set_item("ids", column(|own| Some(&own.id)))?;
    found.set_item("labels", column(|own| own.label.as_ref()))?;
    found.set_item("groups", column(|own| own.group.as_ref()))?;
    found.set_item("split", column(|own| own.split.as_ref()))?;
    Ok(found)
}
