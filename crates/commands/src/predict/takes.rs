//! The timelines that `predict` would give, for a study's takes and for a caller's arrays.

use std::collections::HashMap;

use nnksc_annotation::Event;
use nnksc_core::{Progress, Recording, Result};
use nnksc_dtw::Level;
use nnksc_estimator::USUAL_REFUSAL;
use nnksc_ingest::given_source;
use nnksc_modelfile::ModelFile;
use nnksc_pipeline::Cache;
use nnksc_study::CutRecordings;
use rayon::prelude::*;
use serde::Serialize;

use super::describe::Describer;
use super::prediction::{Differences, Prediction, UsedAtom};
use super::timeline::{Stretch, Timeline};
use crate::predictor::{Predictor, Sample};

/// A row of a timeline, with the code and the explanation of the prediction that it names.
#[derive(Clone, Debug, Serialize)]
pub struct ExplainedStretch {
    #[serde(flatten)]
    pub stretch: Stretch,
    pub atoms: Vec<UsedAtom>,
    pub explanation: Option<Differences>,
}

impl ExplainedStretch {
    pub(super) fn new(stretch: Stretch, prediction: Option<&Prediction>) -> Self {
        Self {
            stretch,
            atoms: prediction.map_or(Vec::new(), |prediction| prediction.atoms.clone()),
            explanation: prediction.and_then(|prediction| prediction.explanation.clone()),
        }
    }
}

/// Lets work be interrupted, but shows neither its bars nor its advice for `predict`.
struct Muted<'a>(&'a dyn Progress);

impl Progress for Muted<'_> {
    fn check(&self) -> Result<()> {
        let Self(progress) = self;
        progress.check()
    }
}

/// The events that a model finds in each of some takes of its study, with `predict`'s defaults.
pub fn find_events(
    model_file: &ModelFile,
    study: &CutRecordings,
    takes: &[usize],
    cache: &Cache,
) -> Result<Vec<Vec<Event>>> {
    let (manifest, progress) = (study.marked.manifest, Muted(cache.progress));
    let predictor = Predictor::new(model_file, &manifest.path, &[], cache.options.simd, &progress)?;
    let samples = predictor.infer_unmarked(study.recordings(), takes)?;
    let ids = takes.iter().map(|&take| &study.recordings().entries[take].recording.id);
    Ok(events_of(model_file, samples, ids))
}

/// The events of each take that is named, which are none if no sample is of it.
pub(crate) fn events_of<'a>(
    model_file: &ModelFile,
    samples: Vec<Sample>,
    ids: impl Iterator<Item = &'a String>,
) -> Vec<Vec<Event>> {
    let describer = Describer::new(&model_file.estimator, USUAL_REFUSAL, false);
    let rows: Vec<_> = samples.into_par_iter().map(|sample| describer.row(sample)).collect();
    let timelines = Timeline::of_takes(&Vec::from_iter(&rows));
    let by_id: HashMap<_, _> =
        timelines.iter().map(|timeline| (&timeline.recording, timeline)).collect();
    ids.map(|id| by_id.get(id).map_or_default(|timeline| timeline.events())).collect()
}

/// The rows of one take after another. A take without an id goes by its position.
pub fn timeline_of_cases(
    model_file: &ModelFile,
    mut takes: Vec<Recording>,
    refusal: f64,
    progress: &dyn Progress,
) -> Result<Vec<ExplainedStretch>> {
    for (position, take) in takes.iter_mut().enumerate().filter(|(_, take)| take.id.is_empty()) {
        take.id = position.to_string();
    }
    let name = given_source().path;
    let predictor = Predictor::new(model_file, &name, &[], Level::fastest(), progress)?;
    let samples = predictor.infer_given_takes(takes)?;
    let describer = Describer::new(&model_file.estimator, refusal, false);
    let predictions: Vec<_> =
        samples.into_par_iter().map(|sample| describer.prediction(sample)).collect();
    let by_take = predictions.chunk_by(|a, b| a.row.shares_take_with(&b.row));
    Ok(by_take.flat_map(explained_stretches).collect())
}

/// The predictions are those of one take, within which no two have one id.
fn explained_stretches(predictions: &[Prediction]) -> Vec<ExplainedStretch> {
    let rows = Vec::from_iter(predictions.iter().map(|prediction| &prediction.row));
    let by_id = predictions.iter().map(|prediction| (&prediction.row.place.id, prediction));
    let by_id: HashMap<_, _> = by_id.collect();
    let explained = |stretch: Stretch| {
        let prediction = stretch.prediction.as_ref().map(|id| by_id[id]);
        ExplainedStretch::new(stretch, prediction)
    };
    Timeline::of_takes(&rows).iter().flat_map(Timeline::stretches).map(explained).collect()
}
