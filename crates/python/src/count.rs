//! The repetitions in a caller's arrays.

use pyo3::prelude::*;

use crate::model::recordings_of;
use crate::settings::overrides;
use crate::work::detached;

/// Gives as JSON the count of each take.
#[pyfunction]
pub fn count(
    py: Python,
    takes: &Bound<PyAny>,
    settings: Vec<String>,
    channel: Option<String>,
    threads: Option<usize>,
) -> PyResult<String> {
    let (takes, overrides) = (recordings_of(takes)?, overrides(&settings)?);
    detached(py, threads, move |watcher| {
        let counts = nnksc_commands::count_cases(takes, &overrides, channel.as_deref(), watcher)?;
        Ok(serde_json::to_string(&counts).expect("they have text keys"))
    })
}
