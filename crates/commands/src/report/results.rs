//! A report's results, and what they are measured on, in words.

use nnksc_core::count_of;
use nnksc_report::Table;
use nnksc_scores::ResultRow;
use nnksc_study::Study;

use super::percent;

const HEADER: [&str; 7] =
    ["method", "accuracy", "reconstruction error", "atoms", "in a code", "worst SP", "worst DS"];

/// Gives the few figures that matter most, each with its meaning.
pub(super) fn headlines(ResultRow { mean, .. }: &ResultRow) -> Vec<(String, String)> {
    let figures = [
        (mean.accuracy.map(percent), "test accuracy"),
        (mean.atoms.map(|atoms| format!("{atoms:.0}")), "prototypes"),
        (mean.atoms_per_code.map(one_decimal), "of them describe a recording"),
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

pub(super) fn table(rows: &[ResultRow]) -> Table {
    Table {
        header: HEADER.map(String::from).into(),
        rows: rows.iter().map(cells).collect(),
        first_number: 1,
    }
}

fn cells(row: &ResultRow) -> Vec<String> {
    let mean = &row.mean;
    let with_deviation = |share: f64, deviation: Option<f64>| match deviation {
        Some(deviation) if row.splits > 1 => {
            format!("{:.1} ± {}", 100.0 * share, percent(deviation))
        }
        _ => percent(share),
    };
    let figures = [
        mean.accuracy.map(|accuracy| with_deviation(accuracy, row.accuracy_std)),
        mean.reconstruction_error.map(|error| with_deviation(error, row.reconstruction_error_std)),
        mean.atoms.map(one_decimal),
        mean.atoms_per_code.map(one_decimal),
        mean.worst_sp.map(one_decimal),
        mean.worst_ds.map(percent),
    ];
    let caveat = if mean.converged { "" } else { " (did not converge)" };
    let mut cells = vec![format!("{}{caveat}", row.method)];
    cells.extend(figures.map(|figure| figure.unwrap_or("–".to_owned())));
    cells
}

fn one_decimal(value: f64) -> String {
    format!("{value:.1}")
}

pub(super) fn protocol(study: &Study) -> String {
    let splits = count_of(study.folds.len(), "split");
    let kind = match (study.samples.training_count, study.manifest().protocol.folds) {
        (Some(_), _) => "the data's own split".to_owned(),
        (None, Some(folds)) => format!("{folds}-fold cross-validation ({splits})"),
        (None, None) => format!("{splits} at random"),
    };
    let bridge =
        if study.folds.len() > 1 { ", as means ± standard deviations. The first" } else { ". It" };
    let learned = study.folds[0].learned().count();
    let tested = study.folds[0].split.test.len();
    format!(
        "Scores are on recordings that the model never saw, by {kind}{bridge} has {learned} to \
         learn from and {tested} to test. SP counts the atoms that a class uses, and DS is an \
         atom's weight on its own class."
    )
}
