//! Runs what is missing, gathers what a report shows, and writes it.

mod atoms;
mod channels;
mod heat;
mod maps;
mod order;
mod results;
mod settings;
mod study;
mod tested;

use std::path::Path;

use nnksc_association::Experiment;
use nnksc_commands::sweep;
use nnksc_config::{Grid, Manifest, Override};
use nnksc_core::{Error, Progress, Result};
use nnksc_output::{Exported, Output, Product, file_part};
use nnksc_pipeline::{Cache, Options, Outcome};
use nnksc_report::Page;
use nnksc_scores::words::percent;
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
    let (page, outcome) = if manifest.is_experiment() {
        output.check_may_write([])?;
        let (page, outcome) = nnksc_association::page(&manifest, grid.as_ref(), options, progress)?;
        (page, Reported::Experiment(outcome))
    } else {
        let (mut report, outcome) =
            study::report(&manifest, &output, &Cache::new(options, progress))?;
        if let Some(grid) = &grid {
            maps::add(&mut report, &sweep(grid, None, options, progress)?);
        }
        notes.push(PRIVACY_NOTE.to_owned());
        (Page::new(&report, &progress.warnings()), Reported::Study(outcome.into()))
    };

    let mut files = vec![out.path.to_owned()];
    if let Some(folder) = svg {
        write_figures(&page, Destination { path: folder, ..out })?;
        files.push(folder.to_owned());
    }
    output.text(&page.html)?;
    Ok(Exported { outcome, files, notes })
}

/// All their names are checked before the first is written.
fn write_figures(page: &Page, folder: Destination) -> Result<()> {
    std::fs::create_dir_all(folder.path).map_err(|cause| Error::unwritable(folder.path, cause))?;
    let paths = (1..).zip(&page.figures).map(|(number, (name, _))| {
        folder.path.join(format!("{number:02}-{}.svg", file_part(&name.to_lowercase())))
    });
    let paths: Vec<_> = paths.collect();
    let outputs =
        paths.iter().map(|path| Output::new(Destination { path, ..folder }, Product::Figure));
    let outputs = outputs.collect::<Result<Vec<_>>>()?;
    outputs.iter().try_for_each(|output| output.check_may_write([]))?;
    outputs.iter().zip(&page.figures).try_for_each(|(output, (_, figure))| output.text(figure))
}
