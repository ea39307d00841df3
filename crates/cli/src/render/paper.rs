//! The paper's two tables, with the published figures beside ours.

use nnksc_commands::{Comparison, PaperRow, PaperStudy};
use nnksc_core::count_of;

use super::cells::{convergence, or_none, percent, table, tenths};
use crate::host::printable;

const PAPER: &str = "paper";
const ACCURACY_COLUMNS: [&str; 4] = ["accuracy", PAPER, "rec. error", PAPER];
const SPARSENESS_COLUMNS: [&str; 8] =
    ["best SP", PAPER, "worst SP", PAPER, "best DS", PAPER, "worst DS", PAPER];

pub fn comparison(Comparison { studies, .. }: &Comparison) -> String {
    let mut parts = Vec::new();
    if studies.iter().any(|study| !study.results.is_empty()) {
        parts.extend([
            "Table 1. Accuracy and reconstruction error on the test rows".to_owned(),
            figures_table(studies, &ACCURACY_COLUMNS, accuracy),
            "Table 2. Atoms that a class uses (SP), and an atom's weight on its own class (DS)"
                .to_owned(),
            figures_table(studies, &SPARSENESS_COLUMNS, sparseness),
            "Ours are means over the splits. The paper states no stopping rule, which is min_gain 0.\n\
             docs/paper.md explains where the figures differ."
                .to_owned(),
        ]);
    }
    parts.extend(studies.iter().map(input));
    parts.join("\n\n") + "\n"
}

fn accuracy(PaperRow { result, published, .. }: &PaperRow) -> Option<Vec<String>> {
    let error = result.mean.reconstruction_error.map(|error| format!("{:.2}%", 100.0 * error));
    Some(vec![
        percent(result.mean.accuracy, result.accuracy_std.filter(|_| result.splits > 1)),
        as_printed(published.accuracy),
        or_none(error),
        as_printed(published.reconstruction_error),
    ])
}

fn sparseness(PaperRow { result, published, .. }: &PaperRow) -> Option<Vec<String>> {
    let ours = &result.mean;
    let count = |atoms: Option<f64>| or_none(atoms.map(tenths));
    ours.best_sp?;
    Some(vec![
        count(ours.best_sp),
        count(published.best_sp),
        count(ours.worst_sp),
        count(published.worst_sp),
        percent(ours.best_ds, None),
        as_printed(published.best_ds),
        percent(ours.worst_ds, None),
        as_printed(published.worst_ds),
    ])
}

/// The paper gives percentages with up to two decimals.
fn as_printed(share: Option<f64>) -> String {
    or_none(share.map(|share| format!("{}%", (share * 1e4).round() / 100.0)))
}

/// A method with no `figures` has no row.
fn figures_table(
    studies: &[PaperStudy],
    columns: &[&str],
    figures: fn(&PaperRow) -> Option<Vec<String>>,
) -> String {
    let header = [&["data", "method", "min_gain"], columns, &[""]].concat();
    let rows = studies.iter().flat_map(|study| {
        let rows = study.results.iter().filter_map(|row| Some((row, figures(row)?)));
        rows.enumerate().map(|(position, (row, figures))| {
            let name = if position == 0 { study.name.clone() } else { String::new() };
            let min_gain = row.min_gain.map(|gain| gain.to_string()).unwrap_or_default();
            let method = vec![name, row.result.method.to_owned(), min_gain];
            [method, figures, vec![convergence(row.result.mean.converged)]].concat()
        })
    });
    table(&header, &Vec::from_iter(2..header.len() - 1), rows)
}

fn input(study: &PaperStudy) -> String {
    let state = match &study.missing {
        Some(path) => format!("left out, as {path} is not there"),
        None => count_of(study.results.first().map_or(0, |row| row.result.splits), "split"),
    };
    let title = printable(&format!("{} ({}): {state}. Its input:", study.name, study.manifest));
    study.source.lines().fold(title, |text, line| format!("{text}\n  {}", printable(line)))
}
