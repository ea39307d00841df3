//! The heat maps of a split's codes and of its training distances, both sorted by class.

use ndarray::Axis;
use nnksc_coding::argmax;
use nnksc_core::Result;
use nnksc_eval::Assessment;
use nnksc_pipeline::{Pipeline, Trained, Trial};
use nnksc_report::{Heat, extent};
use nnksc_study::Study;

use crate::order::{ByClass, evenly_spaced};

/// The picture of the distances has room for so many training recordings.
const MAX_DRAWN: usize = 120;

/// `assessment` is of the split's test samples.
pub(crate) fn codes(study: &Study, trained: &Trained, assessment: &Assessment) -> Heat {
    let fold = trained.trial.fold;
    let mut rows = by_class(study, &fold.split.test);
    if study.labels().is_none() {
        let leading_atom =
            |row: usize| argmax(assessment.codes[row].iter().copied()).map(|(atom, _)| atom);
        rows.order.sort_by_key(|&row| leading_atom(row));
    }
    let columns = ByClass::new(study.atom_labels(fold, &trained.selected().learned.dictionary));
    let values =
        assessment.dense_codes().select(Axis(0), &rows.order).select(Axis(1), &columns.order);
    let strongest = values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let axes = ["test recordings", "prototypes"];
    Heat { axes, runs: [rows.runs, columns.runs], values, clear: 0.0, strongest }
}

pub(crate) fn distances(pipeline: &Pipeline, trial: &Trial) -> Result<Heat> {
    let drawn = evenly_spaced(&trial.fold.fitted, MAX_DRAWN);
    let ByClass { order, runs } = by_class(pipeline.study, &drawn);
    let samples: Vec<_> = order.into_iter().map(|position| drawn[position]).collect();
    let values = pipeline.blended_distances(trial, &samples, &samples)?.into_array();
    let between = values.indexed_iter().filter(|((row, column), _)| row != column);
    let (nearest, farthest) = extent(between.map(|(_, &distance)| distance));
    Ok(Heat {
        axes: ["training recordings"; 2],
        runs: [runs.clone(), runs],
        values,
        clear: farthest,
        strongest: if nearest < farthest { nearest } else { 0.0 },
    })
}

fn by_class(study: &Study, samples: &[usize]) -> ByClass {
    ByClass::new(samples.iter().map(|&sample| Some(study.labels()?.name_of(sample).to_owned())))
}
