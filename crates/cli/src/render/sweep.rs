use nnksc_core::count_of;
use nnksc_pipeline::{Headline, Settings, Sweep};
use serde_json::Value;

use super::run::{results, stages};
use super::{convergence, data, percent, table};
use crate::terminal::printable;

pub fn sweep(sweep: &Sweep) -> String {
    let mut parts = vec![data(&sweep.data), stages(&sweep.stages), ranking(sweep)];
    parts.extend(sweep.headline.chunk_by(|a, b| a.settings == b.settings).map(headline));
    parts.join("\n\n") + "\n"
}

/// The dictionary's row of each point. The baselines' are in `--json` and `--out`.
fn ranking(sweep: &Sweep) -> String {
    let keys = sweep.results[0].settings.keys().map(String::as_str);
    let scores = ["tune accuracy", "tune error", "test accuracy", "test error", ""];
    let header: Vec<_> = ["rank"].into_iter().chain(keys).chain(scores).collect();
    let rows = sweep.results.chunk_by(|a, b| a.rank == b.rank).map(|rows| {
        let (row, mean) = (&rows[0], &rows[0].result.mean);
        let scores = [
            mean.tune_accuracy,
            mean.tune_reconstruction_error,
            mean.accuracy,
            mean.reconstruction_error,
        ];
        let mut cells = vec![row.rank.to_string()];
        cells.extend(row.settings.values().map(value));
        cells.extend(scores.map(|score| percent(score, None)));
        cells.push(convergence(mean.converged));
        cells
    });
    table(&header, &(0..header.len() - 1).collect::<Vec<_>>(), rows)
}

fn headline(methods: &[Headline]) -> String {
    let Headline { settings, result, .. } = &methods[0];
    let among =
        if settings.is_empty() { String::new() } else { format!(", with {}", listed(settings)) };
    let scores = results(methods.iter().map(|method| &method.result));
    format!(
        "To report{among}: the test scores of the point that won on each split's own tune rows ({}).\n\n{scores}",
        count_of(result.splits, "split"),
    )
}

fn listed(settings: &Settings) -> String {
    let settings: Vec<_> =
        settings.iter().map(|(key, v)| format!("{key} = {}", value(v))).collect();
    printable(&settings.join(", "))
}

fn value(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
