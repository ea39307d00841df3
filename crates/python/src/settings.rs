//! Python's settings and parameters, as overrides of a manifest's keys.

use nnksc_config::Override;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::work::Error;

/// Python's tuple of the same name: the seed, the `settings`, and the other parameters by their
/// names. The values are written as TOML.
#[derive(FromPyObject)]
pub struct EstimatorSettings<'py> {
    seed: String,
    assignments: Vec<String>,
    parameters: Bound<'py, PyDict>,
}

impl EstimatorSettings<'_> {
    /// The `settings` win over the seed, and any other parameter wins over them.
    pub fn overrides(&self) -> PyResult<Vec<Override>> {
        let mut in_order = vec![parameter("random_state", &self.seed)?];
        in_order.extend(overrides(&self.assignments)?);
        for (name, value) in &self.parameters {
            in_order.push(parameter(&name.to_string(), &value.to_string())?);
        }
        Ok(in_order)
    }
}

/// Each assignment is `KEY=VALUE`.
pub fn overrides(assignments: &[String]) -> PyResult<Vec<Override>> {
    assignments.iter().map(|assignment| assignment.parse().map_err(Error::new_err)).collect()
}

/// Sets the key that a Python parameter stands for.
pub fn parameter(name: &str, written: &str) -> PyResult<Override> {
    Override::of_parameter(name, written)
        .ok_or_else(|| Error::new_err(format!("the parameter {name} stands for no key")))
}
