//! Describes shared matrices, models, and recordings as they are in their files.

mod matrix;
mod recording;

use std::path::{Path, PathBuf};
use std::slice;
use std::time::Instant;

use nnksc_association::{AssociationModel, Fit};
use nnksc_config::{Manifest, Override};
use nnksc_core::{Progress, Result, Silent};
use nnksc_ingest::{Entry, SourceFile};
use nnksc_modelfile::ModelFile;
use nnksc_store::SharedMatrix;
use nnksc_study::{files, groups_in_files};
use serde::Serialize;

use crate::finding::find_recordings;
use crate::model_summary::ModelSummary;
use crate::study_data::GroupedRecording;
pub use matrix::MatrixSummary;
pub use recording::{ColumnRole, Event, RecordingSummary};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Inspection {
    pub recordings: Vec<RecordingSummary>,
    pub matrices: Vec<MatrixSummary>,
    pub models: Vec<ModelSummary>,
    pub associations: Vec<Fit>,
    /// The time that it took to open and parse the recordings' files.
    pub read_seconds: f64,
}

/// Each path is a file, a folder or a glob. The `overrides` may only say how files are read.
pub fn inspect(
    paths: &[PathBuf],
    overrides: &[Override],
    progress: &dyn Progress,
) -> Result<Inspection> {
    let manifest = Manifest::for_reading(overrides)?;
    let mut inspection = Inspection::default();
    let mut other_files = Vec::new();
    for path in paths {
        if AssociationModel::is_in(path) {
            inspection.associations.push(AssociationModel::read(path)?.summary());
        } else if is_model(path) {
            inspection.models.push(ModelSummary::of_file(path)?);
        } else if let Some(SharedMatrix { about, members, .. }) = SharedMatrix::read(path)? {
            inspection.matrices.push(MatrixSummary::new(path, about, &members));
        } else {
            other_files.extend(find_recordings(slice::from_ref(path), &[], progress)?);
        }
    }

    let start = Instant::now();
    let mut sources = open(other_files, &manifest, progress)?;
    let entries = read_past_matrices(&mut sources, &manifest, &mut inspection.matrices)?;
    inspection.read_seconds = start.elapsed().as_secs_f64();
    files::warn_of_files(&entries, &sources, progress);
    inspection.recordings = entries.into_iter().map(RecordingSummary::new).collect();
    Ok(inspection)
}

/// The recordings themselves, as [`inspect`] would describe them.
pub fn read(
    paths: &[PathBuf],
    overrides: &[Override],
    progress: &dyn Progress,
) -> Result<Vec<GroupedRecording>> {
    let manifest = Manifest::for_reading(overrides)?;
    let found = paths.iter().map(|path| find_recordings(slice::from_ref(path), &[], progress));
    let found = found.collect::<Result<Vec<_>>>()?;
    let sources = open(found.concat(), &manifest, progress)?;
    let mut entries = files::read(&sources, &manifest, progress)?;
    files::warn_of_files(&entries, &sources, progress);
    let groups = groups_in_files(&manifest, &mut entries, &sources);
    let grouped = |(Entry { recording, .. }, group)| GroupedRecording { recording, group };
    Ok(entries.into_iter().zip(groups).map(grouped).collect())
}

/// Opens the files that data.name selects, and names the others.
fn open(
    paths: Vec<PathBuf>,
    manifest: &Manifest,
    progress: &dyn Progress,
) -> Result<Vec<SourceFile>> {
    let (paths, left_out) = files::select(paths, manifest)?;
    files::warn_of_left_out(&left_out, progress);
    files::open(&paths, manifest)
}

/// A damaged model shows only by its name.
fn is_model(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("nnksc"))
        || ModelFile::is_in(path)
}

/// Reads the recordings. Only if that fails are other tools' matrices looked for, and moved from
/// `sources` to `matrices`.
fn read_past_matrices(
    sources: &mut Vec<SourceFile>,
    manifest: &Manifest,
    matrices: &mut Vec<MatrixSummary>,
) -> Result<Vec<Entry>> {
    let error = match files::read(sources, manifest, &Silent) {
        Ok(entries) => return Ok(entries),
        Err(error) => error,
    };
    let count_before = sources.len();
    sources.retain(|file| {
        let matrix = MatrixSummary::of_foreign(file, manifest.matrix_format.variable.as_deref());
        let is_recording = matrix.is_none();
        matrices.extend(matrix);
        is_recording
    });
    if sources.len() == count_before { Err(error) } else { files::read(sources, manifest, &Silent) }
}
