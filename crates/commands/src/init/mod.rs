//! Writes a manifest for a user's folder. Each choice in it has been tried on the data.

mod choosing;
mod cuttings;
mod dry_run;
mod gaps;
mod paths;
mod sources;
mod suggestions;
mod survey;

use std::io::Write;
use std::path::Path;

use nnksc_config::{Manifest, Override};
use nnksc_core::{Error, Progress, Result, count_of, some_of};
use nnksc_store::write_atomically;
use nnksc_study::DataSummary;
use serde::Serialize;

use dry_run::DryRun;
pub(crate) use paths::relative;
use suggestions::with_suggestions;
use survey::Survey;

#[derive(Clone, Debug, Serialize)]
pub struct Initialised {
    /// The path of the manifest that was written.
    pub manifest: String,
    pub data: DataSummary,
}

/// Writes a manifest at `out` for the recordings at `path`. `overrides` go into it as they are.
pub fn init(
    path: &Path,
    out: &Path,
    overrides: &[Override],
    progress: &dyn Progress,
) -> Result<Initialised> {
    if out.symlink_metadata().is_ok() {
        let error = Error::new("this file exists", "remove it, or name another with --out");
        return Err(error.in_file(out));
    }
    let folder =
        out.with_file_name(".").canonicalize().map_err(|cause| Error::unwritable(out, cause))?;
    let survey = Survey::of(path, &Manifest::of_overrides(overrides)?)?;
    let dry_run = DryRun::new(out, overrides);
    let draft = choosing::first_that_runs(&survey, &folder, &dry_run, progress)?;
    warn_of_left_out(&survey, progress);
    let data = dry_run.summary(&draft, progress)?;
    let text = with_suggestions(draft.with(overrides), &survey.entries).text();
    write_atomically(out, |mut file| file.write_all(text.as_bytes()))?;
    Ok(Initialised { manifest: out.display().to_string(), data })
}

fn warn_of_left_out(Survey { left_out, .. }: &Survey, progress: &dyn Progress) {
    if !left_out.is_empty() {
        progress.warn(&format!(
            "{} left out, for the reasons at the top of the manifest: {}",
            count_of(left_out.len(), "file"),
            some_of(left_out.iter().map(|(file, _)| file.display()))
        ));
    }
}
