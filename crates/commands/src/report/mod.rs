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

use nnksc_config::{Grid, Manifest, Override};
use nnksc_core::{Error, Progress, Result};
use nnksc_pipeline::{Cache, Options, Outcome};
use nnksc_report::Page;

use crate::association::{self, Experiment};
use crate::output::{Exported, Format, Output, file_part};
use crate::sweep::sweep;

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
    out: &Path,
    svg: Option<&Path>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Exported<Reported>> {
    let output = Output::new(out, "a report", &[Format::Html])?;
    let manifest = Manifest::load(path, overrides)?;
    let grid = manifest.has_grid().then(|| Grid::load(path, overrides)).transpose()?;
    let mut notes = Vec::new();
    let (page, outcome) = if manifest.is_experiment() {
        let (page, outcome) = association::page(&manifest, grid.as_ref(), options, progress)?;
        (page, Reported::Experiment(outcome))
    } else {
        let (mut report, outcome) =
            study::report(&manifest, &output, &Cache::new(options, progress))?;
        if let Some(grid) = &grid {
            maps::add(&mut report, &sweep(grid, None, options, progress)?);
        }
        notes.push(PRIVACY_NOTE.to_owned());
        (Page::new(&report), Reported::Study(outcome.into()))
    };

    output.text(&page.html)?;
    let mut files = vec![out.to_owned()];
    if let Some(folder) = svg {
        write_figures(&page, folder)?;
        files.push(folder.to_owned());
    }
    Ok(Exported { outcome, files, notes })
}

fn write_figures(page: &Page, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| Error::unwritable(folder, cause))?;
    for (number, (name, figure)) in (1..).zip(&page.figures) {
        let path = folder.join(format!("{number:02}-{}.svg", file_part(&name.to_lowercase())));
        Output::new(&path, "a figure", &[Format::Svg])?.text(figure)?;
    }
    Ok(())
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
