//! Opens and reads files of recordings, in the same way for a run and for a saved model.

use std::path::{Path, PathBuf};

use nnksc_config::Manifest;
use nnksc_core::{Error, Pattern, Progress, Result, Timing};
use nnksc_ingest::{Entry, Format, SourceFile, Values, read_all, read_matrix};
use nnksc_store::SharedMatrix;

/// An exported array has a header of this size, and then a square of numbers.
const NPY_HEADER_BYTES: u64 = 128;
const NUMBER_BYTES: u64 = size_of::<f64>() as u64;

/// Each AMC file comes with its skeleton.
pub fn open(paths: &[PathBuf], manifest: &Manifest) -> Result<Vec<SourceFile>> {
    let mut files = SourceFile::open_all(paths)?;
    files.iter_mut().try_for_each(|file| open_skeleton(file, manifest))?;
    Ok(files)
}

pub fn open_skeleton(file: &mut SourceFile, manifest: &Manifest) -> Result<()> {
    file.open_skeleton(manifest.skeleton.as_deref(), &manifest.input.reading.options)
}

/// The recordings as they are in their files, but for the rates that the manifest corrects.
pub fn read(
    files: &[SourceFile],
    manifest: &Manifest,
    progress: &dyn Progress,
) -> Result<Vec<Entry>> {
    read_correcting(files, manifest, |ids| !manifest.is_rate_inherited(ids), progress)
}

/// The same for some of the files that a manifest is about. A rate need not match any of these.
pub fn read_subset(
    files: &[SourceFile],
    manifest: &Manifest,
    progress: &dyn Progress,
) -> Result<Vec<Entry>> {
    read_correcting(files, manifest, |_| false, progress)
}

fn read_correcting(
    files: &[SourceFile],
    manifest: &Manifest,
    must_match: impl Fn(&Pattern) -> bool,
    progress: &dyn Progress,
) -> Result<Vec<Entry>> {
    let reading = &manifest.input.reading;
    let mut entries = read_all(files, &reading.options, progress)?;
    let mut is_corrected = vec![false; entries.len()];
    for (ids, rate) in &reading.rates {
        let refusal = |problem: String, remedy| {
            Err(Error::new(problem, remedy).at(manifest.place_of_rate(ids)))
        };
        let mut has_match = false;
        for (entry, is_corrected) in entries.iter_mut().zip(&mut is_corrected) {
            if !is_called(entry, files, ids) {
                continue;
            }
            if std::mem::replace(is_corrected, true) {
                let problem = format!("\"{}\" is given two rates", entry.recording.id);
                return refusal(problem, "let only one pattern match it");
            }
            correct_rate(entry, *rate);
            has_match = true;
        }
        if !has_match && must_match(ids) {
            let problem = format!("no recording is called \"{}\"", ids.as_str());
            return refusal(problem, "write a recording's id, or a pattern such as \"02_*\"");
        }
    }
    Ok(entries)
}

/// A pattern may match the recording's id, or its file's name with or without the ending.
fn is_called(Entry { recording, origin }: &Entry, files: &[SourceFile], pattern: &Pattern) -> bool {
    let file = &files[origin.file];
    let with_ending = file.path.file_name().unwrap_or_default().to_string_lossy();
    [&*recording.id, &file.name, &with_ending].iter().any(|name| pattern.matches(name))
}

/// The file's clock ran at the wrong speed, and so did its events.
fn correct_rate(Entry { recording, origin }: &mut Entry, rate: f64) {
    let stretch = recording.timing.rate.map_or(1.0, |stated| stated / rate);
    origin.events.iter_mut().for_each(|(time, _)| *time *= stretch);
    recording.timing = Timing::even(Some(rate), recording.timing.start * stretch);
}

/// Passes on what the readers warned of.
pub fn warn_of_files(entries: &[Entry], files: &[SourceFile], progress: &dyn Progress) {
    for Entry { origin, .. } in entries {
        let path = files[origin.file].path.display();
        origin.warnings.iter().for_each(|warning| progress.warn(&format!("{path}: {warning}")));
    }
}

/// Whether a file is an exported matrix. Those often lie next to the recordings.
pub fn holds_distances(path: &Path) -> bool {
    let is_square = |bytes: u64| {
        let side = (bytes.saturating_sub(NPY_HEADER_BYTES) / NUMBER_BYTES).isqrt();
        NPY_HEADER_BYTES + NUMBER_BYTES * side * side == bytes
    };
    match Format::of_path(path) {
        Some(Format::Parquet) => matches!(SharedMatrix::read(path), Ok(Some(_))),
        Some(Format::Npy) if path.metadata().is_ok_and(|file| is_square(file.len())) => {
            SourceFile::open(path)
                .and_then(|file| read_matrix(&file, Values::Distance, None))
                .is_ok()
        }
        _ => false,
    }
}
