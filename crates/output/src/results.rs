//! Writes rows of results, whose lists fit JSON but no table.

use nnksc_core::{Error, Result};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::file::Output;
use crate::format::Format;

const INTERVAL: &str = "accuracy_interval";
const TIMELINE: &str = "timeline";
const ENDS: [&str; 2] = ["accuracy_low", "accuracy_high"];

impl Output<'_> {
    /// A table has the interval's ends in two columns, a column for each of the timeline's
    /// figures, and none of the other lists.
    pub fn results(&self, rows: &[impl Serialize]) -> Result<()> {
        if self.format == Format::Json {
            return self.records(rows);
        }
        let rows = serde_json::to_value(rows).and_then(serde_json::from_value::<Vec<Map<_, _>>>);
        let mut rows = rows.map_err(|cause| Error::unwritable(self.path, cause))?;
        for row in &mut rows {
            if let Some(Value::Array(ends)) = row.get(INTERVAL).cloned() {
                row.extend(ENDS.map(String::from).into_iter().zip(ends));
            }
            if let Some(Value::Object(figures)) = row.shift_remove(TIMELINE) {
                let named = |(name, value)| (format!("{TIMELINE}_{name}"), value);
                row.extend(figures.into_iter().map(named));
            }
            row.retain(|_, value| !value.is_array());
        }
        self.records(&rows)
    }
}
