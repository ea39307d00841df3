//! The tables that people read. Scripts read `--json`.

mod association;
mod cache;
mod inspect;
mod paper;
mod plan;
mod predict;
mod run;
mod sweep;

pub use association::{experiment, fit, quality};
pub use cache::{listing, pruned, pulled, pushed, verification};
pub use inspect::inspection;
pub use paper::comparison;
pub use plan::plan;
pub use predict::{predictions, search};
pub use run::outcome;
pub use sweep::sweep;

use std::collections::BTreeMap;

use comfy_table::{CellAlignment, Table, presets};
use nnksc_fetch::Fetched;
use nnksc_pipeline::{DataSummary, Initialised, Status};

use crate::terminal::printable;

const NONE: &str = "-";

pub fn fetched(Fetched { name, train, test, downloaded }: &Fetched) -> String {
    let state = if *downloaded { "is downloaded" } else { "is already there" };
    let [train, test] = [train, test].map(|path| printable(&path.to_string_lossy()));
    format!("{name} {state}:\n{train}\n{test}\n")
}

pub fn initialised(Initialised { manifest, data: summary }: &Initialised) -> String {
    format!(
        "{}\n\nWrote {}. Read it, and then start `nnksc run` on it.\n",
        data(summary),
        printable(manifest)
    )
}

fn data(data: &DataSummary) -> String {
    let lists = [
        ("Prepared", data.preparation.join("; ")),
        ("Columns that are not channels", Vec::from_iter(data.other_columns.clone()).join(", ")),
        ("Sections that are not read", Vec::from_iter(data.other_sections.clone()).join(", ")),
    ];
    let lists = lists.iter().filter(|own| !own.1.is_empty());
    lists.fold(printable(&data.in_words()), |text, (title, list)| {
        format!("{text}\n{title}: {}", printable(list))
    })
}

fn settings(settings: &BTreeMap<String, String>) -> String {
    let setting =
        |(key, value): (&String, _)| format!("{} = {value}", key.trim_start_matches("distance."));
    settings.iter().map(setting).collect::<Vec<_>>().join(", ")
}

fn status(status: Status) -> &'static str {
    match status {
        Status::Cached => "cached",
        Status::Computed => "computed",
        Status::WouldRun => "would run",
    }
}

/// A share in percent, with its deviation over splits where there is one.
fn percent(value: Option<f64>, deviation: Option<f64>) -> String {
    let spread = deviation.map(|deviation| format!(" ± {:.1}", 100.0 * deviation));
    value.map_or(NONE.to_owned(), |v| format!("{:.1}{}%", 100.0 * v, spread.unwrap_or_default()))
}

fn convergence(converged: bool) -> String {
    if converged { "" } else { "did not converge" }.to_owned()
}

fn tenths(value: f64) -> String {
    format!("{value:.1}").trim_end_matches(".0").to_owned()
}

fn table(
    header: &[&str],
    right_aligned: &[usize],
    rows: impl Iterator<Item = Vec<String>>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    if !header.is_empty() {
        table.set_header(header);
    }
    table.add_rows(rows.map(|row| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>()));
    for (position, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 3));
        if right_aligned.contains(&position) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
