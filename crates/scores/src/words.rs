//! Results as tables and sentences, which the terminal, the report and the methods text share.

use nnksc_core::count_of;

use crate::classification::Classification;
use crate::series::{CHANCE, ResultRow};
use crate::tally::ClassScore;
use crate::text_table::or_none;
pub use crate::text_table::{TextTable, percent};
pub use crate::timeline_words::{
    boundary_errors, false_alarms, timeline_class_table, timeline_notes, timeline_table,
};

const NOT_CONVERGED: &str = "did not converge";
/// A smaller p is not written out.
const LEAST_SHOWN_P: f64 = 0.0001;

pub fn tenths(value: f64) -> String {
    format!("{value:.1}").trim_end_matches(".0").to_owned()
}

pub fn interval([low, high]: [f64; 2]) -> String {
    format!("{:.1} to {}", 100.0 * low, percent(high))
}

pub fn p_value(p_value: f64) -> String {
    match p_value {
        ..LEAST_SHOWN_P => format!("< {LEAST_SHOWN_P}"),
        ..0.001 => format!("{p_value:.4}"),
        _ => format!("{p_value:.3}"),
    }
}

/// Each method's accuracy, with chance below. There is none without labels.
pub fn accuracy_table(rows: &[ResultRow]) -> Option<TextTable> {
    let model = rows.first()?.classification.as_ref()?;
    let cells = |row: &ResultRow| {
        let scores = row.classification.as_ref()?;
        Some(vec![
            row.method.to_owned(),
            percent(row.mean.accuracy?),
            interval(scores.accuracy_interval),
            percent(scores.balanced_accuracy),
            scores.p_value.map(p_value).unwrap_or_default(),
            if row.mean.converged { "" } else { NOT_CONVERGED }.to_owned(),
        ])
    };
    let mut table = TextTable {
        header: vec!["method", "accuracy", "95% interval", "balanced accuracy", "p", ""],
        rows: rows.iter().filter_map(cells).collect(),
    };
    let [chance, balanced_chance] = [model.chance, model.balanced_chance].map(percent);
    let mut cells = vec![CHANCE.to_owned(), chance, String::new(), balanced_chance];
    cells.resize(table.header.len(), String::new());
    table.rows.push(cells);
    Some(table.without_empty_columns())
}

/// What the interval takes to be independent, such as "8 groups by subject".
pub fn units(scores: &Classification, group_column: Option<&str>) -> String {
    match group_column {
        Some(column) => format!("{} by {column}", count_of(scores.independent_units, "group")),
        None => count_of(scores.independent_units, "recording"),
    }
}

/// The sentences that explain [`accuracy_table`].
pub fn accuracy_notes(rows: &[ResultRow], group_column: Option<&str>) -> Vec<String> {
    let Some((model, baselines)) = rows.split_first() else { return Vec::new() };
    let Some(scores) = &model.classification else { return Vec::new() };
    let mut notes = vec![
        format!(
            "Scores are on the test rows of {}. The interval rests on {}.",
            count_of(model.splits, "split"),
            units(scores, group_column)
        ),
        "Chance always answers the commonest class. Balanced accuracy counts every class alike."
            .to_owned(),
    ];
    if model.on_given_spans {
        let whole_takes = match model.timeline {
            Some(_) => "The timeline's scores are for whole takes.",
            None => "To score whole takes, set evaluate.timeline = true.",
        };
        notes.push(format!(
            "Accuracy is for given spans, whose starts and ends are known. {whole_takes}"
        ));
    }
    if scores.p_value.is_some() {
        notes.push(format!("The p of {} is against shuffled labels.", model.method));
    }
    if !baselines.is_empty() {
        notes.push(format!("A baseline's p is for its difference from {}.", model.method));
    }
    if let Some(with_copies) = scores.accuracy_with_copies
        && scores.accuracy_with_copies != model.mean.accuracy
    {
        let with_copies = percent(with_copies);
        notes.push(format!(
            "With the test rows that copy training rows, accuracy is {with_copies}."
        ));
    }
    notes
}

pub fn class_table(classes: &[ClassScore]) -> TextTable {
    let cells = |class: &ClassScore| {
        vec![
            class.label.clone(),
            class.tested.to_string(),
            or_none(class.recall.map(percent)),
            if class.predicted > 0 {
                percent(class.precision)
            } else {
                "never predicted".to_owned()
            },
        ]
    };
    let header = vec!["class", "tests", "recall", "precision"];
    TextTable { header, rows: classes.iter().map(cells).collect() }
}

/// The figures of each method that has atoms, or clusters or components in their place.
pub fn dictionary_table(rows: &[ResultRow]) -> TextTable {
    let cells = |ResultRow { method, mean, .. }: &ResultRow| {
        let range = |best: Option<f64>, worst: Option<f64>, scale: f64, unit: &str| {
            or_none(best.zip(worst).map(|(best, worst)| {
                format!("{} / {}{unit}", tenths(scale * best), tenths(scale * worst))
            }))
        };
        Some(vec![
            if mean.converged { method.to_string() } else { format!("{method} ({NOT_CONVERGED})") },
            tenths(mean.atoms?),
            or_none(mean.atoms_per_code.map(tenths)),
            or_none(mean.reconstruction_error.map(percent)),
            range(mean.best_sp, mean.worst_sp, 1.0, ""),
            range(mean.test_best_sp, mean.test_worst_sp, 1.0, ""),
            range(mean.best_ds, mean.worst_ds, 100.0, "%"),
        ])
    };
    TextTable {
        header: vec!["dictionary", "atoms", "per code", "rec. error", "SP train", "SP test", "DS"],
        rows: rows.iter().filter_map(cells).collect(),
    }
}

/// The sentences that explain [`dictionary_table`].
pub fn dictionary_notes(ResultRow { mean, .. }: &ResultRow) -> Vec<String> {
    let mut notes = vec![
        "Per code: the atoms that describe a test recording. Rec. error: the share of it that they miss."
            .to_owned(),
    ];
    if mean.accuracy.is_some() {
        notes.push(
            "SP: the atoms that a class uses. DS: an atom's weight on its own class. Both best / worst."
                .to_owned(),
        );
    }
    if let Some(count) = mean.negative_eigenvalues.filter(|&count| count > 0.0) {
        let share = 100.0 * mean.negative_eigenvalue_share.unwrap_or(0.0);
        notes.push(format!(
            "Negative eigenvalues clipped: {} ({share:.2}% of the spectrum).",
            tenths(count)
        ));
    }
    notes
}
