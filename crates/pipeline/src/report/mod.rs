//! Runs what is missing, gathers what a report shows, and writes it.

mod atoms;
mod maps;
mod tables;
mod tested;

use std::io::Write;
use std::path::Path;

use nnksc_core::{Error, Progress, Result};
use nnksc_report::{Page, Report};

use crate::association::{self, Experiment};
use crate::cache::Cache;
use crate::chosen::Chosen;
use crate::export::Exported;
use crate::export::write::{Format, Output, file_part};
use crate::manifest::{Grid, Manifest, Override};
use crate::run::{Options, Outcome, Pipeline, Trial};
use crate::stage::Stage;
use crate::study::Study;
use tested::Tested;

/// The splits whose every test recording is looked at, and whose learning curves are drawn.
const DETAILED_SPLITS: usize = 20;

#[derive(Clone, Debug, serde::Serialize)]
#[serde(untagged)]
pub enum Reported {
    Study(Box<Outcome>),
    Experiment(Experiment),
}

/// The figures also go into the folder `svg`, if it is given.
pub fn report(
    path: &Path,
    overrides: &[Override],
    out: &Path,
    svg: Option<&Path>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Exported<Reported>> {
    let (output, manifest) =
        (Output::new(out, "a report", &[Format::Html])?, Manifest::load(path, overrides)?);
    let grid = manifest.has_grid().then(|| Grid::load(path, overrides)).transpose()?;
    let (page, outcome, notes) = if manifest.is_experiment() {
        let (page, outcome) = association::page(&manifest, grid.as_ref(), options, progress)?;
        (page, Reported::Experiment(outcome), Vec::new())
    } else {
        let (page, outcome) = page(&manifest, grid.as_ref(), &output, options, progress)?;
        let note = "The page shows recordings' ids and prototypes, and a prototype can be one person's recording.";
        (page, Reported::Study(outcome.into()), vec![note.to_owned()])
    };
    let mut files = vec![out.to_owned()];
    output.write(|file| file.write_all(page.html.as_bytes()))?;
    if let Some(folder) = svg {
        std::fs::create_dir_all(folder).map_err(|cause| Error::unwritable(folder, cause))?;
        for (number, (name, figure)) in (1..).zip(&page.figures) {
            let path = folder.join(format!("{number:02}-{}.svg", file_part(&name.to_lowercase())));
            Output::new(&path, "a figure", &[Format::Svg])?
                .write(|file| file.write_all(figure.as_bytes()))?;
        }
        files.push(folder.to_owned());
    }
    Ok(Exported { outcome, files, notes })
}

fn page(
    manifest: &Manifest,
    grid: Option<&Grid>,
    output: &Output,
    options: &Options,
    progress: &dyn Progress,
) -> Result<(Page, Outcome)> {
    let cache = Cache::new(options, progress);
    let study = Study::prepare(manifest, &cache, Stage::Evaluate)?;
    output.check_is_not_input(&study)?;
    let pipeline = Pipeline::new(&study, &cache, Stage::Evaluate)?;
    let products = pipeline.run(&[manifest], &study.folds)?;
    let (outcome, trials) =
        (pipeline.outcome(&products), Trial::all(&[manifest], &study.folds, &products.blends));
    let models = &products.models[..trials.len().min(DETAILED_SPLITS)];
    let tested = Tested::new(&pipeline, &trials, models)?;
    let mut report = Report {
        title: manifest.path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        subject: outcome.data.in_words(),
        headlines: tables::headlines(&outcome.results[0]),
        results: tables::results(&outcome.results),
        protocol: tables::protocol(&study),
        confusion: tested.confusion(),
        codes: Some(tested.codes(&models[0].value.learned.dictionary)),
        distances: Some(tested::distances(&pipeline, trials[0])),
        worst: tested.worst(),
        learning: models
            .iter()
            .map(|own| (1..).zip(own.value.learned.tune_errors.clone()).collect())
            .collect(),
        view_weights: Chosen::mean_weights(&outcome.chosen, |own| &own.views),
        channel_weights: Chosen::mean_weights(&outcome.chosen, |own| &own.channels)
            .into_iter()
            .filter(|_| study.labels.is_some())
            .collect(),
        settings: tables::settings(&study, &outcome, &models[0].value.params(&manifest.model)),
        ..Report::default()
    };
    atoms::add(&mut report, &study, &models[0].value.learned.dictionary, &tested.verdicts[0]);
    (report.eigenvalues, report.growth) = (tested.eigenvalues, tested.growth);
    pipeline.finish()?;
    if let Some(grid) = grid {
        (report.sweep, report.sweep_note) =
            maps::of_sweep(&crate::sweep(grid, None, options, progress)?);
    }
    Ok((Page::new(&report), outcome))
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
