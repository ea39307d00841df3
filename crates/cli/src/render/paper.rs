use nnksc_core::count_of;
use nnksc_pipeline::{Comparison, PaperRow, PaperStudy};

use super::{NONE, convergence, percent, table, tenths};
use crate::terminal::printable;

const PAPER: &str = "paper";

pub fn comparison(Comparison { studies, .. }: &Comparison) -> String {
    let mut parts = Vec::new();
    if studies.iter().any(|study| !study.results.is_empty()) {
        parts.extend([
            "Table 1. Accuracy and reconstruction error on the test rows".to_owned(),
            rows(studies, &["accuracy", PAPER, "rec. error", PAPER], accuracy),
            "Table 2. Atoms that a class uses (SP), and an atom's weight on its own class (DS)".to_owned(),
            rows(studies, &["best SP", PAPER, "worst SP", PAPER, "best DS", PAPER, "worst DS", PAPER], sparseness),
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
        error.unwrap_or(NONE.to_owned()),
        as_printed(published.reconstruction_error),
    ])
}

fn sparseness(PaperRow { result, published, .. }: &PaperRow) -> Option<Vec<String>> {
    let (ours, count) = (&result.mean, |count: Option<f64>| count.map_or(NONE.to_owned(), tenths));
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

fn as_printed(share: Option<f64>) -> String {
    share.map_or(NONE.to_owned(), |share| format!("{}%", (share * 1e4).round() / 100.0))
}

/// A method with no `figures` has no row.
fn rows(
    studies: &[PaperStudy],
    names: &[&str],
    figures: fn(&PaperRow) -> Option<Vec<String>>,
) -> String {
    let header = [&["data", "method", "min_gain"], names, &[""]].concat();
    let rows = studies.iter().flat_map(|study| {
        let rows = study.results.iter().filter_map(|row| Some((row, figures(row)?)));
        rows.enumerate().map(|(position, (row, figures))| {
            let data = if position == 0 { study.name.clone() } else { String::new() };
            let rule = row.min_gain.map(|gain| gain.to_string()).unwrap_or_default();
            let method = vec![data, row.result.method.to_owned(), rule];
            [method, figures, vec![convergence(row.result.mean.converged)]].concat()
        })
    });
    table(&header, &(2..header.len() - 1).collect::<Vec<_>>(), rows)
}

fn input(study: &PaperStudy) -> String {
    let state = match (&study.missing, study.results.first()) {
        (Some(path), _) => format!("left out, as {path} is not there"),
        (None, row) => count_of(row.map_or(0, |row| row.result.splits), "split"),
    };
    let title = printable(&format!("{} ({}): {state}. Its input:", study.name, study.manifest));
    study.source.lines().fold(title, |text, line| format!("{text}\n  {}", printable(line)))
}
