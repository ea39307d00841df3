//! Exports a manifest in which what a split chose is fixed.

use std::path::Path;

use nnksc_config::{Draft, KeyValues, Manifest};
use nnksc_core::{Error, Result};
use nnksc_init::relative;
use nnksc_output::Exported;
use nnksc_pipeline::Outcome;

use super::job::Job;

pub(super) fn export(job: &Job) -> Result<Exported<Outcome>> {
    job.with_model(job.study()?, |pipeline, trained| {
        let mut draft = Draft::default().with_key_values(&keys_for(job.manifest, job.output.path)?);
        for chosen in pipeline.chosen(std::slice::from_ref(trained)) {
            draft = draft.with_key_values(&chosen.settings);
        }
        draft.preamble = preamble(job.request.split);
        job.output.text(&draft.text())?;
        Ok(job.one_file())
    })
}

/// Gives the manifest's keys. `out` may lie in another folder, so paths are led back from there.
fn keys_for(manifest: &Manifest, out: &Path) -> Result<KeyValues> {
    let folder =
        out.with_file_name(".").canonicalize().map_err(|cause| Error::unwritable(out, cause))?;
    let way_back = relative(&manifest.folder().join("."), &folder);
    if way_back == "." {
        return Ok(manifest.written());
    }
    Ok(manifest
        .written_with_paths(|path| Path::new(&way_back).join(path).to_string_lossy().into_owned()))
}

fn preamble(split: Option<usize>) -> Vec<String> {
    match split {
        Some(split) => vec![
            format!("With the settings that split {split} chose from its training recordings."),
            "Other splits test some of those, so only that one is a fair test of them.".to_owned(),
        ],
        None => vec![
            "With settings chosen from all the recordings, so no split is a fair test of them."
                .to_owned(),
        ],
    }
}
