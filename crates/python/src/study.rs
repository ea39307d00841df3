//! A manifest's study as a whole.

use std::path::PathBuf;

use nnksc_commands::{Sides, StudyData};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::recording::Recording;
use crate::settings::overrides;
use crate::work::detached;

#[pyfunction]
pub fn load_study(
    py: Python<'_>,
    manifest: PathBuf,
    settings: Vec<String>,
    threads: Option<usize>,
) -> PyResult<Bound<'_, PyDict>> {
    let overrides = overrides(&settings)?;
    let StudyData { samples, split } = detached(py, threads, move |watcher| {
        nnksc_commands::load_study(&manifest, &overrides, watcher)
    })?;
    let dict = PyDict::new(py);
    dict.set_item("samples", Vec::from_iter(samples.into_iter().map(Recording::from)))?;
    dict.set_item("split", split.map(|Sides { learned, tested }| [learned, tested]))?;
    Ok(dict)
}

/// For each split, the samples that it learns from and those that it tests.
#[pyfunction]
pub fn load_splits(
    py: Python,
    manifest: PathBuf,
    settings: Vec<String>,
    threads: Option<usize>,
) -> PyResult<Vec<[Vec<usize>; 2]>> {
    let overrides = overrides(&settings)?;
    let splits = detached(py, threads, move |watcher| {
        nnksc_commands::load_splits(&manifest, &overrides, watcher)
    })?;
    Ok(splits.into_iter().map(|Sides { learned, tested }| [learned, tested]).collect())
}
