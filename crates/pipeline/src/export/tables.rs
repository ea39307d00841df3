//! The columns of each exported table. Atoms and frames are counted from 1.

use ndarray::Array2;
use nnksc_coding::{Classifier, Code, Dictionary};
use polars::prelude::Column;

use crate::cache::Cache;
use crate::stages::split::Fold;
use crate::study::Study;

fn text<'a>(name: &str, values: impl Iterator<Item = Option<&'a str>>) -> Column {
    Column::new(name.into(), values.collect::<Vec<_>>())
}

fn counts(name: &str, values: impl Iterator<Item = usize>) -> Column {
    Column::new(name.into(), values.map(|value| value as i64).collect::<Vec<_>>())
}

pub(super) fn numbers(name: &str, values: impl Iterator<Item = f64>) -> Column {
    Column::new(name.into(), values.collect::<Vec<_>>())
}

/// Labels are not needed here, so one that cannot be had is left empty.
pub(super) fn segments(study: &Study, cache: &Cache) -> Vec<Column> {
    let labels = study.recording_labels(cache).unwrap_or_else(|error| {
        cache.progress.warn(&format!("the labels are left empty: {error}"));
        None
    });
    let segments = study.segments.iter();
    vec![
        text("recording", (0..segments.len()).map(|segment| Some(study.id(segment)))),
        counts("start_frame", segments.clone().map(|segment| segment.start + 1)),
        counts("end_frame", segments.clone().map(|segment| segment.end)),
        text("label", segments.map(|segment| labels.as_ref()?[segment.recording].as_deref().ok())),
    ]
}

/// One row for each recording in each atom, the heaviest first.
pub(super) fn model(study: &Study, fold: &Fold, dictionary: &Dictionary) -> Vec<Column> {
    let labels = study.labels_of(&fold.fitted);
    let classes = labels.as_ref().map(|labels| (labels.names(), dictionary.classes(labels)));
    let mut rows = Vec::new();
    for (atom, weights) in dictionary.atoms.iter().enumerate() {
        rows.extend(weights.iter().map(|&(sample, weight)| (atom, sample, weight)));
    }
    rows.sort_by(|a, b| a.0.cmp(&b.0).then(b.2.total_cmp(&a.2)));
    let class_of =
        |atom: usize| classes.as_ref().map(|(names, classes)| names[classes[atom]].as_str());
    vec![
        counts("atom", rows.iter().map(|row| row.0 + 1)),
        text("atom_label", rows.iter().map(|row| class_of(row.0))),
        text("recording", rows.iter().map(|row| Some(study.id(fold.fitted[row.1])))),
        text("label", rows.iter().map(|row| labels.as_ref().map(|labels| labels.name_of(row.1)))),
        numbers("weight", rows.iter().map(|row| row.2)),
    ]
}

/// Samples × atoms.
pub(super) fn dense(codes: &[Code], dictionary: &Dictionary) -> Array2<f64> {
    let mut weights = Array2::zeros((codes.len(), dictionary.atoms.len()));
    for (sample, code) in codes.iter().enumerate() {
        code.weights.iter().for_each(|&(atom, weight)| weights[[sample, atom]] = weight);
    }
    weights
}

/// `codes` has one code for every segment, and `weights` is its dense form.
pub(super) fn codes(
    study: &Study,
    fold: &Fold,
    dictionary: &Dictionary,
    codes: &[Code],
    weights: &Array2<f64>,
) -> Vec<Column> {
    let mut roles = vec!["tune"; codes.len()];
    fold.fitted.iter().for_each(|&segment| roles[segment] = "train");
    fold.split.test.iter().for_each(|&segment| roles[segment] = "test");
    let trained = study.labels_of(&fold.fitted);
    let rule = study.manifest.model.label_rule;
    let classifier = trained.as_ref().map(|labels| Classifier::new(dictionary, labels, rule));
    let predict =
        |code| Some(trained.as_ref()?.names()[classifier.as_ref()?.classify(code)?].as_str());

    let segments = 0..codes.len();
    let mut columns = vec![
        text("recording", segments.clone().map(|segment| Some(study.id(segment)))),
        text("role", roles.into_iter().map(Some)),
        text("label", segments.map(|s| study.labels.as_ref().map(|labels| labels.name_of(s)))),
        text("predicted", codes.iter().map(predict)),
        numbers("residual", codes.iter().map(|code| code.residual)),
    ];
    for (atom, weights) in (1..).zip(weights.columns()) {
        columns.push(numbers(&format!("atom_{atom}"), weights.iter().copied()));
    }
    columns
}
