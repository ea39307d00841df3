//! A fitted estimator, which stands alone and is applied to new samples.

use std::sync::{Arc, OnceLock};

use ndarray::{Array2, ArrayView2};
use nnksc_core::{Channel, Progress, Recording, Result, Span};
use nnksc_dtw::Level;
use nnksc_features::FeatureMap;
use nnksc_gram::computed_once;
use nnksc_model::{Comparer, Inference, Model, feature_vectors};
use nnksc_timeline::Labeller;

use crate::fault::Fault;
use crate::lengths::Lengths;
use crate::marks::Take;
use crate::preprocessor::{NewSegment, Preprocessor};
use crate::space::{FittedFeatures, picked};
use crate::units::Units;
use crate::views::View;

/// So many distances, over all views, are held at once.
const DISTANCES_AT_ONCE: usize = 1 << 23;
/// Fewer samples than this would leave threads and SIMD lanes idle.
const MIN_SAMPLES_AT_ONCE: usize = 64;
/// What the channels of an array without names are called, before their numbers.
const UNNAMED_CHANNEL: &str = "dim_";

/// Its references are the training samples that its atoms are made of.
pub struct Estimator {
    pub model: Model,
    /// The ids of the references.
    pub ids: Vec<String>,
    /// A model from an earlier release has none.
    pub units: Option<Units>,
    /// The names of the views in use. One that is used as it is has an empty name.
    pub view_names: Vec<String>,
    pub input: Input,
}

/// What an estimator takes.
pub enum Input {
    Recordings(Box<RecordingInput>),
    Distances(DistanceInput),
}

pub struct RecordingInput {
    pub preprocessor: Preprocessor,
    /// The channels after preparation.
    pub channels: Vec<Channel>,
    pub views: Vec<View>,
    /// The prepared values of the references.
    pub references: Vec<Array2<f64>>,
    /// The default model has one.
    pub feature_map: Option<FeatureMap>,
    /// A model has one if it learned from labelled spans of longer takes.
    pub labeller: Option<Labeller>,
    /// The references that DTW compares with, as each view sees them, once they have been needed.
    treated: OnceLock<Vec<Vec<Array2<f64>>>>,
    /// The map with the references' vectors, once they have been needed.
    features: OnceLock<Arc<FittedFeatures>>,
}

/// The matrix that an estimator was trained on, to whose rows new samples give their distances.
#[derive(Clone, Debug, PartialEq)]
pub struct DistanceInput {
    pub ids: Vec<String>,
    /// The positions of the references among those ids.
    pub references: Vec<usize>,
}

impl Estimator {
    pub fn recording_input(&self) -> Option<&RecordingInput> {
        match &self.input {
            Input::Recordings(input) => Some(input),
            Input::Distances(_) => None,
        }
    }

    pub fn class_name(&self, class: Option<usize>) -> Option<String> {
        Some(self.model.labels.as_ref()?.names()[class?].clone())
    }

    /// The class of each atom, if there are labels.
    pub fn atom_classes(&self) -> Option<Vec<usize>> {
        self.model.labels.as_ref().map(|labels| self.model.dictionary.classes(labels))
    }
}

impl RecordingInput {
    pub fn new(
        preprocessor: Preprocessor,
        channels: Vec<Channel>,
        views: Vec<View>,
        references: Vec<Array2<f64>>,
    ) -> Self {
        Self {
            preprocessor,
            channels,
            views,
            references,
            feature_map: None,
            labeller: None,
            treated: OnceLock::new(),
            features: OnceLock::new(),
        }
    }

    pub(crate) fn with_features(self, features: Option<Arc<FittedFeatures>>) -> Self {
        let Some(features) = features else { return self };
        Self { feature_map: Some(features.map.clone()), features: features.into(), ..self }
    }

    fn features(&self) -> Option<&FittedFeatures> {
        let map = self.feature_map.as_ref()?;
        let features = computed_once(&self.features, || {
            let references = self.reference_views();
            let vectors = feature_vectors(map, &self.channels, &references, references.len());
            Arc::new(FittedFeatures { map: map.clone(), vectors })
        });
        Some(features)
    }

    pub fn reference_views(&self) -> Vec<ArrayView2<'_, f64>> {
        self.references.iter().map(|values| values.view()).collect()
    }

    /// Gives a bare array the model's channels, in their order. Places in the room are no such
    /// channels where the model's are measured from a body's root.
    pub fn name_channels(&self, recording: &mut Recording) {
        let known = &self.preprocessor.standard.channels;
        let is_bare = recording
            .names()
            .enumerate()
            .all(|(column, name)| name.strip_prefix(UNNAMED_CHANNEL) == Some(&column.to_string()));
        let are_in_room = self.preprocessor.standard.has_root();
        let are_named = known.iter().any(|channel| !channel.name.starts_with(UNNAMED_CHANNEL));
        if is_bare && are_named && !are_in_room && known.len() == recording.channels.len() {
            recording.channels.clone_from(known);
        }
    }

    /// Cuts prepared takes. The preprocessor is this input's, perhaps with a user's changes.
    pub fn cut(
        &self,
        preprocessor: &Preprocessor,
        takes: &[Take],
        table: Option<&[Span]>,
        progress: &dyn Progress,
    ) -> Result<Vec<NewSegment>, Fault> {
        preprocessor.cut(takes, table, self.lengths(), self.labeller_for(preprocessor), progress)
    }

    /// A user who names another way of cutting asks for that in place of the labeller's bouts.
    pub fn labeller_for(&self, preprocessor: &Preprocessor) -> Option<&Labeller> {
        let method = |of: &Preprocessor| of.segmenting.cutting.map(|cutting| cutting.method);
        self.labeller.as_ref().filter(|_| method(preprocessor) == method(&self.preprocessor))
    }

    pub fn lengths(&self) -> Lengths {
        Lengths::of(self.references.iter().map(Array2::nrows).collect())
    }

    /// What the model says of prepared samples.
    pub fn infer(
        &self,
        model: &Model,
        samples: &[ArrayView2<f64>],
        level: Level,
        progress: &dyn Progress,
    ) -> Result<Vec<Inference>> {
        let views = View::as_pairs(&self.views);
        let comparer = Comparer { channels: &self.channels, views: &views, level };
        let treated = computed_once(&self.treated, || match &model.space {
            Some(space) => comparer.treated(&picked(&self.reference_views(), &space.landmarks)),
            None => comparer.treated(&self.reference_views()),
        });
        let at_once = DISTANCES_AT_ONCE / (self.references.len() * views.len());

        let mut inferences = Vec::with_capacity(samples.len());
        progress.start("coding", samples.len() as u64);
        for batch in samples.chunks(at_once.max(MIN_SAMPLES_AT_ONCE)) {
            progress.check()?;
            let distances = comparer.distances(batch, treated);
            progress.advance(batch.len() as u64);
            inferences.extend(match model.space.as_ref().zip(self.features()) {
                Some((space, features)) => {
                    let of_features = features.comparer(&self.channels).distances(batch);
                    model.infer_in(space, &distances, of_features)
                }
                None => model.infer(|view| distances[view].clone()),
            });
        }
        progress.finish();
        Ok(inferences)
    }
}
