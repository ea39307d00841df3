//! Runs what is missing, gathers what a report shows, and writes it.

mod checks;
mod classes;
mod clock;
mod confusion;
mod details;
mod figure_files;
mod grounds;
mod heat;
mod order;
mod pairs;
mod quality;
mod run;
mod settings;
mod split;
mod study;
mod suspects;
mod sweep;
mod tested;
mod timelines;

use std::path::Path;

use nnksc_association::Experiment;
use nnksc_config::{Grid, Manifest, Override};
use nnksc_core::{Progress, Result};
use nnksc_output::{Exported, Output, Product};
use nnksc_pipeline::{Options, Outcome};
use nnksc_report::Page;
use nnksc_store::Destination;

const PRIVACY_NOTE: &str = "The page shows recordings' ids and prototypes, and a prototype can be \
                            one person's recording.";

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
    out: Destination,
    svg: Option<&Path>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Exported<Reported>> {
    let output = Output::new(out, Product::Report)?;
    let manifest = Manifest::load(path, overrides)?;
    let grid = manifest.has_grid().then(|| Grid::load(path, overrides)).transpose()?;
    let mut notes = Vec::new();
    output.check_may_write([])?;
    let (page, outcome) = if manifest.is_experiment() {
        let (page, outcome) = nnksc_association::page(&manifest, grid.as_ref(), options, progress)?;
        (page, Reported::Experiment(outcome))
    } else {
        let (report, outcome) =
            study::report(&manifest, grid.as_ref(), &output, options, progress)?;
        notes.push(PRIVACY_NOTE.to_owned());
        (Page::new(&report, &progress.warnings()), Reported::Study(outcome.into()))
    };

    let mut files = vec![out.path.to_owned()];
    if let Some(folder) = svg {
        notes.extend(figure_files::write(&page, Destination { path: folder, ..out })?);
        files.push(folder.to_owned());
    }
    output.text(&page.html)?;
    Ok(Exported { outcome, files, notes })
}
