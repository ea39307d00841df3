//! Gives each recording its label: from a table, from its own file, or from its folder's name.

use std::collections::{HashMap, HashSet};

use nnksc_core::{Error, Progress, Result};

use crate::{Entry, SourceFile, composed, label_table};

const MISSING_MARKS: [&str; 7] = ["", "?", "NA", "N/A", "#N/A", "NaN", "nan"];

pub enum LabelSource<'a> {
    Table(&'a SourceFile),
    /// The recordings' own labels. Where none has one, the names of their folders, provided that
    /// the first `training_files` lie in several: "train" and "test" are not classes.
    Recordings {
        training_files: usize,
    },
}

/// For each recording its label, or why it has none. `None` when the data are unlabelled.
pub fn assign_labels(
    entries: &[Entry],
    files: &[SourceFile],
    source: LabelSource,
    progress: &dyn Progress,
) -> Result<Option<Vec<Result<String>>>> {
    let labels = match source {
        LabelSource::Table(table) => label_table::join(table, entries, files, progress)
            .map_err(|e| e.in_file(&table.path))?,
        LabelSource::Recordings { .. } if entries.iter().any(|e| e.recording.label.is_some()) => {
            entries.iter().map(|entry| own_label(entry, files)).collect()
        }
        LabelSource::Recordings { training_files } => {
            let folder =
                |file: &SourceFile| file.path_parts().into_iter().nth_back(1).unwrap_or_default();
            let folders: Vec<_> = files.iter().map(folder).collect();
            if folders[..training_files].iter().collect::<HashSet<_>>().len() < 2 {
                return Ok(None);
            }
            entries.iter().map(|entry| Ok(folders[entry.origin.file].clone())).collect()
        }
    };
    warn_of_near_twins(&labels, progress);
    Ok(Some(labels))
}

pub(crate) fn is_missing(label: &str) -> bool {
    MISSING_MARKS.contains(&label)
}

fn own_label(entry: &Entry, files: &[SourceFile]) -> Result<String> {
    let error = match (&entry.recording.label, entry.origin.label_changes_at) {
        (Some(label), None) if !is_missing(label) => return Ok(composed(label)),
        (_, Some(line)) => Error::new(
            "the label changes within the recording",
            "save each movement in a file of its own, or name a label table as data.labels",
        )
        .at_line(line),
        _ => Error::new(
            format!("recording \"{}\" has no label, though others have", entry.recording.id),
            "give it a label, or set data.labels = false to learn without labels",
        ),
    };
    Err(error.at(entry.origin.place(files)))
}

/// "a" and "A" can be two handwritten letters, so they stay two classes.
fn warn_of_near_twins(labels: &[Result<String>], progress: &dyn Progress) {
    let mut spellings = HashMap::new();
    let mut distinct = HashSet::new();
    for label in labels.iter().flatten().filter(|label| distinct.insert(*label)) {
        let folded = label.parse::<f64>().map_or(label.to_lowercase(), |number| number.to_string());
        if let Some(other) = spellings.insert(folded, label) {
            progress.warn(&format!("the labels \"{other}\" and \"{label}\" are two classes"));
        }
    }
}
