//! A manifest in which what a split chose is fixed.

use std::path::Path;

use nnksc_core::{Error, Result};

use crate::chosen::Chosen;
use crate::init::{Draft, relative};
use crate::manifest::Manifest;

const PATHS: [&str; 8] = [
    "model.warm_start",
    "data.path",
    "data.train",
    "data.test",
    "data.labels",
    "data.skeleton",
    "segment.table",
    "distance.import",
];

/// `out` may lie in another folder than the manifest, so paths are led back to that.
pub(super) fn text(
    manifest: &Manifest,
    chosen: Option<&Chosen>,
    split: Option<usize>,
    out: &Path,
) -> Result<String> {
    let folder =
        out.with_file_name(".").canonicalize().map_err(|cause| Error::unwritable(out, cause))?;
    let home = relative(&manifest.folder().join("."), &folder);
    let led = |path: &mut serde_json::Value| {
        if let Some(own) = path.as_str().filter(|own| home != "." && *own != "none") {
            *path = Path::new(&home).join(own).to_string_lossy().into_owned().into();
        }
    };
    let mut draft = Draft::default();
    draft.preamble = match split {
        Some(split) => vec![
            format!("With the settings that split {split} chose from its training recordings."),
            "Other splits test some of those, so only that one is a fair test of them.".to_owned(),
        ],
        None => vec![
            "With settings chosen from all the recordings, so no split is a fair test of them."
                .to_owned(),
        ],
    };
    let own = manifest.written().map(|(key, mut value)| {
        match value.as_array_mut() {
            _ if !PATHS.contains(&key) => {}
            Some(paths) => paths.iter_mut().for_each(led),
            None => led(&mut value),
        }
        (key, value)
    });
    let chosen = chosen
        .iter()
        .flat_map(|own| &own.settings)
        .map(|(key, value)| (key.as_str(), value.clone()));
    for (key, value) in own.chain(chosen) {
        // An empty section has no value.
        if let Ok(value) = toml::Value::try_from(value) {
            draft = draft.set(key, value, "");
        }
    }
    Ok(draft.text())
}
