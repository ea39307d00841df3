//! What the model was.

use std::collections::BTreeSet;

use nnksc_config::Chosen;
use nnksc_core::count_of;
use nnksc_dtw::Warping;
use nnksc_estimator::{MAX_SHAPE_LANDMARKS, ViewChoice, family_of_view};
use nnksc_pipeline::Outcome;
use nnksc_scores::words::tenths;
use nnksc_segment::Normalize;
use nnksc_study::Study;

use super::references::{CONVOLUTIONS, References, SHAPELETS, SPARSE_CODING};

/// Every sentence about the distances, the kernel and the dictionary.
pub(super) fn sentences(
    study: &Study,
    outcome: &Outcome,
    references: &mut References,
) -> Vec<String> {
    let (manifest, mean) = (study.manifest(), &outcome.results[0].mean);
    let has_labels = study.labels().is_some();
    let mut sentences = match study.samples.has_space() {
        true => space(has_labels, references),
        false => vec![
            distances(study),
            "A Gaussian kernel of the distances was fitted to the training data, and its negative \
             eigenvalues were set to zero."
                .to_owned(),
        ],
    };
    sentences.extend(study.landmarks.map(|count| {
        format!("The kernel was taken against {count} training samples, which served as landmarks.")
    }));
    sentences.push(format!(
        "{} kernel sparse coding {} learned a dictionary of {} atoms on average, of which {} \
         described a test sample.",
        if has_labels { "Label-consistent non-negative" } else { "Non-negative" },
        references.cite(SPARSE_CODING),
        tenths(mean.atoms.unwrap_or_default()),
        tenths(mean.atoms_per_code.unwrap_or_default()),
    ));
    if !manifest.warm_starts.is_empty() {
        sentences.push("Learning began from the atoms of earlier models.".to_owned());
    }
    if has_labels {
        sentences.push("A sample's class was read from the classes of its atoms.".to_owned());
    }
    let chosen = Chosen::settled(&outcome.chosen);
    if has_labels && !chosen.is_empty() {
        let chosen = Vec::from_iter(chosen.iter().map(|(key, values)| format!("{key} = {values}")));
        sentences.push(format!(
            "Cross-validation within each split's training data chose these settings: {}.",
            chosen.join("; ")
        ));
    }
    sentences
}

fn space(has_labels: bool, references: &mut References) -> Vec<String> {
    let description = format!(
        "Each sample was described by its dynamic time warping distances to at most \
         {MAX_SHAPE_LANDMARKS} training samples, by random convolutions {}, by random dilated \
         shapelets {} and by its duration.",
        references.cite(CONVOLUTIONS),
        references.cite(SHAPELETS),
    );
    let kernel = match has_labels {
        true => {
            "On the training data, each feature was weighted by how well it separated the classes, \
             the descriptions were whitened within classes, and a Gaussian kernel was fitted."
        }
        false => "A Gaussian kernel of the descriptions was fitted to the training data.",
    };
    vec![description, kernel.to_owned()]
}

fn distances(study: &Study) -> String {
    let (manifest, names) = (study.manifest(), &study.samples.views.names);
    if manifest.import.is_some() {
        return "The distances between the samples were imported from a matrix.".to_owned();
    }
    let ViewChoice::Single { normalize, warping, radius } = manifest.estimator.views else {
        let families = BTreeSet::from_iter(names.iter().map(|name| family_of_view(name)));
        let is_learned = study.labels().is_some() && manifest.estimator.view_weights().is_empty();
        return format!(
            "Samples were compared by dynamic time warping in {} of the signals ({}), whose weights \
             were {}.",
            count_of(names.len(), "view"),
            Vec::from_iter(families).join(", "),
            if is_learned { "learned from each split's training data" } else { "fixed beforehand" },
        );
    };
    format!(
        "Samples were compared by dynamic time warping of {}, with {} and {}.",
        match normalize {
            Normalize::None => "the values as they are",
            Normalize::ZScore => "each sample's z-scores",
            Normalize::Centred => "each sample's centred values",
            Normalize::Damped => "each sample's centred values, over the root of their deviation",
            Normalize::Derivative => "the derivatives",
            Normalize::Direction => "the directions of movement",
            Normalize::Spread => "each channel's sorted values",
            Normalize::Integral => "the z-scored running sums",
        },
        match warping {
            Warping::Dependent => "one path for all channels",
            Warping::Independent => "a path for each channel",
        },
        radius.map_or("no band".to_owned(), |radius| format!("a band of radius {radius}")),
    )
}
