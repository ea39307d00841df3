//! What a model says of a sample beside its code: whether it is familiar, and how it differs.

use std::sync::OnceLock;

use ndarray::ArrayView2;
use nnksc_model::{Anomaly, Explanation, Inference, Motions, Prototype};
use nnksc_segment::Normalize;

use super::SavedModel;

/// The share of real recordings that may be called unknown, unless the user names another.
pub const USUAL_REFUSAL: f64 = 0.02;

pub struct Judge<'a> {
    saved: &'a SavedModel,
    pub(super) motions: Option<Motions<'a>>,
    prototypes: Vec<OnceLock<Prototype>>,
}

impl<'a> Judge<'a> {
    pub fn new(saved: &'a SavedModel) -> Self {
        Self {
            saved,
            motions: saved.recorded().map(|own| Motions::new(own.references(), &own.channels)),
            prototypes: saved.model.dictionary.atoms.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// `None` for a model with no recordings.
    pub fn prototype(&self, atom: usize) -> Option<&Prototype> {
        let motions = self.motions.as_ref()?;
        Some(
            self.prototypes[atom]
                .get_or_init(|| motions.prototype(&self.saved.model.dictionary.atoms[atom])),
        )
    }

    /// Why it is unknown, if it is. `values` are prepared.
    pub fn doubt(
        &self,
        values: ArrayView2<f64>,
        reading: &Inference,
        refuse: f64,
    ) -> Option<String> {
        let by_range = self.motions.as_ref().and_then(|own| own.ranges.doubt(values));
        Some(
            match by_range.or(self.saved.model.doubt(reading, refuse)).filter(|_| refuse > 0.0)? {
                Anomaly::Unexplained => "the prototypes explain too little of it".to_owned(),
                Anomaly::Noise => "it is as erratic as noise".to_owned(),
                Anomaly::TooStill => "it moves far less than any training recording".to_owned(),
                Anomaly::OutOfRange(channel) => {
                    format!(
                        "\"{}\" is far outside its range in training",
                        self.motions.as_ref()?.channels[channel].name
                    )
                }
            },
        )
    }

    /// Against the leading atom's prototype.
    pub fn explain(&self, values: ArrayView2<f64>, reading: &Inference) -> Option<Explanation> {
        let views = &self.saved.recorded()?.views;
        let sees_posture =
            views.iter().any(|own| matches!(own.0.normalize, Normalize::None | Normalize::Spread));
        let radius =
            views[0].1.radius.filter(|_| views.iter().all(|own| own.1.radius == views[0].1.radius));
        Some(self.motions.as_ref()?.explain(
            values,
            self.prototype(reading.leading_atom()?)?,
            sees_posture,
            radius,
        ))
    }
}
