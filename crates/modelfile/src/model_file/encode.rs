//! Turns a model into its file's header and values.

use nnksc_config::LABEL_RULES;
use nnksc_core::{Labels, name_of};
use nnksc_estimator::{DistanceInput, Estimator, Input};
use nnksc_model::Model;

use super::ModelFile;
use super::header::{Header, MatrixHeader};
use super::recordings;
use super::space::{self, SpaceHeader};
use crate::values::cylinder_values;

pub(super) fn header(file: &ModelFile) -> Header {
    let Estimator { model, ids, units, view_names, input } = &file.estimator;
    let Model {
        factors,
        map,
        dictionary,
        encoder,
        labels,
        label_rule,
        held_out_strangeness,
        novelty,
        ..
    } = model;
    let label_names = |labels: &Labels| {
        (0..ids.len()).map(|reference| labels.name_of(reference).to_owned()).collect()
    };
    let references_of =
        |atom: &Vec<(usize, f64)>| atom.iter().map(|&(reference, _)| reference).collect();
    let (recordings, matrix) = match input {
        Input::Recordings(input) => {
            (Some(recordings::header_of(&file.reading, file.skeleton.as_ref(), input)), None)
        }
        Input::Distances(input) => (None, Some(matrix_header(file, input))),
    };
    Header {
        ids: ids.clone(),
        labels: labels.as_ref().map(label_names),
        units: units.clone(),
        views: view_names.clone(),
        factors: factors.clone(),
        sigma: map.sigma,
        clipped: map.clipped.nrows(),
        atoms: dictionary.atoms.iter().map(references_of).collect(),
        sparsity: encoder.pursuit().sparsity,
        min_gain: encoder.pursuit().min_gain,
        label_rule: name_of(&LABEL_RULES, *label_rule).to_owned(),
        unseen_residuals: held_out_strangeness.len(),
        novelty_components: novelty.components(),
        chosen: file.chosen.clone(),
        space: SpaceHeader::new(model),
        grounds: file.grounds.clone(),
        recordings,
        matrix,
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
    let Model { map, dictionary, encoder, held_out_strangeness, novelty, .. } = &estimator.model;
    let mut values: Vec<f64> = map.eigenvalues.to_vec();
    values.extend(&map.clipped);
    values.extend(encoder.gram());
    values.extend(dictionary.atoms.iter().flatten().map(|(_, weight)| weight));
    values.extend(held_out_strangeness);
    values.extend(cylinder_values(novelty));
    space::write_values(&estimator.model, &mut values);
    if let Some(input) = estimator.recording_input() {
        values.extend(input.references.iter().flatten());
    }
    values
}
