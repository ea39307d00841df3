//! Reads the recordings, and prepares them.

mod standard;
mod stored;

pub(crate) use standard::{StoredChannel, StoredStandard};
pub(crate) use stored::{KINDS, Recordings};

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use nnksc_core::{Error, Progress, Recording, Result, Timing};
use nnksc_ingest::{
    Entry, Format, SourceFile, Values, find_files, given_entries, given_source, read_all,
    read_matrix,
};
use nnksc_segment::{Fault, Standard};
use nnksc_store::{Digest, Recipe, SharedMatrix};
use rayon::prelude::*;

use crate::cache::{Cache, Keyed};
use crate::manifest::{Manifest, Paths};
use crate::stage::Stage;

const REVISION: u32 = 4;
/// What the keys begin with that change how files are read or prepared.
pub(crate) const SETTINGS: [&str; 7] = [
    "data.rate",
    "data.format",
    "data.section",
    "data.id",
    "data.variable",
    "data.axes",
    "prepare.",
];

#[derive(Default)]
pub(crate) struct Ingested {
    /// Their bytes have been dropped.
    pub files: Vec<SourceFile>,
    /// With a fixed split, how many of the files are for training.
    pub training_files: Option<usize>,
    pub entries: Vec<Entry>,
    /// What was done to them, in words.
    pub preparation: Vec<String>,
    pub standard: Standard,
    pub digest: Digest,
}

impl Ingested {
    pub fn of_given(
        recordings: Vec<Recording>,
        manifest: &Manifest,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (files, entries) =
            (vec![given_source()], given_entries(recordings, &manifest.data.reading)?);
        let Recordings { entries, report } = prepare(entries, &files, None, manifest)?;
        report.warnings.iter().for_each(|warning| progress.warn(warning));
        Ok(Self {
            files,
            entries,
            preparation: report.steps,
            standard: report.standard,
            ..Self::default()
        })
    }

    pub fn is_for_testing(&self, recording: usize) -> bool {
        self.training_files.is_some_and(|files| self.entries[recording].origin.file >= files)
    }
}

pub(crate) fn run(manifest: &Manifest, cache: &Cache) -> Result<Ingested> {
    let find = |paths: &Option<Paths>| {
        let Some(Paths { patterns, place }) = paths else { return Ok(Vec::new()) };
        let except = left_out(manifest, patterns, &cache.options.artifacts);
        let mut found =
            find_files(manifest.folder(), patterns, &except).map_err(|error| error.at(place))?;
        // Distances get exported next to the recordings. Where there is nothing else, reading says so.
        let others: Vec<_> = found.iter().filter(|path| !holds_distances(path)).cloned().collect();
        if !others.is_empty() {
            found = others;
        }
        Ok::<_, Error>(found)
    };
    let data = &manifest.data;
    let (all, train, test) = (find(&data.path)?, find(&data.train)?, find(&data.test)?);
    check_disjoint(&train, &test).map_err(|error| error.at(manifest.place_of(&["data.test"])))?;
    let training_files = data.train.is_some().then_some(train.len());
    let mut files = open(&[all, train, test].concat(), manifest)?;

    let contents = files.par_iter().flat_map_iter(SourceFile::with_companion);
    let digests: Vec<_> = contents.map(|file| Digest::of_bytes(&file.bytes)).collect();
    let endings = files.iter().filter_map(|file| file.path.extension()?.to_str());
    let names = Digest::of_texts(files.iter().map(|file| file.name.as_str()).chain(endings));
    let recipe = manifest
        .with_settings(Recipe::new(Stage::Ingest, REVISION), &SETTINGS)
        .setting("training files", training_files.unwrap_or(0))
        .origin("file contents", "source", source_digest(manifest))
        .input("file names", names)
        .input("file contents", Digest::of_digests(digests));
    let Keyed { value: Recordings { entries, report }, digest } = cache.prepare(recipe, || {
        cache.progress.start("ingest", files.iter().map(|file| file.bytes.len() as u64).sum());
        let entries = read(&files, manifest, cache.progress);
        cache.progress.finish();
        prepare(entries?, &files, training_files, manifest)
    })?;
    warn_of_files(&entries, &files, cache.progress);
    report.warnings.iter().for_each(|warning| cache.progress.warn(warning));
    for file in &mut files {
        file.bytes = Vec::new();
    }
    Ok(Ingested {
        files,
        training_files,
        entries,
        preparation: report.steps,
        standard: report.standard,
        digest,
    })
}

/// The tables and the cache may lie among the recordings. One file can hold both recordings and
/// labels, though, if it is named for both.
fn left_out(manifest: &Manifest, patterns: &[String], artifacts: &Path) -> Vec<PathBuf> {
    let is_named = |path: &PathBuf| patterns.iter().any(|own| manifest.folder().join(own) == *path);
    let caches = [shelves(artifacts), shelves(&manifest.folder().join("artifacts"))];
    manifest.side_files().filter(|path| !is_named(path)).chain(caches.concat()).collect()
}

pub(crate) fn holds_distances(path: &Path) -> bool {
    // An exported array has a header of 128 bytes, and then a square of 8-byte numbers.
    let is_square = |bytes: u64| 8 * (bytes.saturating_sub(128) / 8).isqrt().pow(2) + 128 == bytes;
    match Format::of_path(path) {
        Some(Format::Parquet) => matches!(SharedMatrix::read(path), Ok(Some(_))),
        Some(Format::Npy) if path.metadata().is_ok_and(|own| is_square(own.len())) => {
            SourceFile::open(path)
                .and_then(|file| read_matrix(&file, Values::Distance, None))
                .is_ok()
        }
        _ => false,
    }
}

/// The folders of a cache.
pub(crate) fn shelves(cache: &Path) -> Vec<PathBuf> {
    Stage::NAMES.iter().map(|stage| cache.join(stage)).collect()
}

/// Each AMC file comes with its skeleton.
pub(crate) fn open(paths: &[PathBuf], manifest: &Manifest) -> Result<Vec<SourceFile>> {
    let mut files = SourceFile::open_all(paths)?;
    files.iter_mut().try_for_each(|file| open_skeleton(file, manifest))?;
    Ok(files)
}

pub(crate) fn open_skeleton(file: &mut SourceFile, manifest: &Manifest) -> Result<()> {
    let named = manifest.data.skeleton.as_ref().map(|path| manifest.folder().join(path));
    file.open_skeleton(named.as_deref(), &manifest.data.reading)
}

/// As they are in their files, but for the rates that the manifest corrects.
pub(crate) fn read(
    files: &[SourceFile],
    manifest: &Manifest,
    progress: &dyn Progress,
) -> Result<Vec<Entry>> {
    let mut entries = read_all(files, &manifest.data.reading, progress)?;
    let mut is_corrected = vec![false; entries.len()];
    for (pattern, rate) in &manifest.data.rates {
        let place = manifest.place_of(&[&format!("data.rates.{}", pattern.as_str())]);
        let is_meant = |Entry { recording, origin }: &Entry| {
            let file = &files[origin.file];
            let names = [
                &recording.id,
                &file.name,
                &*file.path.file_name().unwrap_or_default().to_string_lossy(),
            ]
            .map(str::to_owned);
            names.iter().any(|name| pattern.matches(name))
        };
        let meant: Vec<_> = (0..entries.len()).filter(|&at| is_meant(&entries[at])).collect();
        if meant.is_empty() && manifest.names_all_recordings() {
            let problem = format!("no recording is called \"{}\"", pattern.as_str());
            return Err(Error::new(
                problem,
                "write a recording's id, or a pattern such as \"02_*\"",
            )
            .at(place));
        }
        for at in meant {
            if std::mem::replace(&mut is_corrected[at], true) {
                let problem = format!("\"{}\" is given two rates", entries[at].recording.id);
                return Err(Error::new(problem, "let only one pattern match it").at(place));
            }
            // The file's clock ran at the wrong speed, and so did its events.
            let Entry { recording: Recording { timing, .. }, origin } = &mut entries[at];
            let stretch = timing.rate.map_or(1.0, |own| own / rate);
            origin.events.iter_mut().for_each(|event| event.0 *= stretch);
            *timing = Timing::even(Some(*rate), timing.start * stretch);
        }
    }
    Ok(entries)
}

fn prepare(
    mut entries: Vec<Entry>,
    files: &[SourceFile],
    training_files: Option<usize>,
    manifest: &Manifest,
) -> Result<Recordings> {
    let training =
        entries.partition_point(|own| training_files.is_none_or(|files| own.origin.file < files));
    let mut recordings: Vec<_> =
        entries.iter_mut().map(|own| std::mem::take(&mut own.recording)).collect();
    let report = manifest.prepare.apply(&mut recordings, training);
    entries.iter_mut().zip(recordings).for_each(|(entry, own)| entry.recording = own);
    let report = report.map_err(|fault| match fault {
        Fault::Recording(at, frame, error) => entries[at].locate(error, frame, files),
        Fault::Setting(key, error) => error.at(manifest.place_of(&[&format!("prepare.{key}")])),
    })?;
    Ok(Recordings { entries, report })
}

pub(crate) fn warn_of_files(entries: &[Entry], files: &[SourceFile], progress: &dyn Progress) {
    for Entry { origin, .. } in entries {
        let path = files[origin.file].path.display();
        origin.warnings.iter().for_each(|warning| progress.warn(&format!("{path}: {warning}")));
    }
}

/// Stands for the place that a study is read from, without giving it away.
pub(super) fn source_digest(manifest: &Manifest) -> Digest {
    let data = &manifest.data;
    let folder = manifest.folder().join(".").canonicalize().unwrap_or_default();
    let patterns = [&data.path, &data.train, &data.test]
        .map(|paths| paths.as_ref().map(|paths| &paths.patterns));
    let settings = manifest.with_settings(Recipe::new(Stage::Ingest, REVISION), &SETTINGS);
    Digest::of_bytes(
        format!("{:?}", (folder, patterns, settings.settings(), &manifest.import, manifest.values))
            .as_bytes(),
    )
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
