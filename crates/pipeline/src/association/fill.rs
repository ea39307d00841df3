//! Writes a take with its hidden markers recalled.

use std::path::Path;

use nnksc_core::{Error, Progress, Result, Silent, some_of};
use nnksc_segment::Fault;
use polars::prelude::Column;

use crate::export::write::{Format, Output};
use crate::manifest::{Manifest, Override};
use crate::stages::ingest;

/// Says what was done. What cannot be recalled is left empty, with a warning.
pub fn fill(
    take: &Path,
    out: &Path,
    overrides: &[Override],
    progress: &dyn Progress,
) -> Result<Vec<String>> {
    let (output, manifest) = (
        Output::new(out, "a take", &[Format::Csv, Format::Parquet])?,
        Manifest::of_overrides(overrides)?,
    );
    output.check_is_not_among([take.to_owned()].into_iter())?;
    let files = ingest::open(&[take.to_owned()], &manifest)?;
    let entries = ingest::read(&files, &manifest, &Silent)?;
    ingest::warn_of_files(&entries, &files, progress);
    let several = |all: Vec<_>| {
        Error::new(format!("it holds {} recordings", all.len()), "give one take").in_file(take)
    };
    let [mut entry] = entries.try_into().map_err(several)?;
    let recording = &mut entry.recording;
    let report = manifest.prepare.fill_markers(recording).map_err(
        |(Fault::Recording(_, _, error) | Fault::Setting(_, error))| error.in_file(take),
    )?;
    let channels = || recording.channels.iter().zip(recording.values.columns());
    let open: Vec<_> = channels()
        .filter(|own| !own.0.is_aside && own.1.sum().is_nan())
        .map(|own| &own.0.name)
        .collect();
    if !open.is_empty() {
        progress.warn(&format!("too little is seen to fill every gap of {}", some_of(open)));
    }
    let times = (0..recording.frames())
        .map(|frame| recording.timing.time_of(frame))
        .collect::<Option<Vec<_>>>();
    let values = channels().map(|(channel, values)| {
        let name = if channel.unit.is_empty() || channel.bare_name() != channel.name {
            channel.name.clone()
        } else {
            format!("{} ({})", channel.name, channel.unit)
        };
        Column::new(
            name.into(),
            Vec::from_iter(values.iter().map(|&own| Some(own).filter(|own| !own.is_nan()))),
        )
    });
    output.table(
        times.map(|own| Column::new("time".into(), own)).into_iter().chain(values).collect(),
    )?;
    Ok(report.steps)
}
