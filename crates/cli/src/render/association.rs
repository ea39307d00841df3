//! Experiments in pattern association, and the models of tables.

use nnksc_association::{Experiment, Fit, Quality};
use nnksc_core::count_of;

use super::cells::{named_values, percent, table};
use super::run::stages;

pub fn experiment(experiment: &Experiment) -> String {
    let mut parts = vec![
        format!("{}, {}", experiment.data, count_of(experiment.patterns, "pattern")),
        stages(&experiment.stages),
    ];
    if let Some(first) = experiment.results.first() {
        let (header, rows, first_number) = experiment.table();
        let header: Vec<_> = header.iter().map(String::as_str).collect();
        let numbers = Vec::from_iter(first_number..header.len());
        parts.push(table(&header, &numbers, rows.into_iter()));
        parts.push(format!("Figures are medians over {}.", count_of(first.seeds, "seed")));
    }
    parts.join("\n\n") + "\n"
}

pub fn fit(fit: &Fit) -> String {
    let mut rows = vec![
        ("method", fit.method.to_owned()),
        ("patterns", fit.patterns.to_string()),
        ("columns", fit.columns.join(", ")),
    ];
    if !fit.other_columns.is_empty() {
        rows.push(("not used", fit.other_columns.join(", ")));
    }
    if let Some(sigma) = fit.sigma {
        let units =
            if fit.scaled { "standard deviations of each column" } else { "the table's units" };
        rows.push(("σ", format!("{sigma:.3}, in {units}")));
    }
    if let Some(components) = fit.components {
        let explained = percent(fit.explained, None);
        rows.push(("components", format!("{components}, which explain {explained}")));
    }
    let centres = if fit.sigma.is_some() { "centres" } else { "units" };
    rows.push((centres, fit.centres.to_string()));
    named_values(rows) + "\n"
}

pub fn quality(quality: &Quality) -> String {
    let rows = quality.columns.iter().map(|errors| {
        let figures = [errors.recall, errors.nearest, errors.deviation];
        let mut cells = vec![errors.column.clone()];
        cells.extend(figures.map(|error| format!("{error:.4}")));
        cells
    });
    let mut text =
        table(&["column", "recall", "copying the nearest", "its deviation"], &[1, 2, 3], rows);
    text += "\n\nRMS errors when that column alone is hidden. They are fair only on rows that were not fitted.\n";
    if quality.quality.is_some() {
        let share = percent(quality.quality, None);
        text += &format!("Q: {share} of the patterns lie within the contour of that area.\n");
    }
    text
}
