//! Proposes which files and tables a manifest names.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use nnksc_config::{Draft, Key};
use nnksc_core::{count_of, some_of};

use super::paths::{common_ancestor, patterns, relative};
use super::survey::Survey;

/// The reasons for more files than this would bury the manifest's keys.
const MAX_LISTED_FILES: usize = 20;

/// The files with each table that was found, and then without. `folder` is the manifest's.
pub(super) fn propose(survey: &Survey, folder: &Path) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for segment_table in survey.segment_tables.iter().map(Some).chain([None]) {
        for label_table in survey.label_tables.iter().map(Some).chain([None]) {
            drafts.push(with_tables(survey, folder, label_table, segment_table));
        }
    }
    drafts
}

fn with_tables(
    survey: &Survey,
    folder: &Path,
    label_table: Option<&PathBuf>,
    segment_table: Option<&PathBuf>,
) -> Draft {
    let used: Vec<_> = segment_table.into_iter().chain(label_table).cloned().collect();
    let mut draft = naming_files(&survey.files, &used, folder);
    if let Some(table) = label_table {
        draft = draft.set(Key::DATA_LABELS, relative(table, folder), "Each recording's class.");
    }
    if let Some(table) = segment_table {
        let comment = "Where each movement starts and ends.";
        draft = draft.set(Key::SEGMENT_TABLE, relative(table, folder), comment);
    }
    draft.preamble = preamble(survey, &used, folder);
    draft
}

fn preamble(survey: &Survey, used_tables: &[PathBuf], folder: &Path) -> Vec<String> {
    let Survey { files, entries, label_tables, segment_tables, left_out } = survey;
    let mut lines = vec![
        format!(
            "{} in {}, with the channels {}.",
            count_of(entries.len(), "recording"),
            count_of(files.len(), "file"),
            some_of(entries[0].recording.names())
        ),
        "Paths are relative to this file. Remove the # before a key to try it.".to_owned(),
    ];
    for (file, reason) in left_out.iter().take(MAX_LISTED_FILES) {
        lines.push(format!("Left out: {}, as {reason}.", relative(file, folder)));
    }
    let tables = label_tables.iter().chain(segment_tables);
    for table in tables.filter(|table| !used_tables.contains(table)) {
        lines.push(format!("Not used: the table {}.", relative(table, folder)));
    }
    lines
}

fn naming_files(files: &[PathBuf], tables: &[PathBuf], folder: &Path) -> Draft {
    let patterns_of = |files: &[PathBuf]| patterns(files, tables, folder);
    match fixed_split(files) {
        Some((train, test)) => Draft::default()
            .set(Key::DATA_TRAIN, patterns_of(&train), "A fixed split, as the names suggest.")
            .set(Key::DATA_TEST, patterns_of(&test), ""),
        None => {
            let comment = "They are split at random into train, tune and test.";
            Draft::default().set(Key::DATA_PATH, patterns_of(files), comment)
        }
    }
}

/// The training files and the test files, if each file's path says which of the two it is.
fn fixed_split(files: &[PathBuf]) -> Option<(Vec<PathBuf>, Vec<PathBuf>)> {
    let common = common_ancestor(files);
    let says = |file: &Path, word: &str| {
        file.strip_prefix(common).is_ok_and(|rest| rest.iter().any(|name| has_word(name, word)))
    };
    if files.iter().any(|file| says(file, "train") == says(file, "test")) {
        return None;
    }
    let (train, test): (Vec<_>, Vec<_>) =
        files.iter().cloned().partition(|file| says(file, "train"));
    (!train.is_empty() && !test.is_empty()).then_some((train, test))
}

fn has_word(name: &OsStr, word: &str) -> bool {
    name.to_string_lossy().to_lowercase().split(['_', '-', '.', ' ']).any(|part| part == word)
}
