//! A report's results and settings, in words.

use nnksc_coding::Params;
use nnksc_core::count_of;
use nnksc_report::Table;

use super::percent;
use crate::chosen::Chosen;
use crate::manifest::keys::{LABEL_RULE, START, name_of};
use crate::results::ResultRow;
use crate::run::Outcome;
use crate::study::Study;

pub(super) fn headlines(ResultRow { mean, .. }: &ResultRow) -> Vec<(String, String)> {
    let all = [
        (mean.accuracy.map(percent), "test accuracy"),
        (mean.atoms.map(|own| format!("{own:.0}")), "prototypes"),
        (mean.atoms_per_code.map(|own| format!("{own:.1}")), "of them describe a recording"),
        (mean.reconstruction_error.map(|own| percent(1.0 - own)), "of a recording is explained"),
    ];
    all.into_iter().filter_map(|(figure, meaning)| Some((figure?, meaning.to_owned()))).collect()
}

pub(super) fn results(rows: &[ResultRow]) -> Table {
    let cells = |row: &ResultRow| {
        let spread = |mean: Option<f64>, deviation: Option<f64>| {
            mean.map(|mean| {
                deviation
                    .filter(|_| row.splits > 1)
                    .map_or(percent(mean), |own| format!("{:.1} ± {}", 100.0 * mean, percent(own)))
            })
        };
        let counts = [row.mean.atoms, row.mean.atoms_per_code, row.mean.worst_sp]
            .map(|own| own.map(|own| format!("{own:.1}")));
        let shares = [
            spread(row.mean.accuracy, row.accuracy_std),
            spread(row.mean.reconstruction_error, row.reconstruction_error_std),
        ];
        let method = format!(
            "{}{}",
            row.method,
            if row.mean.converged { "" } else { " (did not converge)" }
        );
        let figures = shares.into_iter().chain(counts).chain([row.mean.worst_ds.map(percent)]);
        [method].into_iter().chain(figures.map(|own| own.unwrap_or("–".to_owned()))).collect()
    };
    let header = [
        "method",
        "accuracy",
        "reconstruction error",
        "atoms",
        "in a code",
        "worst SP",
        "worst DS",
    ];
    Table {
        header: header.map(String::from).into(),
        rows: rows.iter().map(cells).collect(),
        first_number: 1,
    }
}

pub(super) fn protocol(study: &Study) -> String {
    let (fold, splits) = (&study.folds[0], count_of(study.folds.len(), "split"));
    let kind = match (study.training_count(), study.manifest.protocol.folds) {
        (Some(_), _) => "the data's own split".to_owned(),
        (None, Some(folds)) => format!("{folds}-fold cross-validation ({splits})"),
        (None, None) => format!("{splits} at random"),
    };
    let more =
        if study.folds.len() > 1 { ", as means ± standard deviations. The first" } else { ". It" };
    format!(
        "Scores are on recordings that the model never saw, by {kind}{more} has {} to learn from and {} to test. SP counts the atoms that a class uses, and DS is an atom's weight on its own class.",
        fold.learned().count(),
        fold.split.test.len()
    )
}

pub(super) fn settings(study: &Study, outcome: &Outcome, params: &Params) -> Table {
    let row =
        |key: &str, value: String, source: &str| vec![key.to_owned(), value, source.to_owned()];
    let mut rows: Vec<_> = study
        .manifest
        .written()
        .filter(|own| !own.1.is_null())
        .map(|(key, value)| row(key, value.to_string(), "set"))
        .collect();
    rows.extend(
        Chosen::settled(&outcome.chosen)
            .into_iter()
            .map(|(key, values)| row(key, values, "chosen in training")),
    );
    let views = match outcome.data.views.len() {
        0 => study.views[0].recipe.iter().flat_map(|own| own.settings().clone()).collect(),
        count => vec![("distance.views".to_owned(), count_of(count, "view"))],
    };
    let usual = [
        ("model.alpha", params.alpha.to_string()),
        ("model.beta", params.beta.to_string()),
        ("model.sparsity", params.sparsity.to_string()),
        ("model.min_gain", params.min_gain.to_string()),
        (
            "model.atoms_per_class",
            params.atom_share.map_or("", |_| "at most ").to_owned()
                + &params.atoms_per_class.to_string(),
        ),
        ("model.lambda", params.lambda.to_string()),
        ("model.start", name_of(&START, params.starts_clustered).to_owned()),
        ("model.restarts", params.restarts.to_string()),
        ("model.label_rule", name_of(&LABEL_RULE, params.label_rule).to_owned()),
        ("evaluate.seed", study.manifest.protocol.seed.to_string()),
    ];
    for (key, value) in views.into_iter().chain(usual.map(|own| (own.0.to_owned(), own.1))) {
        if rows.iter().all(|own| own[0] != key) {
            rows.push(row(&key, value, "default"));
        }
    }
    rows.extend(
        outcome
            .data
            .preparation
            .iter()
            .map(|step| row("preparation", step.clone(), "from the data")),
    );
    Table { header: ["key", "value", "source"].map(String::from).into(), rows, first_number: 3 }
}
