//! The columns of each exported table. Atoms and frames are counted from 1.

use ndarray::Array2;
use nnksc_coding::{Dictionary, argmax};
use nnksc_eval::Assessment;
use nnksc_store::Member;
use polars::prelude::Column;

use crate::Baseline;
use crate::prototypes::Prototypes;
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

pub(super) fn segments(study: &Study, members: &[Member]) -> Vec<Column> {
    let (segments, entries) = (study.segments.iter(), &study.ingested.entries);
    vec![
        text(
            "recording",
            segments.clone().map(|own| Some(entries[own.recording].recording.id.as_str())),
        ),
        counts("start_frame", segments.clone().map(|own| own.in_file(entries).start + 1)),
        counts("end_frame", segments.clone().map(|own| own.in_file(entries).end)),
        text("label", members.iter().map(|member| member.label.as_deref())),
    ]
}

/// One row for each recording in each atom, the heaviest first.
pub(super) fn model(study: &Study, fold: &Fold, dictionary: &Dictionary) -> Vec<Column> {
    let labels = study.labels_of(&fold.fitted);
    let classes = study.atom_labels(fold, dictionary);
    let mut rows = Vec::new();
    for (atom, weights) in dictionary.atoms.iter().enumerate() {
        rows.extend(weights.iter().map(|&(sample, weight)| (atom, sample, weight)));
    }
    rows.sort_by(|a, b| a.0.cmp(&b.0).then(b.2.total_cmp(&a.2)));
    vec![
        counts("atom", rows.iter().map(|row| row.0 + 1)),
        text("atom_label", rows.iter().map(|row| classes[row.0].as_deref())),
        text("recording", rows.iter().map(|row| Some(study.id(fold.fitted[row.1])))),
        text("label", rows.iter().map(|row| labels.as_ref().map(|labels| labels.name_of(row.1)))),
        numbers("weight", rows.iter().map(|row| row.2)),
    ]
}

/// A row for each frame of each. With `data.id = "atom"`, nnksc reads it as recordings.
pub(super) fn prototypes(
    study: &Study,
    prototypes: &Prototypes,
    labels: &[Option<String>],
) -> Vec<Column> {
    let rows = || {
        prototypes
            .all
            .iter()
            .flat_map(|(atom, own)| (0..own.values.nrows()).map(move |frame| (*atom, own, frame)))
    };
    let mut columns = vec![counts("atom", rows().map(|row| row.0 + 1))];
    columns.extend(
        study.labels.as_ref().map(|_| text("label", rows().map(|row| labels[row.0].as_deref()))),
    );
    columns.push(counts("frame", rows().map(|row| row.2 + 1)));
    let times = rows()
        .map(|row| Some(prototypes.seconds(row.1)? * row.2 as f64))
        .collect::<Option<Vec<_>>>();
    columns.extend(times.map(|own| numbers("time", own.into_iter())));
    for (at, channel) in study.channels().iter().enumerate() {
        let name = free_name(&channel.name, &columns);
        columns.push(numbers(&name, rows().map(|row| row.1.values[[row.2, at]])));
    }
    columns
}

/// Samples × the method's own terms.
pub(crate) fn dense(verdict: &Assessment) -> Array2<f64> {
    let mut weights = Array2::zeros((verdict.codes.len(), verdict.width));
    for (sample, code) in verdict.codes.iter().enumerate() {
        code.iter().for_each(|&(atom, weight)| weights[[sample, atom]] = weight);
    }
    weights
}

/// `verdict` is on every sample, and `weights` is the dense form of its codes.
pub(super) fn codes(
    study: &Study,
    fold: &Fold,
    baseline: Option<Baseline>,
    verdict: &Assessment,
    weights: &Array2<f64>,
) -> Vec<Column> {
    let mut roles = vec!["tune"; study.len()];
    fold.learned().for_each(|sample| roles[sample] = "train");
    fold.split.test.iter().for_each(|&sample| roles[sample] = "test");
    let trained = study.labels_of(&fold.fitted);
    let class_name = |class: usize| Some(trained.as_ref()?.names()[class].as_str());

    let samples = 0..study.len();
    let mut columns = vec![
        text("recording", samples.clone().map(|sample| Some(study.id(sample)))),
        text("role", roles.into_iter().map(Some)),
        text("label", samples.map(|s| study.labels.as_ref().map(|labels| labels.name_of(s)))),
        text("predicted", verdict.predicted.iter().map(|&class| class_name(class?))),
    ];
    if !verdict.residuals.is_empty() {
        columns.push(numbers("residual", verdict.residuals.iter().copied()));
        let leading = verdict
            .codes
            .iter()
            .map(|code| argmax(code.iter().copied()).map(|own| own.0 as i64 + 1));
        columns.push(Column::new("leading_atom".into(), leading.collect::<Vec<_>>()));
    }
    for (position, weights) in weights.columns().into_iter().enumerate() {
        let name = match baseline {
            None | Some(Baseline::LcKksvd) => format!("atom_{}", position + 1),
            Some(Baseline::Knn) => format!("votes_{}", class_name(position).unwrap_or_default()),
            Some(Baseline::KernelKmeans) => format!("cluster_{}", position + 1),
            Some(Baseline::AffinityPropagation) => format!("exemplar_{}", position + 1),
            Some(Baseline::KernelPca) => format!("component_{}", position + 1),
        };
        columns.push(numbers(&name, weights.iter().copied()));
    }
    columns
}

/// With underscores added until no column has it.
pub(crate) fn free_name(name: &str, columns: &[Column]) -> String {
    let mut name = name.to_owned();
    while columns.iter().any(|own| own.name() == name.as_str()) {
        name.push('_');
    }
    name
}
