//! Writes a take with its hidden markers recalled.

use std::path::Path;

use nnksc_config::{Manifest, Override};
use nnksc_core::{Channel, Error, Progress, Recording, Result, Silent, some_of};
use nnksc_ingest::Format;
use nnksc_output::{Output, Product};
use nnksc_segment::Fault;
use nnksc_store::Destination;
use nnksc_study::files;
use polars::prelude::Column;
use serde::Serialize;

use crate::model::has_gap;

#[derive(Clone, Debug, Serialize)]
pub struct Filled {
    /// What was done, a step a line.
    pub steps: Vec<String>,
}

/// What cannot be recalled is left empty, with a warning.
pub fn fill(
    take: &Path,
    out: Destination,
    overrides: &[Override],
    progress: &dyn Progress,
) -> Result<Filled> {
    // Where the takes are tables themselves, an earlier output looks like any of them.
    let is_table = matches!(Format::of_path(take), Some(Format::Csv | Format::Parquet));
    let product = if is_table { Product::CompletedTable } else { Product::FilledTake };
    let output = Output::new(out, product)?;
    let manifest = Manifest::for_filling(overrides)?;
    output.check_may_write([take.to_owned()])?;
    let mut recording = read_take(take, &manifest, progress)?;
    let report = match manifest.input.preparation.fill_markers(&mut recording) {
        Ok(report) => report,
        Err(Fault::Recording(_, _, error) | Fault::Setting(_, error)) => {
            return Err(error.in_file(take));
        }
    };
    warn_of_gaps(&recording, progress);
    output.table(columns(&recording))?;
    Ok(Filled { steps: report.steps })
}

fn read_take(take: &Path, manifest: &Manifest, progress: &dyn Progress) -> Result<Recording> {
    let sources = files::open(&[take.to_owned()], manifest)?;
    let mut entries = files::read(&sources, manifest, &Silent)?;
    files::warn_of_files(&entries, &sources, progress);
    if entries.len() != 1 {
        let problem = format!("it holds {} recordings", entries.len());
        return Err(Error::new(problem, "give one take").in_file(take));
    }
    Ok(entries.remove(0).recording)
}

fn warn_of_gaps(recording: &Recording, progress: &dyn Progress) {
    let channels = recording.channels.iter().zip(recording.values.columns());
    let unfilled = channels.filter(|&(channel, values)| !channel.is_aside && has_gap(values));
    let names: Vec<_> = unfilled.map(|(channel, _)| &channel.name).collect();
    if !names.is_empty() {
        progress.warn(&format!("too little is seen to fill every gap of {}", some_of(names)));
    }
}

/// The times, if the take has a rate, and then each channel with its gaps as empty cells.
fn columns(recording: &Recording) -> Vec<Column> {
    let times: Option<Vec<_>> =
        (0..recording.frames()).map(|frame| recording.timing.time_of(frame)).collect();
    let mut columns = Vec::from_iter(times.map(|times| Column::new("time".into(), times)));
    for (channel, values) in recording.channels.iter().zip(recording.values.columns()) {
        let cells = values.iter().map(|&value| (!value.is_nan()).then_some(value));
        columns.push(Column::new(heading(channel).into(), Vec::from_iter(cells)));
    }
    columns
}

/// A channel's name with its unit, unless the name already ends with one.
fn heading(channel: &Channel) -> String {
    if channel.unit.is_empty() || channel.bare_name() != channel.name {
        channel.name.clone()
    } else {
        format!("{} ({})", channel.name, channel.unit)
    }
}
