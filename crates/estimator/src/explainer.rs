//! What a model says of a sample beside its code: whether it is familiar, and how it differs.

use std::sync::OnceLock;

use ndarray::ArrayView2;
use nnksc_core::Channel;
use nnksc_model::{Anomaly, Explanation, Inference, Motions, Prototype};
use nnksc_segment::Normalize;

use crate::fitted::Estimator;
use crate::mismatch::{Extents, Mismatch};

/// The share of real recordings that may be called unknown, unless the user names another.
pub const USUAL_REFUSAL: f64 = 0.02;

pub struct Explainer<'a> {
    pub(crate) estimator: &'a Estimator,
    /// A model of distances has no motions.
    motions: Option<Motions<'a>>,
    pub(crate) extents: Option<Extents<'a>>,
    prototypes: Vec<OnceLock<Prototype>>,
}

impl<'a> Explainer<'a> {
    pub fn new(estimator: &'a Estimator) -> Self {
        let input = estimator.recording_input();
        Self {
            estimator,
            motions: input.map(|input| Motions::new(input.reference_views(), &input.channels)),
            extents: input.map(Extents::new),
            prototypes: estimator.model.dictionary.atoms.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// The channels that explanations are about.
    pub fn channels(&self) -> &[Channel] {
        self.motions.as_ref().map_or(&[], |motions| motions.channels)
    }

    /// There is none in a model without recordings.
    pub fn prototype(&self, atom: usize) -> Option<&Prototype> {
        let motions = self.motions.as_ref()?;
        let weights = &self.estimator.model.dictionary.atoms[atom];
        Some(self.prototypes[atom].get_or_init(|| motions.prototype(weights)))
    }

    /// Says why a prepared sample is unknown, if it is. At a `refusal` of 0, none is.
    pub fn why_unknown(
        &self,
        values: ArrayView2<f64>,
        inference: &Inference,
        refusal: f64,
    ) -> Option<String> {
        if refusal <= 0.0 {
            return None;
        }
        let anomaly = self.anomaly(values, inference, refusal);
        let [scale, length] = self.mismatches(values);
        if anomaly.is_none() && !scale.as_ref().is_some_and(|scale| scale.is_far) {
            return None;
        }
        let causes = [scale, length].into_iter().flatten().map(|mismatch| mismatch.text);
        Some(Vec::from_iter(causes.chain(anomaly)).join("; "))
    }

    /// Names the scale or the length of a prepared sample, if that makes its label doubtful.
    pub fn mismatch(&self, values: ArrayView2<f64>, inference: &Inference) -> Option<String> {
        let mut mismatches = Vec::from_iter(self.mismatches(values).into_iter().flatten());
        if !mismatches.is_empty() && self.anomaly(values, inference, USUAL_REFUSAL).is_none() {
            mismatches.retain(|mismatch| mismatch.is_far);
        }
        let causes: Vec<_> = mismatches.into_iter().map(|mismatch| mismatch.text).collect();
        (!causes.is_empty()).then(|| causes.join("; "))
    }

    /// The mismatch in scale, and that in length.
    fn mismatches(&self, values: ArrayView2<f64>) -> [Option<Mismatch>; 2] {
        let Some(extents) = &self.extents else { return [None, None] };
        [extents.in_scale(values), extents.in_length(values.nrows())]
    }

    fn anomaly(
        &self,
        values: ArrayView2<f64>,
        inference: &Inference,
        refusal: f64,
    ) -> Option<String> {
        let by_range = self.motions.as_ref().and_then(|motions| motions.ranges.doubt(values));
        let anomaly = by_range.or(self.estimator.model.doubt(inference, refusal));
        Some(match anomaly? {
            Anomaly::Unexplained => "the prototypes explain too little of it".to_owned(),
            Anomaly::Remote => {
                "it is far from every training recording of its best class".to_owned()
            }
            Anomaly::Noise => "it is as erratic as noise".to_owned(),
            Anomaly::TooStill => "it moves far less than any training recording".to_owned(),
            Anomaly::OutOfRange(channel) => {
                format!(
                    "\"{}\" is far outside its range in training",
                    self.channels()[channel].name
                )
            }
        })
    }

    /// Compares a prepared sample with the prototype of its leading atom.
    pub fn explain(&self, values: ArrayView2<f64>, inference: &Inference) -> Option<Explanation> {
        let views = &self.estimator.recording_input()?.views;
        let sees_posture = self.estimator.model.space.is_some()
            || views.iter().any(|view| view.treatment.normalize.keeps_posture());
        // Sorted values have no order in time, so their path would say nothing.
        let signal = Some(views[0].treatment)
            .filter(|signal| views.len() == 1 && signal.normalize != Normalize::Spread);
        let radius = views[0].dtw.radius;
        let shared_radius = radius.filter(|_| views.iter().all(|view| view.dtw.radius == radius));
        let prototype = self.prototype(inference.leading_atom()?)?;
        Some(self.motions.as_ref()?.explain(values, prototype, sees_posture, signal, shared_radius))
    }
}
