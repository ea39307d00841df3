//! A report's table of settings, which says where each one comes from.

use nnksc_coding::Params;
use nnksc_config::{Chosen, Describe, Key, as_text};
use nnksc_core::count_of;
use nnksc_pipeline::Outcome;
use nnksc_report::Table;
use nnksc_study::Study;

const HEADER: [&str; 3] = ["key", "value", "source"];

/// These parameters are listed even where the manifest does not set them.
const MAIN_PARAMS: [Key; 9] = [
    Key::ALPHA,
    Key::BETA,
    Key::SPARSITY,
    Key::MIN_GAIN,
    Key::ATOMS_PER_CLASS,
    Key::LAMBDA,
    Key::START,
    Key::RESTARTS,
    Key::LABEL_RULE,
];

/// `params` are those that the first split was trained with.
pub(crate) fn table(study: &Study, outcome: &Outcome, params: &Params) -> Table {
    let row = |key: &str, value, source: &str| vec![key.to_owned(), value, source.to_owned()];
    let mut rows = Vec::new();
    for (key, value) in study.manifest().written() {
        rows.push(row(&key, value.to_string(), "set"));
    }
    for (key, values) in Chosen::settled(&outcome.chosen) {
        rows.push(row(key, values, "chosen in training"));
    }
    for (key, value) in main_settings(study, params) {
        if rows.iter().all(|listed| listed[0] != key) {
            rows.push(row(&key, value, "default"));
        }
    }
    for step in &outcome.data.preparation {
        rows.push(row("preparation", step.clone(), "from the data"));
    }
    Table::new(&HEADER, rows, HEADER.len())
}

/// Gives the keys and values of the views, the main parameters and the seed.
fn main_settings(study: &Study, params: &Params) -> Vec<(String, String)> {
    let views = &study.samples.views;
    let mut settings = Vec::new();
    if views.are_blended() {
        settings.push((Key::VIEWS.to_string(), count_of(views.names.len(), "view")));
    } else if let Some(recipe) = &views.recipes[0] {
        settings.extend(recipe.settings().clone());
    }
    let described = params.describe();
    for key in MAIN_PARAMS {
        let is_limit = key == Key::ATOMS_PER_CLASS && params.atom_share.is_some();
        let qualifier = if is_limit { "at most " } else { "" };
        settings.push((key.to_string(), format!("{qualifier}{}", as_text(&described[key.name()]))));
    }
    settings.push((Key::SEED.to_string(), study.manifest().protocol.seed.to_string()));
    settings
}
