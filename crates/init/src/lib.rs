//! Writes a manifest for a user's folder. Each choice in it has been tried on the data, and what
//! the folder does not show is left for the user to finish.

mod alignment;
mod axes;
mod choosing;
mod cuttings;
mod dry_run;
mod families;
mod findings;
mod gaps;
mod paths;
mod proposal;
mod reading;
mod sources;
mod suggestions;
mod survey;
mod tables;

use std::io::Write;
use std::path::Path;

use nnksc_config::{Draft, Key, Manifest, Override};
use nnksc_core::{Error, Progress, Result, count_of, some_of};
use nnksc_store::Destination;
use nnksc_study::DataSummary;
use serde::Serialize;

use dry_run::DryRun;
pub use paths::relative;
use suggestions::with_suggestions;
use survey::Survey;

#[derive(Clone, Debug, Serialize)]
pub struct Initialised {
    /// The path of the manifest that was written.
    pub manifest: String,
    /// What a run would find. There is none while the manifest has lines to finish.
    pub data: Option<DataSummary>,
    /// What the folder shows, a sentence each, if the manifest has lines to finish.
    pub found: Vec<String>,
    pub unfinished: Vec<Unfinished>,
}

/// A line of the manifest that the user must finish.
#[derive(Clone, Debug, Serialize)]
pub struct Unfinished {
    /// Lines count from 1.
    pub line: usize,
    pub text: String,
    /// The comments above it, which say what to write.
    pub help: Vec<String>,
}

/// Writes a manifest for the recordings at `path`. `overrides` go into it as they are.
pub fn init(
    path: &Path,
    destination: Destination,
    overrides: &[Override],
    progress: &dyn Progress,
) -> Result<Initialised> {
    // A manifest is there to be edited, so an earlier one is not replaced either.
    destination.check(|| false, "may hold your own settings")?;
    let out = destination.path;
    let folder =
        out.with_file_name(".").canonicalize().map_err(|cause| Error::unwritable(out, cause))?;
    let survey = Survey::of(path, &Manifest::of_overrides(overrides)?)?;
    let dry_run = DryRun::new(out, overrides);
    let draft = choosing::first_that_runs(&survey, &folder, &dry_run, progress)?;
    warn_of_left_out(&survey, progress);
    if draft.has(Key::PREPARE_EXCLUDE) {
        progress.warn(
            "prepare.exclude leaves out channels that some recordings lack or have long gaps in",
        );
    }
    let is_finished = draft.marked_keys().is_empty();
    let data = is_finished.then(|| dry_run.summary(&draft, progress)).transpose()?;
    let text = with_suggestions(draft.with(overrides), &survey).text();
    destination.write(|mut file| file.write_all(text.as_bytes()))?;
    let (found, unfinished) = match is_finished {
        true => Default::default(),
        false => (findings::of_files(&survey), unfinished_lines(&text)),
    };
    Ok(Initialised { manifest: out.display().to_string(), data, found, unfinished })
}

fn unfinished_lines(text: &str) -> Vec<Unfinished> {
    let open_value = toml::Value::from(Draft::OPEN_VALUE).to_string();
    let mut unfinished = Vec::new();
    let mut comments = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        if let Some(comment) = text.strip_prefix("# ") {
            comments.push(comment.to_owned());
            continue;
        }
        let help = std::mem::take(&mut comments);
        if text.contains(&open_value) || text.contains(Draft::OPEN_FIELD) {
            unfinished.push(Unfinished { line, text: text.to_owned(), help });
        }
    }
    unfinished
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
