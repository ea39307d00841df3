//! A report's results, and what they are measured on, in words.

use nnksc_report::{NotedTable, Table};
use nnksc_scores::words::{self, TextTable, interval, percent};
use nnksc_scores::{Classification, GroupScore, ResultRow, SplitScore};
use nnksc_study::Study;

use crate::order::natural_order;

/// Gives the few figures that matter most, each with its meaning.
pub(crate) fn headlines(
    ResultRow { mean, classification, .. }: &ResultRow,
) -> Vec<(String, String)> {
    let scores = classification.as_ref();
    let figures = [
        (mean.accuracy.map(percent), "test accuracy"),
        (scores.map(|scores| interval(scores.accuracy_interval)), "is its 95% interval"),
        (scores.map(|scores| percent(scores.balanced_accuracy)), "balanced accuracy"),
        (mean.atoms.map(|atoms| format!("{atoms:.0}")), "prototypes"),
        (mean.atoms_per_code.map(|atoms| format!("{atoms:.1}")), "of them describe a recording"),
        (
            mean.reconstruction_error.map(|error| percent(1.0 - error)),
            "of a recording is explained",
        ),
    ];
    figures
        .into_iter()
        .filter_map(|(figure, meaning)| Some((figure?, meaning.to_owned())))
        .collect()
}

pub(crate) fn tables(study: &Study, rows: &[ResultRow]) -> Vec<NotedTable> {
    let group_column = study.group_column.as_deref();
    let mut tables = Vec::new();
    if let Some(accuracies) = words::accuracy_table(rows) {
        tables.push(noted(accuracies, &words::accuracy_notes(rows, group_column)));
    }
    if let Some(scores) = &rows[0].classification {
        tables.extend(breakdown(scores).map(|table| noted(table, &[])));
    }
    tables.push(noted(words::dictionary_table(rows), &words::dictionary_notes(&rows[0])));
    tables
}

fn noted(TextTable { header, rows }: TextTable, notes: &[String]) -> NotedTable {
    let header = header.into_iter().map(String::from).collect();
    NotedTable { table: Table { header, rows, first_number: 1 }, note: notes.join(" ") }
}

/// The model's scores by class, by group and by split, where there are several.
fn breakdown(scores: &Classification) -> impl Iterator<Item = TextTable> {
    let of_group = |score: &GroupScore| {
        vec![score.group.clone(), score.tested.to_string(), percent(score.accuracy)]
    };
    let of_split = |score: &SplitScore| {
        vec![
            score.split.to_string(),
            score.tested.to_string(),
            score.accuracy.map(percent).unwrap_or_default(),
            percent(score.balanced_accuracy),
        ]
    };
    let mut tables = [
        words::class_table(&scores.per_class),
        TextTable {
            header: vec!["group", "tests", "accuracy"],
            rows: scores.per_group.iter().map(of_group).collect(),
        },
        TextTable {
            header: vec!["split", "tests", "accuracy", "balanced accuracy"],
            rows: scores.per_split.iter().map(of_split).collect(),
        },
    ];
    tables.iter_mut().for_each(|table| table.rows.sort_by(|a, b| natural_order(&a[0], &b[0])));
    tables.into_iter().filter(|table| table.rows.len() > 1)
}

pub(crate) fn protocol(study: &Study) -> String {
    let kind = nnksc_commands::protocol::in_words(study);
    format!("Scores are on recordings that the model never saw, by {kind}.")
}
