//! An experiment's report.

use std::sync::Arc;

use nnksc_associate::{Associator, Fitted};
use nnksc_config::{AssociationMethod as Method, GeneratedSet, Grid, KeyValues, METHODS, Manifest};
use nnksc_core::{Progress, Result, count_of, name_of};
use nnksc_pipeline::{Cache, Options, Stage};
use nnksc_report::{Comparison, Field, Page, Table};

use crate::design::Design;
use crate::experiment::{Experiment, result_rows, sweep_experiment};
use crate::field::field;
use crate::stages::{self, Products};

/// Runs an experiment and its grid, if it has one, and lays out the results.
pub fn page(
    manifest: &Manifest,
    grid: Option<&Grid>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<(Page, Experiment)> {
    let cache = Cache::new(options, progress);
    let design = Design::new(manifest)?;
    let Products { models, scores } = stages::run(&design, &cache, Stage::Evaluate)?;
    let results = result_rows(&design, &scores, &KeyValues::new());
    let outcome = Experiment::new(&design, &cache, results);
    let sweep = grid.map(|grid| sweep_experiment(grid, None, options, progress)).transpose()?;
    let comparison = Comparison {
        title: manifest.path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        subject: format!(
            "Pattern association on {} of the set \"{}\". Figures are medians over {}.",
            count_of(outcome.patterns, "pattern"),
            outcome.data,
            count_of(design.repeats, "seed")
        ),
        results: results_table(&outcome),
        fields: fields(&design, &models),
        sweep: sweep.as_ref().map(results_table),
        settings: settings_table(manifest),
    };
    Ok((Page::of_comparison(&comparison, &progress.warnings()), outcome))
}

/// Draws each method's model of the first repeat. Only a planar set can be drawn.
fn fields(design: &Design, models: &[Arc<Associator>]) -> Vec<Field> {
    let GeneratedSet::Planar(set) = design.set else { return Vec::new() };
    let mut fields = Vec::new();
    for (&method, model) in design.methods.iter().zip(models.iter().step_by(design.repeats)) {
        if let Some(full) = model.potential().filter(|_| method == Method::Full) {
            let spherical = model.with(Fitted::Potential(full.spherical()));
            fields.push(field("spherical potential", &spherical, method, set, design));
        }
        fields.push(field(name_of(&METHODS, method), model, method, set, design));
    }
    fields
}

fn results_table(experiment: &Experiment) -> Table {
    let (header, rows, first_number) = experiment.table();
    Table { header, rows, first_number }
}

fn settings_table(manifest: &Manifest) -> Table {
    let header = vec!["key".to_owned(), "value".to_owned()];
    let written = manifest.written().into_iter().filter(|(_, value)| !value.is_null());
    let rows = written.map(|(key, value)| vec![key, value.to_string()]).collect();
    // No column is one of numbers.
    Table { first_number: header.len(), header, rows }
}
