//! Labels new recordings, and says why.

mod describe;
mod overview;
mod prediction;
mod stream;
mod takes;
mod timeline;

pub use overview::Group;
pub use prediction::{Differences, Phase, Prediction, PredictionRow, Share, UsedAtom};
pub use stream::{Stream, StreamRequest, TextStream};
pub(crate) use takes::events_of;
pub use takes::{ExplainedStretch, find_events, timeline_of_cases};
pub use timeline::Stretch;

use std::path::{Path, PathBuf};

use nnksc_config::Override;
use nnksc_core::{Error, Progress, Result};
use nnksc_modelfile::ModelFile;
use nnksc_output::{Output, Product};
use nnksc_pipeline::Options;
use nnksc_store::Destination;
use rayon::prelude::*;
use serde::Serialize;

use crate::against::{Reference, departures_of_samples};
use crate::predictor::Predictor;
use crate::reader::{Failure, Failures};
use describe::Describer;
use timeline::Timeline;

#[derive(Clone, Copy)]
pub struct PredictRequest<'a> {
    pub model: &'a Path,
    pub files: &'a [PathBuf],
    /// Keys that say how to read and cut the files.
    pub overrides: &'a [Override],
    /// The share of real recordings that may be called unknown. At 0 none is, whatever it is like.
    pub refuse: f64,
    /// Whether each explanation has its warping path.
    pub with_paths: bool,
    /// The class that each recording is judged against.
    pub against: Option<&'a str>,
    /// A file that gets a picture of the recordings against that class.
    pub figure: Option<Destination<'a>>,
    /// A file that gets a row for each prediction.
    pub out: Option<Destination<'a>>,
    /// A file that gets the labelled rows of each take's timeline.
    pub timeline: Option<Destination<'a>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Predictions {
    pub predictions: Vec<Prediction>,
    /// The strangeness above which a recording is unknown.
    pub threshold: Option<f64>,
    /// The rows of the takes that were cut. They cover each frame once.
    pub timeline: Vec<Stretch>,
    /// The familiar recordings by their leading atom, the largest group first.
    pub groups: Vec<Group>,
    /// The files and recordings that could not be labelled.
    pub failed: Vec<Failure>,
}

impl Predictions {
    /// The error for a batch that was labelled only in part.
    pub fn failure(&self) -> Option<Error> {
        Failure::summary(&self.failed, "labelled")
    }
}

pub fn predict(
    request: PredictRequest,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Predictions> {
    let output = request.out.map(|out| Output::new(out, Product::NewLabels)).transpose()?;
    let figure = request.figure.map(|out| Output::new(out, Product::Figure)).transpose()?;
    let timeline_output =
        request.timeline.map(|out| Output::new(out, Product::Timeline)).transpose()?;
    if let Some((out, timeline)) = request.out.zip(request.timeline)
        && out.path == timeline.path
    {
        let error = Error::new("--out and --timeline name the same file", "give each its own");
        return Err(error.in_file(out.path));
    }
    let model_file = ModelFile::read(request.model)?;
    let failures = Failures::default();
    let mut predictor =
        Predictor::new(&model_file, request.model, request.overrides, options.simd, progress)?;
    predictor.failures = Some(&failures);
    if timeline_output.is_some() {
        predictor.input_for_timelines()?;
    }
    let files = predictor.open(request.files)?;
    for output in output.iter().chain(&timeline_output).chain(&figure) {
        let paths = files.iter().map(|file| file.path.clone());
        output.check_may_write(paths.chain(predictor.manifest.side_files()))?;
    }
    let reference = request
        .against
        .map(|class| Reference::of_model(&model_file.estimator, Some(class), progress));
    let reference = reference.transpose().map_err(|error| error.in_file(request.model))?;
    let samples = predictor.infer(&files)?;
    drop(files);

    let estimator = &model_file.estimator;
    let describer = Describer::new(estimator, request.refuse, request.with_paths);
    let judge = |reference| departures_of_samples(&reference, &samples, figure.as_ref());
    let departures = reference.map(judge).transpose()?.unwrap_or_default();
    let mut predictions: Vec<_> =
        samples.into_par_iter().map(|sample| describer.prediction(sample)).collect();
    for (prediction, departure) in predictions.iter_mut().zip(departures) {
        prediction.departure = Some(departure);
    }
    let rows: Vec<_> = predictions.iter().map(|prediction| &prediction.row).collect();
    let timelines = Timeline::of_takes(&rows);
    if let Some(output) = timeline_output {
        output.timelines(&Vec::from_iter(timelines.iter().map(Timeline::for_output)), None)?;
    }
    if let Some(output) = output {
        output.records(&Vec::from_iter(predictions.iter().map(Prediction::table_row)))?;
    }
    let of_cut_takes = timelines.iter().filter(|timeline| timeline.is_cut);
    Ok(Predictions {
        threshold: estimator.model.threshold(request.refuse).filter(|_| request.refuse > 0.0),
        timeline: of_cut_takes.flat_map(Timeline::stretches).collect(),
        groups: overview::groups(&rows),
        predictions,
        failed: failures.into_list(),
    })
}
