//! Turns a file's header and values into a model.
//!
//! Each function gives `None` unless every size and position agrees with the rest, so that no
//! later index can be out of bounds.

use nnksc_coding::{Dictionary, Encoder, Pursuit};
use nnksc_config::{InputSettings, LABEL_RULES, Reading, view_of_keys};
use nnksc_core::{Labels, named};
use nnksc_estimator::{DistanceInput, Estimator, Input, Preprocessor, RecordingInput};
use nnksc_gram::GramMap;
use nnksc_model::Model;
use nnksc_segment::Standard;
use nnksc_store::Artifact;

use super::ModelFile;
use super::header::{Header, MatrixHeader, RecordingsHeader};
use crate::values::ValueReader;

pub(super) fn model_file(version: u32, artifact: Artifact<Header>) -> Option<ModelFile> {
    let Artifact { content: header, values, digest } = artifact;
    if !is_consistent(&header) {
        return None;
    }
    let mut reader = ValueReader::new(&values);
    let model = read_model(&header, &mut reader)?;
    let Header { ids, views: view_names, chosen, recordings, matrix, .. } = header;
    let file_with = |input: Input| ModelFile {
        estimator: Estimator { model, ids, view_names, input },
        chosen,
        reading: Reading::default(),
        skeleton: None,
        is_squared: false,
        view_keys: Vec::new(),
        digest,
    };
    match (recordings, matrix) {
        (Some(mut recordings), None) => {
            let skeleton = recordings.skeleton.take();
            let (reading, input) = read_recordings(version, recordings, &mut reader)?;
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
    let recordings_fit = |recordings: &RecordingsHeader| {
        !recordings.channels.is_empty()
            && recordings.frames.len() == reference_count
            && !recordings.frames.contains(&0)
            && recordings.views.len() == view_count
    };
    let matrix_fits = |matrix: &MatrixHeader| {
        matrix.references.len() == reference_count
            && matrix.references.iter().all(|&row| row < matrix.ids.len())
            && matrix.keys.len() == view_count
    };
    // The one view that is used as it is has no factor.
    header.factors.len().max(1) == view_count
        && header.sigma > 0.0
        && header.labels.as_ref().is_none_or(|labels| labels.len() == reference_count)
        && !header.atoms.is_empty()
        && header.atoms.iter().all(atom_fits)
        && header.recordings.as_ref().is_none_or(recordings_fit)
        && header.matrix.as_ref().is_none_or(matrix_fits)
}

fn read_model(header: &Header, reader: &mut ValueReader) -> Option<Model> {
    let reference_count = header.ids.len();
    let atom_count = header.atoms.len();
    let eigenvalues = reader.list(reference_count)?.into();
    let clipped = reader.matrix(header.clipped, reference_count)?;
    let atom_gram = reader.matrix(atom_count, atom_count)?;
    let atoms = header.atoms.iter().map(|references| read_atom(references, reader));
    let atoms = atoms.collect::<Option<_>>()?;
    let unseen_residuals = reader.list(header.unseen_residuals)?;
    let novelty = reader.cylinder(header.novelty_components, reference_count)?;

    let pursuit = Pursuit { sparsity: header.sparsity, min_gain: header.min_gain, signed: false };
    Some(Model {
        factors: header.factors.clone(),
        map: GramMap { sigma: header.sigma, eigenvalues, clipped },
        dictionary: Dictionary { atoms },
        encoder: Encoder::new(atom_gram, pursuit),
        labels: header.labels.as_ref().map(|names| Labels::new(names.iter().map(String::as_str))),
        label_rule: named(&LABEL_RULES, &header.label_rule)?,
        unseen_residuals,
        novelty,
    })
}

fn read_atom(references: &[usize], reader: &mut ValueReader) -> Option<Vec<(usize, f64)>> {
    let weights = reader.list(references.len())?;
    let are_positive = weights.iter().all(|&weight| weight > 0.0);
    are_positive.then(|| references.iter().copied().zip(weights).collect())
}

fn read_recordings(
    version: u32,
    header: RecordingsHeader,
    reader: &mut ValueReader,
) -> Option<(Reading, RecordingInput)> {
    let RecordingsHeader { keys, settings, had_table, standard, channels, views, frames, .. } =
        header;
    let settings = match version {
        1 => InputSettings::from_toml(&keys?),
        _ => InputSettings::from_key_values(&settings?),
    };
    let InputSettings { reading, preparation, segmenting } = settings.ok()?;
    let standard = Standard::from(standard);
    if standard.channels.len() != channels.len() {
        return None;
    }
    let references = frames.iter().map(|&length| reader.matrix(length, channels.len()));
    let references = references.collect::<Option<_>>()?;
    let input = RecordingInput::new(
        Preprocessor { preparation, standard, segmenting, had_table },
        channels.into_iter().map(Into::into).collect(),
        views.iter().map(view_of_keys).collect::<Option<_>>()?,
        references,
    );
    Some((reading, input))
}
