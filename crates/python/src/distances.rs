//! Matrices of distances: computed, and read from a shared file.

use std::path::PathBuf;

use ndarray::{Array2, CowArray, Ix2};
use nnksc_core::{Channel, DistanceRows, Error, Progress, Result, Silent, count_of};
use nnksc_dtw::{Level, Settings};
use nnksc_pipeline::{Manifest, Override};
use nnksc_segment::Treatment;
use nnksc_store::{Member, SharedMatrix};
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays;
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

    let mut all = Vec::<Array2<f64>>::new();
    let mut add = |name: &str, cases| {
        for (at, own) in arrays::cases(name, cases, |_, own| own, |own| own.0.values.clone())?
            .into_iter()
            .enumerate()
        {
            check(&own, all.first())
                .map_err(|error| raised(error.at(format_args!("{name}[{at}]"))))?;
            all.push(own);
        }
        PyResult::Ok(all.len())
    };
    let count = add("X", X)?;
    let rows = Y.map(|own| add("Y", own).map(|_| count)).transpose()?;

    let frames = |some: &[Array2<f64>]| some.iter().map(|own| own.nrows() as u64).sum::<u64>();
    let cells = frames(&all[..count]).saturating_mul(frames(&all[rows.unwrap_or(0)..]));
    let distances = match nnksc_dtw::is_quick(cells, all.first().map_or(0, Array2::ncols)) {
        true => compute(&all, rows, view, &Silent).map_err(raised)?,
        false => detached(X.py(), threads, move |watcher| compute(&all, rows, view, watcher))?,
    };
    Ok(distances.into_array().into_pyarray(X.py()))
}

fn check(series: &Array2<f64>, first: Option<&Array2<f64>>) -> Result<()> {
    match first.filter(|own| own.ncols() != series.ncols()) {
        None => nnksc_ingest::check_whole(series),
        Some(first) => Err(Error::new(
            format!(
                "it has {}, and the first case has {}",
                count_of(series.ncols(), "channel"),
                first.ncols()
            ),
            "give each case as (channels, frames)",
        )),
    }
}

fn compute(
    all: &[Array2<f64>],
    rows: Option<usize>,
    (treatment, settings): (Treatment, Settings),
    progress: &dyn Progress,
) -> Result<DistanceRows> {
    nnksc_pipeline::check_matrix_fits(rows.unwrap_or(all.len()), all.len() - rows.unwrap_or(0))?;
    let channels = vec![Channel::default(); all.first().map_or(0, Array2::ncols)];
    let treated: Vec<CowArray<f64, Ix2>> =
        all.iter().map(|own| treatment.apply(own.view(), &channels)).collect();
    nnksc_dtw::matrix(
        &Vec::from_iter(treated.iter().map(|own| own.view())),
        rows,
        settings,
        Level::fastest(),
        progress,
    )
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
