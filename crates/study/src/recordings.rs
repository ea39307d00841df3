//! Finds a study's files, and reads and prepares their recordings.

use std::collections::HashSet;
use std::path::PathBuf;

use nnksc_config::{Key, Manifest, RecordingPaths};
use nnksc_core::{Channel, Error, Progress, Recording, Result};
use nnksc_estimator::{Cause, Fault, Take};
use nnksc_ingest::{Entry, SourceFile, find_files};
use nnksc_segment::Report;

use crate::files;

/// A study's files with their bytes, before they are parsed.
pub struct RecordingFiles {
    pub files: Vec<SourceFile>,
    /// With a fixed split, how many of the first files are for training.
    pub training_files: Option<usize>,
}

/// A study's prepared recordings. There is at least one.
pub struct Recordings {
    /// The files that they came from, whose bytes have been dropped.
    pub files: Vec<SourceFile>,
    pub training_files: Option<usize>,
    pub entries: Vec<Entry>,
    /// What preparation did, and what it settled.
    pub report: Report,
}

impl RecordingFiles {
    /// Nothing is taken from the folders of `caches`, which may lie among the recordings.
    pub fn open(manifest: &Manifest, paths: &RecordingPaths, caches: &[PathBuf]) -> Result<Self> {
        let (paths, training_files) = match paths {
            RecordingPaths::All(patterns) => {
                (find(manifest, patterns, Key::DATA_PATH, caches)?, None)
            }
            RecordingPaths::Fixed { train, test } => {
                let train = find(manifest, train, Key::DATA_TRAIN, caches)?;
                let test = find(manifest, test, Key::DATA_TEST, caches)?;
                check_disjoint(&train, &test)
                    .map_err(|error| error.at(manifest.place_of(&[Key::DATA_TEST])))?;
                let training_files = train.len();
                ([train, test].concat(), Some(training_files))
            }
        };
        Ok(Self { files: files::open(&paths, manifest)?, training_files })
    }

    /// Prepares the recordings that were read from these files. Only the training files have a say
    /// in what the study settles.
    pub fn prepare(&self, entries: &mut [Entry], manifest: &Manifest) -> Result<Report> {
        let is_training =
            |entry: &Entry| self.training_files.is_none_or(|end| entry.origin.file < end);
        let training = entries.partition_point(is_training);
        if training == 0 {
            let error = Error::new("the training files hold no recording", "check the path");
            return Err(error.at(manifest.place_of(&[Key::DATA_TRAIN, Key::DATA_PATH])));
        }
        let preparation = &manifest.input.preparation;
        with_recordings(entries, |recordings| {
            nnksc_estimator::prepare(preparation, recordings, training)
        })
        .map_err(|fault| locate(fault, entries, &self.files, manifest))
    }

    /// Passes on the warnings of reading and preparing, which a cache has kept with the recordings.
    pub fn into_recordings(
        self,
        entries: Vec<Entry>,
        report: Report,
        progress: &dyn Progress,
    ) -> Recordings {
        let Self { mut files, training_files } = self;
        files::warn_of_files(&entries, &files, progress);
        report.warnings.iter().for_each(|warning| progress.warn(warning));
        for file in &mut files {
            file.bytes = Vec::new();
        }
        Recordings { files, training_files, entries, report }
    }
}

impl Recordings {
    pub fn channels(&self) -> &[Channel] {
        &self.entries[0].recording.channels
    }

    pub fn is_for_testing(&self, recording: usize) -> bool {
        self.training_files.is_some_and(|end| self.entries[recording].origin.file >= end)
    }
}

fn find(
    manifest: &Manifest,
    patterns: &[String],
    key: Key,
    caches: &[PathBuf],
) -> Result<Vec<PathBuf>> {
    // One file can hold both recordings and labels, if it is named for both.
    let is_named =
        |path: &PathBuf| patterns.iter().any(|pattern| manifest.folder().join(pattern) == *path);
    let tables = manifest.side_files().filter(|path| !is_named(path));
    let left_out: Vec<_> = tables.chain(caches.iter().cloned()).collect();
    let found = find_files(manifest.folder(), patterns, &left_out)
        .map_err(|error| error.at(manifest.place_of(&[key])))?;
    // Where there is nothing but exported distances, reading them says so.
    let recordings: Vec<_> =
        found.iter().filter(|path| !files::holds_distances(path)).cloned().collect();
    Ok(if recordings.is_empty() { found } else { recordings })
}

fn check_disjoint(train: &[PathBuf], test: &[PathBuf]) -> Result<()> {
    let train: HashSet<_> = train.iter().filter_map(|path| path.canonicalize().ok()).collect();
    match test.iter().find(|path| path.canonicalize().is_ok_and(|path| train.contains(&path))) {
        None => Ok(()),
        Some(path) => Err(Error::new(
            format!("{} is in both data.train and data.test", path.display()),
            "keep each file on one side, or use data.path to split at random",
        )),
    }
}

/// Lends the entries' recordings as one slice, which is how preparation takes them.
pub fn with_recordings<T>(entries: &mut [Entry], work: impl FnOnce(&mut [Recording]) -> T) -> T {
    let mut recordings: Vec<_> =
        entries.iter_mut().map(|entry| std::mem::take(&mut entry.recording)).collect();
    let result = work(&mut recordings);
    entries.iter_mut().zip(recordings).for_each(|(entry, recording)| entry.recording = recording);
    result
}

/// The entries as cutting takes them.
pub fn takes_of(entries: &[Entry]) -> Vec<Take<'_>> {
    let takes = entries.iter().map(|Entry { recording, origin }| Take {
        recording,
        stretches: &origin.stretches,
        events: &origin.events,
    });
    takes.collect()
}

/// Puts the file, or the manifest's line, that caused a fault in front of its error.
pub fn locate(fault: Fault, entries: &[Entry], files: &[SourceFile], manifest: &Manifest) -> Error {
    match fault.cause {
        Cause::Recording { position, frame } => entries[position].locate(fault.error, frame, files),
        Cause::Setting(setting) => fault.error.at(manifest.place_of_setting(setting)),
        Cause::Other => fault.error,
    }
}
