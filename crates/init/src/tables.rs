//! Finds a study's tables of labels and of spans among its files, or beside its folder.

use std::path::{Path, PathBuf};

use nnksc_ingest::{
    Entry, Format, SourceFile, TableKind, ending, kind_of_table, span_columns, stem,
};

use nnksc_names::{Known, means_class, words};
use nnksc_tables::people::{means_kind_of_person, means_person, names_a_person};

/// A table of labels or segments is far smaller.
const MAX_TABLE_BYTES: usize = 8 << 20;
/// More tables of one kind are each about one recording, and not about the study.
pub(crate) const MAX_TABLES: usize = 5;
/// A file with one of these words in its name, and no number, is about the recordings.
const TABLE_WORDS: [&str; 8] =
    ["label", "labels", "annotation", "annotations", "segments", "spans", "groundtruth", "truth"];
/// BIDS keeps such tables beside the recordings.
const SIDECARS: [&str; 5] = ["channels", "events", "scans", "sessions", "participants"];

#[derive(Clone)]
pub(crate) struct Table {
    pub path: PathBuf,
    /// The names of its columns, if it has no header.
    pub columns: Vec<String>,
    pub known: Known,
    /// Whether its rows may name recordings by the fields of their names.
    pub is_joined_by_fields: bool,
    /// Whether a column is named for people, or there is one to spare beside the ids and the labels.
    pub may_hold_people: bool,
}

#[derive(Default)]
pub(crate) struct Tables {
    pub of_labels: Vec<Table>,
    pub of_segments: Vec<Table>,
    /// Files that their names show to be about labels, though they are no table that is read.
    pub unread: Vec<PathBuf>,
    /// Files that describe one recording each, or the people.
    pub sidecars: Vec<PathBuf>,
    /// Files that may be spans with no header, which only the recordings can show.
    undecided: Vec<SourceFile>,
}

impl Tables {
    /// Takes the tables out of `files`, which are those at `path`.
    pub fn take_from(files: &mut Vec<SourceFile>, path: &Path) -> Self {
        let mut tables = Self::default();
        let is_named = |file: &&SourceFile| is_named_as_table(&file.path);
        let go_by_name = files.iter().filter(is_named).count() <= MAX_TABLES;
        files.retain(|file| !tables.take(file, go_by_name));
        if tables.of_labels.is_empty() && tables.of_segments.is_empty() {
            for file in beside(path).iter().filter_map(|path| SourceFile::open(path).ok()) {
                tables.take(&file, false);
            }
        }
        for list in [&mut tables.of_labels, &mut tables.of_segments] {
            if list.len() > MAX_TABLES {
                tables.sidecars.extend(list.drain(..).map(|table| table.path));
            }
        }
        tables
    }

    /// Notes a file if it is a table, and says whether it is.
    fn take(&mut self, file: &SourceFile, go_by_name: bool) -> bool {
        let is_small = file.bytes.len() <= MAX_TABLE_BYTES;
        let kind = match Format::of_path(&file.path) {
            _ if is_sidecar(&file.path) => {
                self.sidecars.push(file.path.clone());
                return true;
            }
            Some(Format::Csv) if is_small && !may_have_words(file) => None,
            Some(Format::Csv | Format::Parquet | Format::Xlsx) if is_small => kind_of_table(file),
            _ => None,
        };
        match kind {
            Some(TableKind::Labels) => self.of_labels.push(Table::of_labels(file)),
            Some(TableKind::Segments) => self.of_segments.push(Table::of_segments(file)),
            None if is_named_as_labels(&file.path)
                || (go_by_name && is_named_as_table(&file.path)) =>
            {
                self.undecided.push(file.clone());
            }
            None => return false,
        }
        true
    }

    /// Looks for spans with no header, also among `others`, which are no recordings of the study.
    /// The entries have their fields.
    pub fn settle(&mut self, others: &[SourceFile], entries: &[Entry]) {
        for file in std::mem::take(&mut self.undecided) {
            if let Some(table) = Table::of_bare_spans(&file, entries) {
                self.of_segments.push(table);
            } else if is_named_as_labels(&file.path) {
                self.of_labels.push(Table::of_labels(&file));
            } else {
                self.unread.push(file.path);
            }
        }
        self.of_segments
            .extend(others.iter().filter_map(|file| Table::of_bare_spans(file, entries)));
    }
}

impl Table {
    fn of_labels(file: &SourceFile) -> Self {
        let names_people = header_has(file, is_about_people);
        let is_joined_by_fields = names_people && !header_names_recordings(file);
        let known = Known { labels: true, people: names_people && !is_joined_by_fields };
        let may_hold_people = names_people || !is_text(file) || header_cells(file).len() > 2;
        let path = file.path.clone();
        Self { path, columns: Vec::new(), known, is_joined_by_fields, may_hold_people }
    }

    fn of_segments(file: &SourceFile) -> Self {
        let mut table = Self::of_labels(file);
        table.known.labels = !is_text(file) || header_has(file, means_class);
        table.may_hold_people = table.known.people;
        table
    }

    fn of_bare_spans(file: &SourceFile, entries: &[Entry]) -> Option<Self> {
        if !is_text(file) || file.bytes.len() > MAX_TABLE_BYTES {
            return None;
        }
        let columns = span_columns(file, entries)?;
        let known = Known { labels: true, people: false };
        let path = file.path.clone();
        Some(Self { path, columns, known, is_joined_by_fields: true, may_hold_people: false })
    }
}

fn is_text(file: &SourceFile) -> bool {
    Format::of_path(&file.path) == Some(Format::Csv)
}

fn is_about_people(word: &str) -> bool {
    means_person(word) || means_kind_of_person(word)
}

/// The cells of a text file's first line.
fn header_cells(file: &SourceFile) -> Vec<String> {
    let text = if is_text(file) { file.text() } else { "".into() };
    let cells = text.lines().take(1).flat_map(|line| line.split([',', ';', '\t']));
    cells.map(str::to_owned).collect()
}

fn header_has(file: &SourceFile, fits: fn(&str) -> bool) -> bool {
    header_cells(file).iter().flat_map(|cell| words(cell)).any(|word| fits(&word))
}

/// The "id" of "subject_id" names no recording.
fn header_names_recordings(file: &SourceFile) -> bool {
    let others = header_cells(file).into_iter().filter(|cell| !names_a_person(cell));
    let mut words = others.flat_map(|cell| words(&cell));
    words.any(|word| ["id", "recording", "file", "filename", "path", "name"].contains(&&*word))
}

/// A table that is known by its columns has words in it. This spares the reading of bare numbers.
fn may_have_words(file: &SourceFile) -> bool {
    file.bytes
        .iter()
        .any(|byte| !byte.is_ascii() || (byte.is_ascii_alphabetic() && !b"eE".contains(byte)))
}

/// A column of bare labels shows only by its file's name.
fn is_named_as_labels(path: &Path) -> bool {
    let stem = stem(path).to_lowercase();
    ["labels", "label", "classes"].contains(&stem.as_str())
        || (stem == "y" && ending(path) == "npy")
}

fn is_named_as_table(path: &Path) -> bool {
    let stem = stem(path);
    let is_table = matches!(Format::of_path(path), Some(Format::Csv | Format::Xlsx));
    is_table
        && !stem.contains(|letter: char| letter.is_ascii_digit())
        && words(&stem).iter().any(|word| TABLE_WORDS.contains(&word.as_str()))
}

fn is_sidecar(path: &Path) -> bool {
    let stem = stem(path);
    let suffix = stem.rsplit('_').next().unwrap_or_default();
    let is_bids = stem.starts_with("sub-") || stem == "participants";
    is_bids && ending(path) == "tsv" && SIDECARS.contains(&suffix)
}

/// The tables often lie next to the recordings' folder, as "labels.csv" or "FOLDER-spans.csv".
fn beside(path: &Path) -> Vec<PathBuf> {
    let parent = if path.is_dir() { path.join("..") } else { path.with_file_name(".") };
    let folder = path.canonicalize().map(|path| words(&stem(&path))).unwrap_or_default();
    let is_about_folder = |file: &PathBuf| {
        let name = words(&stem(file));
        let rest = name.strip_prefix(folder.as_slice()).unwrap_or(&name);
        matches!(rest, [_]) && is_named_as_table(file)
    };
    let entries = parent.read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).filter(is_about_folder).collect();
    files.sort();
    files
}
