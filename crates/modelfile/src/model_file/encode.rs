//! Turns a model into its file's header and values.

use ndarray::Array2;
use nnksc_config::{Describe, LABEL_RULES, view_keys};
use nnksc_core::{Labels, name_of};
use nnksc_estimator::{DistanceInput, Estimator, Input, RecordingInput};
use nnksc_model::Model;

use super::ModelFile;
use super::header::{Header, MatrixHeader, RecordingsHeader};
use crate::values::cylinder_values;

pub(super) fn header(file: &ModelFile) -> Header {
    let Estimator { model, ids, view_names, input } = &file.estimator;
    let Model { factors, map, dictionary, encoder, labels, label_rule, unseen_residuals, novelty } =
        model;
    let label_names = |labels: &Labels| {
        (0..ids.len()).map(|reference| labels.name_of(reference).to_owned()).collect()
    };
    let references_of =
        |atom: &Vec<(usize, f64)>| atom.iter().map(|&(reference, _)| reference).collect();
    let (recordings, matrix) = match input {
        Input::Recordings(input) => (Some(recordings_header(file, input)), None),
        Input::Distances(input) => (None, Some(matrix_header(file, input))),
    };
    Header {
        ids: ids.clone(),
        labels: labels.as_ref().map(label_names),
        views: view_names.clone(),
        factors: factors.clone(),
        sigma: map.sigma,
        clipped: map.clipped.nrows(),
        atoms: dictionary.atoms.iter().map(references_of).collect(),
        sparsity: encoder.pursuit().sparsity,
        min_gain: encoder.pursuit().min_gain,
        label_rule: name_of(&LABEL_RULES, *label_rule).to_owned(),
        unseen_residuals: unseen_residuals.len(),
        novelty_components: novelty.components(),
        chosen: file.chosen.clone(),
        recordings,
        matrix,
    }
}

fn recordings_header(file: &ModelFile, input: &RecordingInput) -> RecordingsHeader {
    RecordingsHeader {
        keys: None,
        settings: Some(file.settings_of(input).describe()),
        had_table: input.preprocessor.had_table,
        skeleton: file.skeleton.clone(),
        standard: (&input.preprocessor.standard).into(),
        channels: input.channels.iter().map(Into::into).collect(),
        views: input.views.iter().copied().map(view_keys).collect(),
        frames: input.references.iter().map(Array2::nrows).collect(),
    }
}

fn matrix_header(file: &ModelFile, input: &DistanceInput) -> MatrixHeader {
    // A reader expects an entry for each view, also where no view has a key.
    let mut keys = file.view_keys.clone();
    keys.resize(file.estimator.view_names.len(), None);
    MatrixHeader {
        ids: input.ids.clone(),
        references: input.references.clone(),
        is_squared: file.is_squared,
        keys,
    }
}

pub(super) fn values(estimator: &Estimator) -> Vec<f64> {
    let Model { map, dictionary, encoder, unseen_residuals, novelty, .. } = &estimator.model;
    let mut values: Vec<f64> = map.eigenvalues.to_vec();
    values.extend(&map.clipped);
    values.extend(encoder.gram());
    values.extend(dictionary.atoms.iter().flatten().map(|(_, weight)| weight));
    values.extend(unseen_residuals);
    values.extend(cylinder_values(novelty));
    if let Some(input) = estimator.recording_input() {
        values.extend(input.references.iter().flatten());
    }
    values
}
