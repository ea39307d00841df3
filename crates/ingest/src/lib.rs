//! Reads users' files and tables into recordings, labels and distance matrices.
//!
//! Parsers get their bytes from a [`SourceFile`] and touch no file themselves, so that what is
//! hashed for the cache is exactly what was parsed.

mod collect;
mod columns;
mod csv;
mod groups;
mod ids;
mod label_columns;
mod label_table;
mod labels;
mod layout;
mod matrix;
mod number;
mod sources;
mod table;
mod ts;

pub use collect::collect;
pub use groups::{Groups, find_groups};
pub use label_table::LabelTable;
pub use labels::labels_of_recordings;
pub use matrix::{ForeignMatrix, Values, read_matrix};
pub use sources::{SourceFile, find_files};

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use nnksc_core::{Error, Progress, Recording, Result};
use unicode_normalization::UnicodeNormalization;

/// What to do at an empty cell, a NaN or an infinity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gaps {
    Refuse,
    /// Keep them as NaN, to describe a file as it is.
    Keep,
}

/// A recording, with what else its file said about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub recording: Recording,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    /// The file's position among those read.
    pub file: usize,
    /// For a file of several recordings, the line of this one.
    pub line: Option<usize>,
    /// Time, counter, label and text columns, which are not channels.
    pub other_columns: Vec<String>,
    /// The name and the value of each text column that holds one value throughout.
    pub notes: Vec<(String, String)>,
    /// The line at which a label column first changes its value.
    pub label_changes_at: Option<usize>,
}

impl Origin {
    /// "walk.csv", or "takes.ts, line 14".
    pub fn place(&self, files: &[SourceFile]) -> String {
        let path = files[self.file].path.display();
        self.line.map_or(path.to_string(), |line| format!("{path}, line {line}"))
    }
}

/// The endings that can be read.
const ENDINGS: [&str; 2] = ["csv", "ts"];

/// The recordings of some files, each with its channels in its file's order.
/// `progress` advances by each file's bytes.
pub fn read_all(files: &[SourceFile], gaps: Gaps, progress: &dyn Progress) -> Result<Vec<Entry>> {
    // Not a parallel iterator: a thread that waits for polars' pool would take on one more file
    // after another, until its stack ran out.
    let next = AtomicUsize::new(0);
    let by_thread = rayon::broadcast(|_| {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let parsed = claimed.take_while(|&file| file < files.len()).map(|file| {
            let entries = read(&files[file], gaps);
            progress.advance(files[file].bytes.len() as u64);
            (file, entries)
        });
        parsed.collect::<Vec<_>>()
    });
    let mut all = Vec::new();
    for (file, entries) in by_thread.into_iter().flatten().collect::<BTreeMap<_, _>>() {
        for mut entry in entries? {
            entry.origin.file = file;
            all.push(entry);
        }
    }
    Ok(all)
}

fn read(file: &SourceFile, gaps: Gaps) -> Result<Vec<Entry>> {
    let entries = match sources::ending(&file.path).as_str() {
        "ts" => ts::parse(&file.text(), &file.name, gaps),
        "csv" => csv::parse(&file.text(), &file.name, gaps).map(|entry| vec![entry]),
        _ => Err(Error::new("this kind of file cannot be read", "give a .csv or a .ts file")),
    };
    entries.map_err(|error| error.in_file(&file.path))
}

/// "é" can be one code point or two, and macOS writes file names with two. Names are compared
/// in the first form.
fn composed(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { name.nfc().collect() }
}

/// Excel's "CSV (Macintosh)" ends lines with a carriage return alone.
fn line_end_of(text: &str) -> char {
    if text.contains('\n') { '\n' } else { '\r' }
}

/// The name of a channel in a file that names none.
fn numbered_channel(position: usize) -> String {
    format!("dim_{position}")
}

#[cfg(test)]
mod tests;
