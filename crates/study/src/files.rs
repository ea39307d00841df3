//! Opens and reads files of recordings, in the same way for a run and for a saved model.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use nnksc_config::{Key, Manifest};
use nnksc_core::{Digest, Error, Pattern, Progress, Result, some_of};
use nnksc_ingest::{Entry, Format, NamePattern, SourceFile, Values, read_matrix};
use nnksc_store::SharedMatrix;
use rayon::prelude::*;

use crate::names::Name;
pub use crate::names::{LeftOut, Naming};
use crate::sensors;
pub use crate::sensors::options_of;

/// More warnings than this would bury the results.
const MAX_NAMED: usize = 20;
/// An exported array has a header of this size, and then a square of numbers.
const NPY_HEADER_BYTES: u64 = 128;
const NUMBER_BYTES: u64 = size_of::<f64>() as u64;

/// Leaves out the files that do not match data.name, or lack a partner. The others are in the
/// order that [`read`] needs. It goes by the names alone.
pub fn select(paths: Vec<PathBuf>, manifest: &Manifest) -> Result<(Vec<PathBuf>, Vec<LeftOut>)> {
    let naming = Naming::of_study(manifest);
    let (paths, left_out) = naming.select(paths)?;
    let found = sensors_at(&paths, manifest);
    for (declared, _) in &manifest.input.reading.sensors {
        if !paths.is_empty() && !found.iter().any(|sensor| sensor.eq_ignore_ascii_case(declared)) {
            let problem =
                format!("no file is of the sensor \"{declared}\", only of {}", some_of(found));
            let error = Error::new(problem, "name its section as {sensor} in data.name finds it");
            return Err(error.at(manifest.place_of_sensor(declared)));
        }
    }
    Ok((paths, left_out))
}

/// The same for the test side of a fixed split. The sensors are those of the `training` files, as
/// [`select`] has given them.
pub fn select_for_testing(
    paths: Vec<PathBuf>,
    training: &[PathBuf],
    manifest: &Manifest,
) -> Result<(Vec<PathBuf>, Vec<LeftOut>)> {
    Naming::of_test_files(manifest, &sensors_at(training, manifest)).select(paths)
}

/// The names of the sensors, sorted. Most studies have none.
pub fn sensors(files: &[SourceFile], manifest: &Manifest) -> Vec<String> {
    sensors_at(&paths_of(files), manifest)
}

/// The sensor that a file's path names.
pub fn sensor_of(path: &Path, manifest: &Manifest) -> Option<String> {
    Naming::of_study(manifest).matched(path)?.sensor
}

fn sensors_at(paths: &[impl AsRef<Path> + Sync], manifest: &Manifest) -> Vec<String> {
    if !Naming::of_study(manifest).has_sensor_field() {
        return manifest.input.reading.sensors.iter().map(|(sensor, _)| sensor.clone()).collect();
    }
    let found = paths.par_iter().filter_map(|path| sensor_of(path.as_ref(), manifest));
    found.collect::<BTreeSet<_>>().into_iter().collect()
}

/// Covers what the files' paths say, which may stand in their folders' names.
pub fn fields_digest(files: &[SourceFile], manifest: &Manifest) -> Digest {
    Naming::of_study(manifest).digest(files)
}

fn paths_of(files: &[SourceFile]) -> Vec<&Path> {
    files.iter().map(|file| file.path.as_path()).collect()
}

/// Each AMC file comes with its skeleton.
pub fn open(paths: &[PathBuf], manifest: &Manifest) -> Result<Vec<SourceFile>> {
    let mut files = SourceFile::open_all(paths)?;
    files.iter_mut().try_for_each(|file| open_skeleton(file, manifest))?;
    Ok(files)
}

pub fn open_skeleton(file: &mut SourceFile, manifest: &Manifest) -> Result<()> {
    let sensor = sensor_of(&file.path, manifest);
    file.open_skeleton(manifest.skeleton.as_deref(), options_of(manifest, sensor.as_deref()))
}

/// The recordings as they are in their files, but for the rates that the manifest corrects and
/// the sensors that it joins. The files are those of [`select`], in its order.
pub fn read(
    files: &[SourceFile],
    manifest: &Manifest,
    progress: &dyn Progress,
) -> Result<Vec<Entry>> {
    Naming::of_study(manifest).read(files, progress)
}

impl Naming<'_> {
    /// Reads the files of [`Self::select`], in its order.
    pub fn read(&self, files: &[SourceFile], progress: &dyn Progress) -> Result<Vec<Entry>> {
        self.read_correcting(files, |ids| !self.manifest.is_rate_inherited(ids), progress)
    }

    /// The same for some of the recordings. A rate need not match any of these.
    pub fn read_subset(&self, files: &[SourceFile], progress: &dyn Progress) -> Result<Vec<Entry>> {
        self.read_correcting(files, |_| false, progress)
    }

    /// The runs of files that must be read together.
    pub fn runs(&self, files: &[SourceFile]) -> Result<Vec<Range<usize>>> {
        Ok(sensors::runs(&self.names_of(files)?))
    }

    /// Covers each file's fields and sensor.
    pub fn digest(&self, files: &[SourceFile]) -> Digest {
        let names: Vec<_> = self.names(&paths_of(files)).into_iter().flatten().collect();
        let values = names.iter().flat_map(|Name { fields, sensor, .. }| {
            fields.iter().map(|(_, value)| value).chain(sensor).map(String::as_str)
        });
        Digest::of_texts(values)
    }

    fn names_of(&self, files: &[SourceFile]) -> Result<Vec<Name>> {
        let names = self.names(&paths_of(files)).into_iter().zip(files).map(|(name, file)| {
            name.map_err(|reason| {
                let error = Error::new(reason, "rename the file, or change data.name");
                error.in_file(&file.path).at(self.manifest.place_of(&[Key::DATA_NAME]))
            })
        });
        names.collect()
    }

    fn read_correcting(
        &self,
        files: &[SourceFile],
        must_match: impl Fn(&Pattern) -> bool,
        progress: &dyn Progress,
    ) -> Result<Vec<Entry>> {
        let names = self.names_of(files)?;
        let mut parts = sensors::read(files, &names, self, progress)?;
        correct_rates(&mut parts.entries, files, self.manifest, must_match)?;
        let mut entries = sensors::join_all(parts, files, &names, self)?;
        for Entry { recording, origin } in &mut entries {
            origin.stamps = Vec::new();
            origin.fields.clone_from(&names[origin.file].fields);
            let label = origin.fields.iter().find(|(field, _)| field == NamePattern::LABEL);
            if let Some((_, label)) = label {
                recording.label = Some(label.clone());
            }
        }
        Ok(entries)
    }
}

fn correct_rates(
    entries: &mut [Entry],
    files: &[SourceFile],
    manifest: &Manifest,
    must_match: impl Fn(&Pattern) -> bool,
) -> Result<()> {
    let reading = &manifest.input.reading;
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
    Ok(())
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
    // The first stamp still says when the sensor began, on the clock that it shares with others.
    origin.stamps.truncate(1);
    let start = recording.timing.start * stretch;
    recording.timing.forget_rate();
    recording.timing.assume_rate(Some(rate));
    recording.timing.shift(start);
}

/// Passes on what the readers warned of.
pub fn warn_of_files(entries: &[Entry], files: &[SourceFile], progress: &dyn Progress) {
    for entry in entries {
        let path = files[entry.origin.file].path.display();
        entry.warnings().for_each(|warning| progress.warn(&format!("{path}: {warning}")));
    }
}

/// Names the first few files that were left out, and counts the rest.
pub fn warn_of_left_out(left_out: &[LeftOut], progress: &dyn Progress) {
    let (named, rest) = left_out.split_at(left_out.len().min(MAX_NAMED));
    for LeftOut { path, reason } in named {
        progress.warn(&format!("{} is left out, as {reason}", path.display()));
    }
    if !rest.is_empty() {
        progress.warn(&format!("{} files are left out in all", left_out.len()));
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
