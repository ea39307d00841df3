//! Runs every point of a grid, and writes the results to a file if one is named.

use std::path::Path;

use nnksc_config::Grid;
use nnksc_core::{Progress, Result};
use nnksc_pipeline::{Options, Sweep};
use nnksc_study::Samples;

use crate::output::{Format, Output};

/// The results also go to `out`, if it is given.
pub fn sweep(
    grid: &Grid,
    out: Option<&Path>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Sweep> {
    let output = out.map(|path| Output::new(path, "results", Format::RECORDS)).transpose()?;
    let check = |samples: &Samples| match &output {
        Some(output) => output.check_is_not_among(samples.input_files()),
        None => Ok(()),
    };
    let sweep = nnksc_pipeline::sweep(grid, &check, options, progress)?;
    if let Some(output) = output {
        output.records(&sweep.results)?;
    }
    Ok(sweep)
}
