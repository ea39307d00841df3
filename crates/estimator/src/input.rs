//! The samples that an estimator is fitted on.

use ndarray::ArrayView2;
use nnksc_core::{Channel, DistanceMatrix, Result};
use nnksc_dtw::Level;
use nnksc_eval::{Selected, TrainingSet};

use crate::fitted::{DistanceInput, Estimator, Input, RecordingInput};
use crate::preprocessor::Preprocessor;
use crate::space::FeatureSource;
use crate::trial::Basis;
use crate::units::Units;
use crate::views::{SHAPE_VIEWS, View};
use crate::warm::{WarmDistances, WarmStart};

pub struct TrainingInput<'a> {
    /// Each sample's id.
    pub ids: Vec<&'a str>,
    pub view_names: &'a [String],
    pub data: SampleData<'a>,
    pub warm_start: Option<&'a WarmStart>,
}

pub enum SampleData<'a> {
    Recordings {
        preprocessor: Box<Preprocessor>,
        channels: &'a [Channel],
        views: &'a [View],
        /// Each sample's prepared values.
        values: Vec<ArrayView2<'a, f64>>,
    },
    /// Each view's distances among all the samples.
    Distances(&'a [DistanceMatrix]),
}

impl<'a> TrainingInput<'a> {
    /// Compares the warm start, if there is one, with the first `training` samples.
    pub fn warm_distances(&self, training: usize, level: Level) -> Option<WarmDistances> {
        let SampleData::Recordings { channels, views, values, .. } = &self.data else {
            return None;
        };
        Some(self.warm_start?.compare(channels, views, &values[..training], level))
    }

    /// It is only for a study that has the default model's space.
    pub fn feature_source(&self) -> FeatureSource<'_, 'a> {
        match &self.data {
            SampleData::Recordings { channels, values, .. } => {
                FeatureSource::Recordings { channels, values }
            }
            SampleData::Distances(matrices) => FeatureSource::Matrix(&matrices[SHAPE_VIEWS.len()]),
        }
    }

    /// Gathers all that a trained dictionary needs to stand alone.
    pub fn estimator(&self, basis: Basis, trained: &Selected) -> Result<Estimator> {
        let set = basis.training_set();
        self.estimator_of(basis, set, trained)
    }

    /// `set` is the basis's training set.
    pub(crate) fn estimator_of(
        &self,
        basis: Basis,
        set: TrainingSet,
        trained: &Selected,
    ) -> Result<Estimator> {
        let trial = basis.trial();
        let references = &trial.fold.fitted;
        let space = trial.distances.space(trial.fold);
        let used = match space {
            Some(_) => Vec::from_iter(0..self.view_names.len()),
            None => trial.blend.needed_views(),
        };
        let input = match &self.data {
            SampleData::Recordings { preprocessor, channels, views, values } => {
                Input::Recordings(Box::new(
                    RecordingInput::new(
                        Preprocessor::clone(preprocessor),
                        channels.to_vec(),
                        used.iter().map(|&view| views[view]).collect(),
                        references.iter().map(|&sample| values[sample].to_owned()).collect(),
                    )
                    .with_features(space.and_then(|space| space.features.clone())),
                ))
            }
            SampleData::Distances(_) => Input::Distances(DistanceInput {
                ids: self.ids.iter().map(|&id| id.to_owned()).collect(),
                references: references.clone(),
            }),
        };
        Ok(Estimator {
            model: basis.into_model(set, trained)?,
            ids: references.iter().map(|&sample| self.ids[sample].to_owned()).collect(),
            units: Some(trial.dataset.with_pool(references, Units::of_pool)),
            view_names: used.iter().map(|&view| self.view_names[view].clone()).collect(),
            input,
        })
    }
}
