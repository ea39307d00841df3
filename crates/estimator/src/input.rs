//! The samples that an estimator is fitted on.

use ndarray::ArrayView2;
use nnksc_core::{Channel, DistanceMatrix, Result};
use nnksc_dtw::Level;
use nnksc_eval::Selected;

use crate::fitted::{DistanceInput, Estimator, Input, RecordingInput};
use crate::preprocessor::Preprocessor;
use crate::trial::Basis;
use crate::views::View;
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

impl TrainingInput<'_> {
    /// Compares the warm start, if there is one, with the first `training` samples.
    pub fn warm_distances(&self, training: usize, level: Level) -> Option<WarmDistances> {
        let SampleData::Recordings { channels, views, values, .. } = &self.data else {
            return None;
        };
        Some(self.warm_start?.compare(channels, views, &values[..training], level))
    }

    /// Gathers all that a trained dictionary needs to stand alone.
    pub fn estimator(&self, basis: Basis, trained: &Selected) -> Result<Estimator> {
        let trial = basis.trial();
        let (references, used) = (&trial.fold.fitted, trial.blend.needed_views());
        let input = match &self.data {
            SampleData::Recordings { preprocessor, channels, views, values } => {
                Input::Recordings(Box::new(RecordingInput::new(
                    Preprocessor::clone(preprocessor),
                    channels.to_vec(),
                    used.iter().map(|&view| views[view]).collect(),
                    references.iter().map(|&sample| values[sample].to_owned()).collect(),
                )))
            }
            SampleData::Distances(_) => Input::Distances(DistanceInput {
                ids: self.ids.iter().map(|&id| id.to_owned()).collect(),
                references: references.clone(),
            }),
        };
        Ok(Estimator {
            model: basis.into_model(trained)?,
            ids: references.iter().map(|&sample| self.ids[sample].to_owned()).collect(),
            view_names: used.iter().map(|&view| self.view_names[view].clone()).collect(),
            input,
        })
    }
}
