//! Turns a file's header and values into a model.
//!
//! Each function gives `None` unless every size and position agrees with the rest, so that no
//! later index can be out of bounds.

use std::collections::BTreeSet;

use nnksc_coding::{Dictionary, Encoder, Pursuit};
use nnksc_config::{LABEL_RULES, Reading};
use nnksc_core::{Labels, named};
use nnksc_estimator::{DistanceInput, Estimator, Input};
use nnksc_gram::GramMap;
use nnksc_model::Model;
use nnksc_store::Artifact;

use super::ModelFile;
use super::header::{Header, MatrixHeader, RecordingsHeader};
use super::recordings::StoredRecordings;
use crate::values::ValueReader;

pub(super) fn model_file(artifact: Artifact<Header>) -> Option<ModelFile> {
    let Artifact { content: header, values, digest } = artifact;
    if !is_consistent(&header) {
        return None;
    }
    let mut reader = ValueReader::new(&values);
    let model = read_model(&header, &mut reader)?;
    let Header { ids, units, views: view_names, chosen, grounds, recordings, matrix, .. } = header;
    let file_with = |input: Input| ModelFile {
        estimator: Estimator { model, ids, units, view_names, input },
        chosen,
        grounds,
        reading: Reading::default(),
        skeleton: None,
        is_squared: false,
        view_keys: Vec::new(),
        digest,
    };
    match (recordings, matrix) {
        (Some(recordings), None) => {
            let StoredRecordings { reading, skeleton, input } =
                StoredRecordings::read(recordings, &mut reader)?;
            Some(ModelFile { reading, skeleton, ..file_with(Input::Recordings(Box::new(input))) })
        }
        (None, Some(MatrixHeader { ids, references, is_squared, keys })) => {
            let input = Input::Distances(DistanceInput { ids, references });
            Some(ModelFile { is_squared, view_keys: keys, ..file_with(input) })
        }
        _ => None,
    }
}

fn is_consistent(header: &Header) -> bool {
    let reference_count = header.ids.len();
    let view_count = header.views.len();
    let atom_fits = |atom: &Vec<usize>| {
        !atom.is_empty() && atom.iter().all(|&reference| reference < reference_count)
    };
    let class_count = header.labels.iter().flatten().collect::<BTreeSet<_>>().len();
    let recordings_fit = |recordings: &RecordingsHeader| {
        let labeller = recordings.labeller.as_ref();
        recordings.frames.len() == reference_count
            && recordings.views.len() == view_count
            && recordings.features.is_some() == header.space.is_some()
            && labeller.is_none_or(|labeller| labeller.fits(recordings.channels.len(), class_count))
    };
    let matrix_fits = |matrix: &MatrixHeader| {
        matrix.references.len() == reference_count
            && matrix.references.iter().all(|&row| row < matrix.ids.len())
            && matrix.keys.len() == view_count
    };
    let expected_views = match &header.space {
        // Without recordings, the distances between features are one more view.
        Some(space) => space.factors.len() + usize::from(header.matrix.is_some()),
        // The one view that is used as it is has no factor.
        None => header.factors.len().max(1),
    };
    expected_views == view_count
        && (header.space.is_none() || header.clipped == 0)
        && header.sigma > 0.0
        && header.labels.as_ref().is_none_or(|labels| labels.len() == reference_count)
        && header.units.as_ref().is_none_or(|units| units.fit(reference_count))
        && !header.atoms.is_empty()
        && header.atoms.iter().all(atom_fits)
        && header.recordings.as_ref().is_none_or(recordings_fit)
        && header.matrix.as_ref().is_none_or(matrix_fits)
}

fn read_model(header: &Header, reader: &mut ValueReader) -> Option<Model> {
    let reference_count = header.ids.len();
    let atom_count = header.atoms.len();
    let eigenvalues = reader.list(if header.space.is_some() { 0 } else { reference_count })?.into();
    let clipped = reader.matrix(header.clipped, reference_count)?;
    let atom_gram = reader.matrix(atom_count, atom_count)?;
    let atoms = header.atoms.iter().map(|references| read_atom(references, reader));
    let atoms = atoms.collect::<Option<_>>()?;
    let held_out_strangeness = reader.list(header.unseen_residuals)?;
    let novelty = reader.cylinder(header.novelty_components, reference_count)?;

    let pursuit = Pursuit { sparsity: header.sparsity, min_gain: header.min_gain, signed: false };
    let mut model = Model {
        factors: header.factors.clone(),
        space: None,
        map: GramMap { whitening: None, sigma: header.sigma, eigenvalues, clipped },
        dictionary: Dictionary { atoms },
        encoder: Encoder::new(atom_gram, pursuit),
        labels: header.labels.as_ref().map(|names| Labels::new(names.iter().map(String::as_str))),
        label_rule: named(&LABEL_RULES, &header.label_rule)?,
        spreads: None,
        held_out_strangeness,
        novelty,
    };
    if let Some(space) = &header.space {
        space.read_into(&mut model, reader)?;
    }
    Some(model)
}

fn read_atom(references: &[usize], reader: &mut ValueReader) -> Option<Vec<(usize, f64)>> {
    let weights = reader.list(references.len())?;
    let are_positive = weights.iter().all(|&weight| weight > 0.0);
    are_positive.then(|| references.iter().copied().zip(weights).collect())
}
