//! Finds and opens the files that a model is asked about.

use std::path::{Path, PathBuf};

use nnksc_config::Manifest;
use nnksc_core::{Error, Result};
use nnksc_ingest::{Format, SourceFile, find_files, kind_of_table};
use nnksc_modelfile::ModelFile;
use nnksc_pipeline::Stage;
use nnksc_study::files::{holds_distances, open_skeleton};

/// So many lines show that a recording is no table. Parsing all of it would double the time.
const HEAD_LINES: usize = 12;

pub(super) fn open(
    paths: &[PathBuf],
    artifacts: &Path,
    model_file: &ModelFile,
    manifest: &Manifest,
) -> Result<Vec<SourceFile>> {
    let patterns: Vec<_> = paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
    let caches = paths.iter().map(|path| path.join("artifacts")).chain([artifacts.to_owned()]);
    let left_out: Vec<_> =
        caches.flat_map(|cache| Stage::folders(&cache)).chain(manifest.side_files()).collect();
    let mut files = SourceFile::open_all(&find_files(Path::new(""), &patterns, &left_out)?)?;
    if model_file.estimator.recording_input().is_none() {
        return Ok(files);
    }

    files.retain(|file| {
        paths.contains(&file.path) || !is_table(file) && !holds_distances(&file.path)
    });
    if files.is_empty() {
        let error = Error::new("it holds tables, but no recording", "check the path");
        return Err(error.in_file(&paths[0]));
    }
    // A skeleton beside a file is that of its own person, so the model's only stands in for one.
    let stand_in = model_file.skeleton.as_deref().filter(|_| manifest.skeleton.is_none());
    for file in &mut files {
        if let Err(error) = open_skeleton(file, manifest) {
            file.skeleton = Some(Box::new(skeleton_file(stand_in.ok_or(error)?)));
        }
    }
    Ok(files)
}

fn skeleton_file(text: &str) -> SourceFile {
    let path = "the model's skeleton".into();
    SourceFile { path, name: String::new(), bytes: text.into(), skeleton: None }
}

/// Whether a file is a CSV table of labels or spans.
fn is_table(file: &SourceFile) -> bool {
    if Format::of_path(&file.path) != Some(Format::Csv) {
        return false;
    }
    let lines = file.bytes.split_inclusive(|&byte| byte == b'\n');
    let bytes = lines.take(HEAD_LINES).flatten().copied().collect();
    let head = SourceFile { path: file.path.clone(), name: String::new(), bytes, skeleton: None };
    kind_of_table(&head).is_some() && kind_of_table(file).is_some()
}
