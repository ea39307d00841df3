//! The ranking of a sweep's points, and the scores to report.

use nnksc_commands::{Headline, Sweep};
use nnksc_config::KeyValues;
use nnksc_core::count_of;
use serde_json::Value;

use super::cells::{comma_separated, convergence, percent, table};
use super::data::data_summary;
use super::run::stages;
use super::scores::scores;
use crate::host::printable;

pub fn sweep(sweep: &Sweep) -> String {
    let mut parts = vec![data_summary(&sweep.data), stages(&sweep.stages), ranking(sweep)];
    let headlines = sweep.headline.chunk_by(|a, b| a.settings == b.settings);
    parts.extend(headlines.map(|methods| headline(methods, sweep.data.group_column.as_deref())));
    parts.join("\n\n") + "\n"
}

/// Shows the dictionary's row of each point. The baselines' rows are in `--json` and `--out`.
fn ranking(sweep: &Sweep) -> String {
    let keys = sweep.results[0].settings.keys().map(String::as_str);
    let scores = ["tune accuracy", "tune error", "test accuracy", "test error", ""];
    let header: Vec<_> = ["rank"].into_iter().chain(keys).chain(scores).collect();
    let rows = sweep.results.chunk_by(|a, b| a.rank == b.rank).map(|methods| {
        let dictionary = &methods[0];
        let mean = &dictionary.result.mean;
        let scores = [
            mean.tune_accuracy,
            mean.tune_reconstruction_error,
            mean.accuracy,
            mean.reconstruction_error,
        ];
        let mut cells = vec![dictionary.rank.to_string()];
        cells.extend(dictionary.settings.values().map(unquoted));
        cells.extend(scores.map(|score| percent(score, None)));
        cells.push(convergence(mean.converged));
        cells
    });
    table(&header, &Vec::from_iter(0..header.len() - 1), rows)
}

fn headline(methods: &[Headline], group_column: Option<&str>) -> String {
    let Headline { settings, result, .. } = &methods[0];
    let among =
        if settings.is_empty() { String::new() } else { format!(", with {}", listed(settings)) };
    let scores =
        scores(&Vec::from_iter(methods.iter().map(|method| method.result.clone())), group_column);
    format!(
        "To report{among}: the test scores of the point that won on each split's own tune rows ({}).\n\n{scores}",
        count_of(result.splits, "split"),
    )
}

fn listed(settings: &KeyValues) -> String {
    let assignments = settings.iter().map(|(key, value)| format!("{key} = {}", unquoted(value)));
    printable(&comma_separated(assignments))
}

fn unquoted(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
