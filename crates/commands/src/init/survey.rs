//! Looks at a user's folder: which files are the recordings of one study, and which are its tables.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use nnksc_config::Manifest;
use nnksc_core::{Error, Recording, Result, Silent};
use nnksc_ingest::{Entry, Format, SourceFile, TableKind, find_files, kind_of_table, read_each};
use nnksc_pipeline::Stage;
use nnksc_study::files::open_skeleton;

/// A table of labels or segments is far smaller.
const MAX_TABLE_BYTES: usize = 8 << 20;

pub(super) struct Survey {
    /// The largest set of files that have one format and one set of channels.
    pub files: Vec<PathBuf>,
    /// The recordings in those files. There is at least one.
    pub entries: Vec<Entry>,
    pub label_tables: Vec<PathBuf>,
    pub segment_tables: Vec<PathBuf>,
    /// Every other file, with the reason why it is left out.
    pub left_out: Vec<(PathBuf, String)>,
}

impl Survey {
    /// `settings` say how the files are read.
    pub fn of(path: &Path, settings: &Manifest) -> Result<Self> {
        let mut tables = Tables::default();
        let mut files = Vec::new();
        let mut faults = Vec::new();
        for mut file in open_all(path)? {
            if tables.take(&file) {
                continue;
            }
            match open_skeleton(&mut file, settings) {
                Ok(()) => files.push(file),
                Err(error) => faults.push((file.path, error)),
            }
        }
        tables.look_beside(path);

        let mut families = Vec::new();
        let readings = read_each(&files, &settings.input.reading.options, &Silent);
        for (SourceFile { path: file, .. }, reading) in files.into_iter().zip(readings) {
            match reading {
                Ok(entries) => add_to_family(&mut families, file, entries),
                Err(error) => faults.push((file, error)),
            }
        }
        families.sort_by_key(Family::size);
        let Some(Family { files, entries }) = families.pop() else {
            let first_fault = faults.into_iter().next().map(|(_, error)| error);
            let only_tables =
                Error::new("it holds tables, but no recording", "name the recordings' folder");
            return Err(first_fault.unwrap_or(only_tables.in_file(path)));
        };
        Ok(Self {
            files,
            entries,
            label_tables: tables.of_labels,
            segment_tables: tables.of_segments,
            left_out: with_reasons(families, faults),
        })
    }
}

/// Opens the files at a path, but none in a cache.
fn open_all(path: &Path) -> Result<Vec<SourceFile>> {
    let caches = [path.join("artifacts"), "artifacts".into()].map(|cache| Stage::folders(&cache));
    let pattern = path.to_string_lossy().into_owned();
    SourceFile::open_all(&find_files(Path::new(""), &[pattern], &caches.concat())?)
}

fn with_reasons(families: Vec<Family>, faults: Vec<(PathBuf, Error)>) -> Vec<(PathBuf, String)> {
    let unlike = families.into_iter().flat_map(|family| family.files);
    let unlike = unlike.map(|file| (file, "it has another format or other channels".to_owned()));
    let faulty = faults.into_iter().map(|(file, error)| (file, error.problem));
    let mut left_out: Vec<_> = unlike.chain(faulty).collect();
    left_out.sort();
    left_out
}

#[derive(Default)]
struct Tables {
    of_labels: Vec<PathBuf>,
    of_segments: Vec<PathBuf>,
}

impl Tables {
    /// Notes a file if it is a table, and says whether it is.
    fn take(&mut self, file: &SourceFile) -> bool {
        match table_kind(file) {
            Some(TableKind::Labels) => self.of_labels.push(file.path.clone()),
            Some(TableKind::Segments) => self.of_segments.push(file.path.clone()),
            None => return false,
        }
        true
    }

    /// The tables often lie next to the recordings' folder.
    fn look_beside(&mut self, path: &Path) {
        if !self.of_labels.is_empty() || !self.of_segments.is_empty() {
            return;
        }
        let parent = if path.is_dir() { path.join("..") } else { path.with_file_name("") };
        for name in ["labels.csv", "segments.csv"] {
            if let Ok(file) = SourceFile::open(&parent.join(name)) {
                self.take(&file);
            }
        }
    }
}

fn table_kind(file: &SourceFile) -> Option<TableKind> {
    let by_columns = match Format::of_path(&file.path) {
        Some(Format::Csv | Format::Parquet) if file.bytes.len() <= MAX_TABLE_BYTES => {
            kind_of_table(file)
        }
        _ => None,
    };
    // A column of bare labels shows only by its file's name.
    let stem = file.path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_named_as_labels = ["labels", "label", "classes"].contains(&stem.as_str())
        || (stem == "y" && file.path.extension() == Some("npy".as_ref()));
    by_columns.or(is_named_as_labels.then_some(TableKind::Labels))
}

/// Files of one format and with like channels, and the recordings in them.
struct Family {
    files: Vec<PathBuf>,
    entries: Vec<Entry>,
}

impl Family {
    /// Families are ranked by their recordings, then by their files, and then by their values.
    fn size(&self) -> [usize; 3] {
        let values = self.entries.iter().map(|entry| entry.recording.values.len()).sum();
        [self.entries.len(), self.files.len(), values]
    }

    fn admits(&self, file: &Path, recording: &Recording) -> bool {
        Format::of_path(&self.files[0]) == Format::of_path(file)
            && are_alike(&self.entries[0].recording, recording)
    }
}

fn add_to_family(families: &mut Vec<Family>, file: PathBuf, entries: Vec<Entry>) {
    match families.iter_mut().find(|family| family.admits(&file, &entries[0].recording)) {
        Some(family) => {
            family.files.push(file);
            family.entries.extend(entries);
        }
        None => families.push(Family { files: vec![file], entries }),
    }
}

/// Marker sets may differ by up to a third, since a study uses what they share.
fn are_alike(a: &Recording, b: &Recording) -> bool {
    let [names_of_a, names_of_b] = [a, b].map(bare_names);
    let shared = names_of_a.intersection(&names_of_b).count();
    let in_either = names_of_a.union(&names_of_b).count();
    shared == in_either || (a.has_markers() && 3 * shared >= 2 * in_either)
}

/// The names of the channels in use, without their units and without the person's name.
fn bare_names(recording: &Recording) -> BTreeSet<&str> {
    let used = recording.channels.iter().filter(|channel| !channel.is_aside);
    used.filter_map(|channel| channel.bare_name().rsplit(':').next()).collect()
}
