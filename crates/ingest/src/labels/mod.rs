//! What recordings are labelled: in their own files, or by a table.

mod bounds;
mod columns;
mod fields;
mod ids;
mod kind;
mod spans;
mod table;
mod unnamed_spans;

pub use kind::{TableKind, kind_of_table};
pub use spans::SpanTable;
pub use table::LabelTable;
pub use unnamed_spans::span_columns;

use std::collections::{HashMap, HashSet};

use nnksc_core::{Error, Progress, Result};
use nnksc_tables::names::composed;

use crate::{Entry, SourceFile};

/// What stands in a cell for a label that is missing.
const MISSING_MARKS: [&str; 7] = ["", "?", "NA", "N/A", "#N/A", "NaN", "nan"];

/// Gives the label that each recording came with, or why it has none. It gives `None` if no
/// recording has one.
pub fn labels_of_recordings(
    entries: &[Entry],
    files: &[SourceFile],
) -> Option<Vec<Result<String>>> {
    let has_labels =
        |entry: &Entry| entry.recording.label.is_some() || !entry.origin.stretches.is_empty();
    let labels = || entries.iter().map(|entry| label_in_file(entry, files)).collect();
    entries.iter().any(has_labels).then(labels)
}

/// Gives one spelling for "S1" and "s1", and for "07" and "7".
pub fn canonical_spelling(name: &str) -> String {
    name.parse::<f64>().map_or(name.to_lowercase(), |number| number.to_string())
}

/// Whether a cell is empty, or marks a value as missing.
pub fn is_missing(label: &str) -> bool {
    MISSING_MARKS.contains(&label)
}

fn label_in_file(entry: &Entry, files: &[SourceFile]) -> Result<String> {
    let stretches = &entry.origin.stretches;
    let first_label = stretches.first().map(|(_, label)| label);
    let change = stretches.iter().find(|(_, label)| Some(label) != first_label);
    let error = match (&entry.recording.label, change) {
        (Some(label), None) if !is_missing(label) => return Ok(composed(label)),
        (_, Some((frames, _))) => Error::new(
            "the label changes within the recording",
            "cut it where the label changes with segment.by = \"table\", or name a label table as data.labels",
        )
        .at(format_args!("frame {}", frames.start + 1)),
        _ => Error::new(
            format!("recording \"{}\" has no label, though others have", entry.recording.id),
            "give it a label, or set data.labels = false to learn without labels",
        ),
    };
    Err(error.at(entry.place(files)))
}

/// Warns of labels that differ only in spelling. "a" and "A" can be two handwritten letters, so
/// they stay two classes.
pub fn warn_of_near_twins(labels: &[Result<String>], progress: &dyn Progress) {
    let mut spellings = HashMap::new();
    let mut distinct = HashSet::new();
    for label in labels.iter().flatten().filter(|label| distinct.insert(*label)) {
        if let Some(other) = spellings.insert(canonical_spelling(label), label) {
            progress.warn(&format!("the labels \"{other}\" and \"{label}\" are two classes"));
        }
    }
}
