//! Proposes which files and tables a manifest names, and what their names say.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use nnksc_config::{Draft, Key};
use nnksc_ingest::NamePattern;

use crate::findings::preamble;
use crate::paths::{common_ancestor, patterns, relative};
use crate::proposal::{Mark, Proposal};
use crate::survey::Survey;
use crate::tables::Table;
use crate::{alignment, reading};
use nnksc_names::{Known, Naming};

const NAMING_HELP: [&str; 2] = [
    "the names do not show what each {?} is. Write {label} for the class, {subject} for the",
    "person, {sensor} for files of one recording, and any other word, such as {trial}, for the rest.",
];

/// The files with each table that was found, and then without. `folder` is the manifest's.
pub(crate) fn propose<'s>(
    survey: &'s Survey,
    folder: &'s Path,
) -> impl Iterator<Item = Proposal> + 's {
    let with_none = |tables: &'s [Table]| tables.iter().map(Some).chain([None]);
    with_none(&survey.tables.of_segments).flat_map(move |segment_table| {
        with_none(&survey.tables.of_labels)
            .map(move |label_table| with_tables(survey, folder, label_table, segment_table))
    })
}

fn with_tables(
    survey: &Survey,
    folder: &Path,
    label_table: Option<&Table>,
    segment_table: Option<&Table>,
) -> Proposal {
    let tables = || segment_table.into_iter().chain(label_table);
    let used: Vec<_> = tables().map(|table| table.path.clone()).collect();
    let mut known = Known {
        labels: survey.known.labels || tables().any(|table| table.known.labels),
        people: survey.known.people || tables().any(|table| table.known.people),
    };
    let is_joined_by_fields = tables().any(|table| table.is_joined_by_fields);
    known.people &= !is_joined_by_fields;
    let naming_with = |known| {
        let layout = survey.layout.as_ref();
        layout.map(|layout| layout.naming(known, is_joined_by_fields)).unwrap_or_default()
    };
    let mut naming = naming_with(known);
    let unread = survey.tables.unread.first().filter(|_| !known.labels && !naming.has_label);
    if unread.is_some() {
        known.labels = true;
        naming = naming_with(known);
    }

    let mut proposal = naming_files(survey, &used, &naming, folder);
    let folders: BTreeSet<_> = survey.files.iter().map(|file| file.path.parent()).collect();
    let has_named_labels = naming.has_label || naming.marked.is_some() || survey.layout.is_none();
    proposal.has_labels =
        known.labels || has_named_labels || (folders.len() > 1 && !naming.has_other_folders);
    if naming.has_other_folders && !proposal.has_labels {
        proposal.set(Key::DATA_LABELS, false, "No class is found. The folders' names are none.");
    }
    proposal.has_table_of_people = tables().any(|table| table.may_hold_people);
    proposal.are_classes_open = naming.marked.is_some() && !naming.has_label && !known.labels;
    add_name(&mut proposal, naming);
    alignment::add_key(&mut proposal, survey);
    reading::add_keys(&mut proposal, survey);
    if let Some(Table { path, .. }) = label_table {
        proposal.set(Key::DATA_LABELS, relative(path, folder), "Each recording's class.");
    }
    if let Some(table) = segment_table {
        add_spans(&mut proposal, table, folder);
    } else if let Some(file) = unread {
        ask_for_spans(&mut proposal, &relative(file, folder));
    }
    let shapes_samples = |mark: &Mark| ![Key::DATA_NAME, Key::DATA_ALIGN].contains(&mark.key);
    proposal.are_classes_open |= proposal.marks.iter().any(shapes_samples);
    proposal.draft.preamble = preamble(survey, &used, folder);
    proposal
}

fn add_name(proposal: &mut Proposal, Naming { pattern, marked, findings, .. }: Naming) {
    if let Some(pattern) = pattern {
        proposal.set(Key::DATA_NAME, pattern, &findings.join(" "));
    }
    if let Some(marked) = marked {
        let comments = [NAMING_HELP.map(str::to_owned).to_vec(), findings].concat();
        proposal.mark(Key::DATA_NAME, marked, &comments);
    }
}

fn add_spans(proposal: &mut Proposal, Table { path, columns, .. }: &Table, folder: &Path) {
    let comment = "Where each movement starts and ends.";
    proposal.set(Key::SEGMENT_TABLE, relative(path, folder), comment);
    if columns.iter().any(|column| column == Draft::OPEN_VALUE) {
        let comments = [
            "the table has no header. Name each \"?\" as \"label\", \"recording\", a field of data.name,",
            "\"start_frame\", \"end_frame\", \"start_time\" or \"end_time\", or with any other word.",
        ];
        proposal.mark(Key::SEGMENT_COLUMNS, columns.clone(), &comments);
    } else if !columns.is_empty() {
        let comment =
            "The table has no header. Its columns are told by the files' names and lengths.";
        proposal.set(Key::SEGMENT_COLUMNS, columns.clone(), comment);
    }
}

fn ask_for_spans(proposal: &mut Proposal, file: &str) {
    let comments = [
        format!("{file} seems to hold the labels, in a form that is not read."),
        "Save it as a table of recording,start_frame,end_frame,label and name that here. If it has".to_owned(),
        "a label for each whole recording, remove this line and name a table of id,label as data.labels.".to_owned(),
    ];
    proposal.mark(Key::SEGMENT_TABLE, Draft::OPEN_VALUE, &comments);
}

fn naming_files(survey: &Survey, tables: &[PathBuf], naming: &Naming, folder: &Path) -> Proposal {
    let files: Vec<_> = survey.files.iter().map(|file| file.path.clone()).collect();
    let found = naming.pattern.as_ref().and_then(|pattern| NamePattern::parse(pattern).ok());
    let name = survey.given_name.as_ref().or(found.as_ref());
    let patterns_of = |files: &[PathBuf]| patterns(files, tables, name, folder);
    let mut proposal = Proposal::default();
    if let Some((train, test)) = fixed_split(&files) {
        proposal.set(Key::DATA_TRAIN, patterns_of(&train), "A fixed split, as the names suggest.");
        proposal.set(Key::DATA_TEST, patterns_of(&test), "");
    } else {
        let comment =
            "They are split into train, tune and test. People, where known, are kept apart.";
        proposal.set(Key::DATA_PATH, patterns_of(&files), comment);
    }
    proposal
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
