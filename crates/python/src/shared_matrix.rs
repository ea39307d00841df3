//! A shared file of distances, as Python's values.

use std::path::{Path, PathBuf};

use nnksc_core::{Error, Result};
use nnksc_store::{Member, SharedMatrix};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::work::detached;

/// Gives the fields of Python's `SharedMatrix`.
#[pyfunction]
pub fn read_matrix(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyDict>> {
    let (about, members, squares) = detached(py, None, move |_| {
        let SharedMatrix { about, members, distances, .. } = read(&path)?;
        let rows = Vec::from_iter(0..members.len());
        let squares = distances.into_iter().map(|matrix| matrix.select(&rows, &rows).into_array());
        Ok((about, members, Vec::from_iter(squares)))
    })?;
    let views = PyDict::new(py);
    for (view, square) in squares.into_iter().enumerate() {
        let name = about.views.get(view).map_or("", |(name, _)| name);
        views.set_item(name, square.into_pyarray(py))?;
    }
    let column =
        |value: fn(&Member) -> Option<&String>| members.iter().map(value).collect::<Vec<_>>();
    let fields = PyDict::new(py);
    fields.set_item("views", views)?;
    fields.set_item("settings", about.dtw.as_ref().map(|recipe| recipe.settings()))?;
    fields.set_item("ids", column(|member| Some(&member.id)))?;
    fields.set_item("labels", column(|member| member.label.as_ref()))?;
    fields.set_item("groups", column(|member| member.group.as_ref()))?;
    fields.set_item("split", column(|member| member.split.as_ref()))?;
    Ok(fields)
}

fn read(path: &Path) -> Result<SharedMatrix> {
    // A missing file would otherwise be called a file of another kind.
    std::fs::File::open(path).map_err(|cause| Error::unreadable(path, cause))?;
    SharedMatrix::read(path)?.ok_or_else(|| {
        let remedy = "make one with `nnksc export MANIFEST distances out.parquet`";
        Error::new("this file is not an nnksc matrix", remedy).in_file(path)
    })
}
