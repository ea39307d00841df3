//! The repetitions in a caller's arrays.

use nnksc_config::Key;
use pyo3::prelude::*;

use crate::model::recordings_of;
use crate::settings::overrides;
use crate::work::detached;

/// Gives as JSON the count of each take.
#[pyfunction]
pub fn count(
    py: Python,
    takes: &Bound<PyAny>,
    rate: Option<f64>,
    mut settings: Vec<String>,
    channel: Option<String>,
) -> PyResult<String> {
    settings.extend(rate.map(|rate| format!("{}={rate}", Key::DATA_RATE.name())));
    let (takes, overrides) = (recordings_of(takes)?, overrides(&settings)?);
    detached(py, None, move |watcher| {
        let counts = nnksc_commands::count_cases(takes, &overrides, channel.as_deref(), watcher)?;
        Ok(serde_json::to_string(&counts).expect("they have text keys"))
    })
}
