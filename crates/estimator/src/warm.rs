//! The atoms of other models, from which a training starts.

use std::collections::{HashMap, HashSet};

use ndarray::{Array2, ArrayView2, Axis};
use nnksc_coding::{Dictionary, Sparse, WarmAtom};
use nnksc_core::{Channel, Digest, DistanceRows, Error, Result, some_of};
use nnksc_dtw::Level;
use nnksc_model::Comparer;

use crate::blend::Blend;
use crate::cutting::content_of;
use crate::dataset::Dataset;
use crate::fitted::Estimator;
use crate::fold::Fold;
use crate::space::{FittedSpace, positions_among};
use crate::views::View;

#[derive(Default)]
pub struct WarmStart {
    /// The prepared recordings that the atoms are made of.
    recordings: Vec<Array2<f64>>,
    /// Each atom's class, and its weights on those recordings.
    atoms: Vec<(Option<String>, Sparse)>,
}

/// A warm start that has been compared with a study's training samples.
pub struct WarmDistances {
    /// Each atom's class, and its weights on the warm start's recordings.
    atoms: Vec<(Option<String>, Sparse)>,
    /// The digest of each of its recordings.
    contents: Vec<Digest>,
    /// Each view's distances from its recordings to the samples.
    by_view: Vec<DistanceRows>,
    /// Features are fitted for each fold, so the recordings themselves are kept too.
    recordings: Vec<Array2<f64>>,
    channels: Vec<Channel>,
}

impl WarmStart {
    /// The class of each atom that has been taken.
    pub fn classes(&self) -> impl Iterator<Item = Option<&str>> {
        self.atoms.iter().map(|(class, _)| class.as_deref())
    }

    /// Takes the atoms of the wanted classes, for a study with these channels. A study of
    /// distances has none.
    pub fn add(
        &mut self,
        estimator: &Estimator,
        channels: Option<&[Channel]>,
        is_wanted: impl Fn(Option<&str>) -> bool,
    ) -> Result<()> {
        let Some((input, channels)) = estimator.recording_input().zip(channels) else {
            let problem = "a warm start needs recordings, in the model and in this study";
            return Err(Error::new(problem, "remove the key"));
        };
        let (its_channels, study_channels) = (described(&input.channels), described(channels));
        if its_channels != study_channels {
            let problem = format!(
                "its channels are {}, and this study's {}",
                some_of(its_channels),
                some_of(study_channels)
            );
            return Err(Error::new(problem, "give both the same [prepare] keys"));
        }

        let classes = estimator.atom_classes();
        let mut positions = HashMap::new();
        for (number, atom) in estimator.model.dictionary.atoms.iter().enumerate() {
            let class = estimator.class_name(classes.as_ref().map(|classes| classes[number]));
            if !is_wanted(class.as_deref()) {
                continue;
            }
            let mut position_of = |reference: usize| {
                *positions.entry(reference).or_insert_with(|| {
                    self.recordings.push(input.references[reference].clone());
                    self.recordings.len() - 1
                })
            };
            let weights = atom.iter().map(|&(reference, weight)| (position_of(reference), weight));
            let weights = weights.collect();
            self.atoms.push((class, weights));
        }
        Ok(())
    }

    pub(crate) fn compare(
        &self,
        channels: &[Channel],
        views: &[View],
        samples: &[ArrayView2<f64>],
        level: Level,
    ) -> WarmDistances {
        let comparer = Comparer { channels, views: &View::as_pairs(views), level };
        let recordings: Vec<_> = self.recordings.iter().map(|values| values.view()).collect();
        WarmDistances {
            atoms: self.atoms.clone(),
            contents: recordings.iter().map(|&values| content_of(channels, values)).collect(),
            by_view: comparer.distances(&recordings, &comparer.treated(samples)),
            recordings: self.recordings.clone(),
            channels: channels.to_vec(),
        }
    }
}

fn described(channels: &[Channel]) -> Vec<String> {
    let describe =
        |Channel { name, unit, .. }: &Channel| format!("{name} {unit}").trim_end().into();
    channels.iter().map(describe).collect()
}

impl WarmDistances {
    /// The distances from its recordings to the fold's train rows.
    pub(crate) fn to_train_rows(
        &self,
        fold: &Fold,
        blend: &Blend,
        space: Option<&FittedSpace>,
    ) -> DistanceRows {
        let columns_of = |distances: &DistanceRows, columns: &[usize]| {
            let picked = distances.view().select(Axis(1), columns);
            DistanceRows::new(picked.as_standard_layout().into_owned())
        };
        let Some(space) = space else {
            return blend.combine(|view| columns_of(&self.by_view[view], &fold.split.train));
        };
        let landmarks = space.landmark_samples();
        let to_landmarks: Vec<_> =
            self.by_view.iter().map(|view| columns_of(view, &landmarks)).collect();
        let recordings: Vec<_> = self.recordings.iter().map(|values| values.view()).collect();
        let to_references = space.of_recordings(&self.channels, &recordings, &to_landmarks);
        columns_of(&to_references, &positions_among(&fold.fitted, &fold.split.train))
    }

    /// The atoms, by their products with the fold's train rows, with which its recordings have
    /// these `kernel` values.
    /// A recording that the fold tunes or tests on has no part in them.
    pub(crate) fn atoms(
        &self,
        dataset: &Dataset,
        fold: &Fold,
        kernel: Array2<f64>,
    ) -> Vec<WarmAtom> {
        let held_out = fold.split.tune.iter().chain(&fold.split.test);
        let held_out: HashSet<_> = held_out.map(|&sample| dataset.contents[sample]).collect();
        let labels = dataset.labels_of(&fold.split.train);

        let atoms = self.atoms.iter().filter_map(|(class, weights)| {
            let group = match &labels {
                Some(labels) => {
                    labels.names().iter().position(|name| Some(name) == class.as_ref())?
                }
                None => 0,
            };
            let mut weights = weights.clone();
            weights.retain(|&(recording, _)| !held_out.contains(&self.contents[recording]));
            if weights.is_empty() {
                return None;
            }
            let products = Dictionary { atoms: vec![weights] }.responses(kernel.view());
            Some(WarmAtom { group, products: products.into_flat().to_vec() })
        });
        atoms.collect()
    }
}
