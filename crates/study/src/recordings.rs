//! Finds a study's files, and reads and prepares their recordings.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use nnksc_config::{Key, Manifest, RecordingPaths};
use nnksc_core::{Channel, Error, Progress, Recording, Result};
use nnksc_estimator::{Cause, Fault, Take};
use nnksc_ingest::{Entry, FoundFiles, PassedOver, SourceFile, search_files};
use nnksc_segment::{Preparation, Report};

use crate::files::{self, LeftOut};
use crate::people::note_constant_columns;
use crate::reading_keys::check_keys_apply;
use crate::repeats::note_repeats;
use crate::side_tables::training_entries;
use crate::test_groups::{TestGroups, training_first};

/// A study's files with their bytes, before they are parsed.
pub struct RecordingFiles {
    pub files: Vec<SourceFile>,
    /// With a fixed split, how many of the first files are for training.
    pub training_files: Option<usize>,
    /// The files that were found among them, and are not read.
    pub left_out: Vec<LeftOut>,
}

/// What reading and preparing a study's files gives, and a cache keeps.
pub struct Prepared {
    pub entries: Vec<Entry>,
    /// With a fixed split, whether each recording is kept out of training.
    pub is_tested: Option<Vec<bool>>,
    pub report: Report,
}

/// A study's prepared recordings. There is at least one.
pub struct Recordings {
    /// The files that they came from, whose bytes have been dropped.
    pub files: Vec<SourceFile>,
    pub training_files: Option<usize>,
    pub left_out: Vec<LeftOut>,
    /// The names of the sensors that each recording is joined from, if it is.
    pub sensors: Vec<String>,
    pub entries: Vec<Entry>,
    /// With a fixed split, whether each recording is kept out of training.
    pub is_tested: Option<Vec<bool>>,
    /// What preparation did, and what it settled.
    pub report: Report,
}

impl RecordingFiles {
    pub fn open(manifest: &Manifest, paths: &RecordingPaths) -> Result<Self> {
        let mut left_out = Vec::new();
        let mut unselected = Vec::new();
        let mut find = |patterns, key| find(manifest, patterns, key, &mut left_out);
        let mut kept = |(paths, others): (Vec<_>, Vec<_>)| {
            unselected.extend(others);
            paths
        };
        let (paths, training_files) = match paths {
            RecordingPaths::All(patterns) => {
                (kept(files::select(find(patterns, Key::DATA_PATH)?, manifest)?), None)
            }
            RecordingPaths::Fixed { train, test } => {
                let train = kept(files::select(find(train, Key::DATA_TRAIN)?, manifest)?);
                let test = find(test, Key::DATA_TEST)?;
                let test = kept(files::select_for_testing(test, &train, manifest)?);
                check_disjoint(&train, &test)
                    .map_err(|error| error.at(manifest.place_of(&[Key::DATA_TEST])))?;
                let training_files = train.len();
                ([train, test].concat(), Some(training_files))
            }
        };
        left_out.extend(unselected);
        // What one side passes over, the other may name, or pass over too.
        let mut seen: HashSet<_> = paths.iter().cloned().collect();
        left_out.retain(|file| seen.insert(file.path.clone()));
        let files = files::open(&paths, manifest)?;
        check_keys_apply(&files, manifest)?;
        Ok(Self { files, training_files, left_out })
    }

    /// Prepares the recordings that were read from these files. Only those that train have a say
    /// in what the study settles.
    pub fn prepare(
        &self,
        mut entries: Vec<Entry>,
        test_groups: Option<&TestGroups>,
        manifest: &Manifest,
    ) -> Result<Prepared> {
        let training = training_entries(&entries, self.training_files);
        note_constant_columns(&mut entries, training);
        let by_files = |end| entries.iter().map(|entry| entry.origin.file >= end).collect();
        let is_tested = match test_groups {
            Some(groups) => Some(groups.sides(&entries, &self.files)?),
            None => self.training_files.map(by_files),
        };
        if is_tested.as_ref().map_or(entries.is_empty(), |sides| !sides.contains(&false)) {
            let error = Error::new("the training files hold no recording", "check the path");
            return Err(error.at(manifest.place_of(&[Key::DATA_TRAIN, Key::DATA_PATH])));
        }
        note_repeats(&mut entries);
        let report = with_recordings(&mut entries, |recordings| {
            prepare_by_sides(&manifest.input.preparation, recordings, is_tested.as_deref())
        });
        let report = report.map_err(|fault| locate(fault, &entries, &self.files, manifest))?;
        Ok(Prepared { entries, is_tested, report })
    }

    /// Passes on the warnings of reading and preparing, which a cache has kept with the recordings.
    pub fn into_recordings(
        self,
        prepared: Prepared,
        manifest: &Manifest,
        progress: &dyn Progress,
    ) -> Recordings {
        let Self { mut files, training_files, left_out } = self;
        let sensors = files::sensors(&files, manifest);
        let Prepared { entries, is_tested, report } = prepared;
        files::warn_of_files(&entries, &files, progress);
        report.warnings.iter().for_each(|warning| progress.warn(warning));
        for file in &mut files {
            file.bytes = Vec::new();
        }
        Recordings { files, training_files, left_out, sensors, entries, is_tested, report }
    }
}

impl Recordings {
    pub fn channels(&self) -> &[Channel] {
        &self.entries[0].recording.channels
    }

    pub fn is_for_testing(&self, recording: usize) -> bool {
        self.is_tested.as_ref().is_some_and(|is_tested| is_tested[recording])
    }
}

/// The files to read. The others that the patterns reach are added to `left_out`.
fn find(
    manifest: &Manifest,
    patterns: &[String],
    key: Key,
    left_out: &mut Vec<LeftOut>,
) -> Result<Vec<PathBuf>> {
    // One file can hold both recordings and labels, if it is named for both.
    let is_named =
        |path: &PathBuf| patterns.iter().any(|pattern| manifest.folder().join(pattern) == *path);
    let tables: Vec<_> = manifest.side_files().filter(|path| !is_named(path)).collect();
    let FoundFiles { files: mut found, passed_over } =
        search_files(manifest.folder(), patterns, &tables)
            .map_err(|error| error.at(manifest.place_of(&[key])))?;
    let manifest_file = manifest.path.canonicalize().ok();
    let is_manifest = |path: &Path| {
        path.file_name() == manifest.path.file_name() && path.canonicalize().ok() == manifest_file
    };
    let others = passed_over.into_iter().filter(|file| !is_manifest(&file.path));
    left_out
        .extend(others.map(|PassedOver { path, reason }| LeftOut { path, reason: reason.into() }));

    // Where there is nothing but exported distances, reading them says so.
    let (matrices, recordings): (Vec<_>, Vec<_>) =
        found.iter().cloned().partition(|path| files::holds_distances(path));
    if !recordings.is_empty() {
        found = recordings;
        let reason = "it holds distances";
        left_out.extend(matrices.into_iter().map(|path| LeftOut { path, reason: reason.into() }));
    }
    Ok(found)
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

/// Holds the tested recordings to the standard that the others settle. All keep their places, as
/// a table with no ids is joined to them by their order.
pub fn prepare_by_sides(
    preparation: &Preparation,
    recordings: &mut [Recording],
    is_tested: Option<&[bool]>,
) -> Result<Report, Fault> {
    let Some(is_tested) = is_tested else {
        return nnksc_estimator::prepare(preparation, recordings, recordings.len());
    };
    let (order, training) = training_first(is_tested);
    let mut sorted: Vec<_> = order.iter().map(|&at| std::mem::take(&mut recordings[at])).collect();
    let report = nnksc_estimator::prepare(preparation, &mut sorted, training);
    order.iter().zip(sorted).for_each(|(&at, recording)| recordings[at] = recording);
    report.map_err(|mut fault| {
        if let Cause::Recording { position, .. } = &mut fault.cause {
            *position = order[*position];
        }
        fault
    })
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
