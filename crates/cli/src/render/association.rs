use nnksc_core::count_of;
use nnksc_pipeline::{Experiment, Fit, Quality};

use super::run::stages;
use super::{percent, table};

pub fn experiment(experiment: &Experiment) -> String {
    let mut parts = vec![
        format!("{}, {}", experiment.data, count_of(experiment.patterns, "pattern")),
        stages(&experiment.stages),
    ];
    if let Some(first) = experiment.results.first() {
        let (header, rows, first_number) = experiment.table();
        parts.push(table(
            &Vec::from_iter(header.iter().map(String::as_str)),
            &Vec::from_iter(first_number..header.len()),
            rows.into_iter(),
        ));
        parts.push(format!("Figures are medians over {}.", count_of(first.seeds, "seed")));
    }
    parts.join("\n\n") + "\n"
}

pub fn fit(fit: &Fit) -> String {
    let units = if fit.scaled { "standard deviations of each column" } else { "the table's units" };
    let rows = [
        ("method", Some(fit.method.to_owned())),
        ("patterns", Some(fit.patterns.to_string())),
        ("columns", Some(fit.columns.join(", "))),
        ("not used", fit.other_columns.first().map(|_| fit.other_columns.join(", "))),
        ("σ", fit.sigma.map(|own| format!("{own:.3}, in {units}"))),
        (
            "components",
            fit.components
                .map(|own| format!("{own}, which explain {}", percent(fit.explained, None))),
        ),
        (if fit.sigma.is_some() { "centres" } else { "units" }, Some(fit.centres.to_string())),
    ];
    table(
        &[],
        &[],
        rows.into_iter().filter_map(|(name, value)| Some(vec![name.to_owned(), value?])),
    ) + "\n"
}

pub fn quality(quality: &Quality) -> String {
    let rows = quality.columns.iter().map(|own| {
        [own.column.clone()]
            .into_iter()
            .chain([own.recall, own.nearest, own.deviation].map(|own| format!("{own:.4}")))
            .collect()
    });
    let share = quality.quality.map(|own| {
        format!(
            "Q: {} of the patterns lie within the contour of that area.\n",
            percent(Some(own), None)
        )
    });
    format!(
        "{}\n\nRMS errors when that column alone is hidden. They are fair only on rows that were not fitted.\n{}",
        table(&["column", "recall", "copying the nearest", "its deviation"], &[1, 2, 3], rows),
        share.unwrap_or_default()
    )
}
