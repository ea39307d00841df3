//! A run's scores: first what a paper reports, then their parts, then the dictionary's figures.

use nnksc_scores::words::{self, TextTable, percent};
use nnksc_scores::{ClassScore, Classification, ResultRow};

use super::cells::{comma_separated, table};
use crate::host::printable;

/// Of more classes, groups or splits than this, those with the lowest scores are shown.
const MAX_SHOWN: usize = 12;

pub(super) fn scores(rows: &[ResultRow], group_column: Option<&str>) -> String {
    let mut parts = Vec::new();
    if let Some(accuracies) = words::accuracy_table(rows) {
        parts.push(with_notes(accuracies, &words::accuracy_notes(rows, group_column)));
    }
    if let Some(scores) = &rows[0].timeline {
        parts.push(with_notes(words::timeline_table(scores), &words::timeline_notes(scores)));
    }
    parts.extend(rows[0].classification.as_ref().map(|scores| breakdown(scores, group_column)));
    parts.push(with_notes(words::dictionary_table(rows), &words::dictionary_notes(&rows[0])));
    parts.join("\n\n")
}

fn with_notes(TextTable { header, rows }: TextTable, notes: &[String]) -> String {
    let table = table(&header, &Vec::from_iter(1..header.len()), rows.into_iter());
    let notes = Vec::from_iter(notes.iter().map(|note| printable(note)));
    if notes.is_empty() { table } else { format!("{table}\n\n{}", notes.join("\n")) }
}

/// The model's scores by class, by group and by split.
fn breakdown(scores: &Classification, group_column: Option<&str>) -> String {
    let mut notes = Vec::new();
    let recall = |class: &ClassScore| class.recall.unwrap_or(f64::INFINITY);
    if scores.per_class.len() > MAX_SHOWN {
        let count = scores.per_class.len();
        notes
            .push(format!("These have the lowest recall of {count} classes; --json has them all."));
    }
    if let Some(column) = group_column {
        let groups = scores.per_group.iter().map(|score| (score.group.clone(), score.accuracy));
        notes.extend(accuracies_by(column, groups.collect()));
    }
    let splits = scores.per_split.iter();
    let splits = splits.filter_map(|score| Some((score.split.to_string(), score.accuracy?)));
    notes.extend(accuracies_by("split", splits.collect()));
    with_notes(words::class_table(&shown(scores.per_class.clone(), recall)), &notes)
}

/// There is no line for a single score, which the table has already.
fn accuracies_by(kind: &str, scores: Vec<(String, f64)>) -> Option<String> {
    let which = match scores.len() {
        0 | 1 => return None,
        ..=MAX_SHOWN => String::new(),
        count => format!(", the lowest of {count}"),
    };
    let scores = shown(scores, |&(_, accuracy)| accuracy).into_iter();
    let listed = scores.map(|(name, accuracy)| format!("{name} ({})", percent(accuracy)));
    Some(format!("Accuracy by {kind}{which}: {}", comma_separated(listed)))
}

fn shown<T>(mut items: Vec<T>, score: impl Fn(&T) -> f64) -> Vec<T> {
    if items.len() > MAX_SHOWN {
        items.sort_by(|a, b| score(a).total_cmp(&score(b)));
        items.truncate(MAX_SHOWN);
    }
    items
}
