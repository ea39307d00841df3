//! Fits, applies and saves a model for a caller that holds its data in arrays.

use ndarray::Array2;
use nnksc_config::{Manifest, Override};
use nnksc_core::{Error, Progress, Result};
use nnksc_dtw::Level;
use nnksc_estimator::Input;
use nnksc_ingest::{Columns, given_rows, given_source};
use nnksc_modelfile::ModelFile;
use nnksc_output::{Format, Output, Product};
use nnksc_pipeline::{Cache, Options, Pipeline, Stage, check_study_fits};
use nnksc_store::Destination;
use nnksc_study::{Cases, Study, locate};

pub use crate::predictor::InferredCase;
use crate::predictor::Predictor;

pub struct TrainingCases {
    pub cases: Cases,
    pub labels: Option<Vec<String>>,
    /// The folds that choose the settings keep each group whole.
    pub groups: Option<Vec<String>>,
}

/// Gives the model of a fixed split that has these cases as its training side.
///
/// Without a `cache`, nothing is written. With one the model is the same, and the cache gets the
/// distances and the later stages, but never the recordings.
pub fn fit_cases(
    TrainingCases { cases, labels, groups }: TrainingCases,
    overrides: &[Override],
    cache: Option<&Options>,
    progress: &dyn Progress,
) -> Result<ModelFile> {
    let manifest = Manifest::for_arrays(&given_source().path, overrides)?;
    let study = Study::of_arrays(&manifest, cases, labels, groups, progress)?;
    match cache {
        Some(options) => fit_through(&Cache::new(options, progress), &study),
        None => fit_in_memory(&study, progress),
    }
}

fn fit_in_memory(study: &Study, progress: &dyn Progress) -> Result<ModelFile> {
    let warm_models = study.read_warm_models()?;
    check_study_fits(study)?;
    let manifest = study.manifest();
    let input = study.samples.training_input(warm_models.as_ref());
    let Study { dataset, folds, .. } = study;
    let (estimator, choices) = nnksc_estimator::fit(
        &input,
        dataset,
        &folds[0],
        &manifest.estimator,
        Level::fastest(),
        progress,
    )
    .map_err(|fault| locate(fault, &[], &[], manifest))?;
    Ok(study.model_file(estimator, &choices))
}

fn fit_through(cache: &Cache, study: &Study) -> Result<ModelFile> {
    let pipeline = Pipeline::new(study, cache, Stage::Train)?;
    let trained = pipeline.train(pipeline.gram(&[study.manifest()], &study.folds)?)?;
    let model_file = pipeline.model_file(&trained[0])?;
    pipeline.finish()?;
    Ok(model_file)
}

/// Says what the model makes of each case. One that is far too long is judged by its most typical window.
pub fn infer_cases(
    model_file: &ModelFile,
    cases: Cases,
    progress: &dyn Progress,
) -> Result<Vec<InferredCase>> {
    let name = given_source().path;
    let estimator = &model_file.estimator;
    let mismatch = |problem: &str| {
        let remedy = "give it what it was trained on, or files through `predict`";
        Err(Error::new(problem, remedy).in_file(&name))
    };
    match (cases, &estimator.input) {
        (Cases::Recordings(recordings), Input::Recordings(input)) => {
            let predictor = Predictor::new(model_file, &name, &[], Level::fastest(), progress)?;
            predictor.infer_given(input, recordings)
        }
        (Cases::Distances(values), Input::Distances(input)) if estimator.view_names.len() == 1 => {
            let columns = Columns { ids: &input.ids, wanted: &input.references };
            let rows = given_rows(values, columns).map_err(|error| error.in_file(&name))?;
            let case = |inference| InferredCase {
                values: Array2::default((0, 0)),
                first_frame: 0,
                inference,
            };
            Ok(estimator.model.infer(|_| rows.clone()).into_iter().map(case).collect())
        }
        (_, Input::Recordings(_)) => {
            mismatch("the model compares recordings, and was given distances")
        }
        (_, Input::Distances(_)) => mismatch(
            "the model has no recordings, and takes one matrix of distances only if it has one view",
        ),
    }
}

/// Writes a `.nnksc` file.
pub fn save_model(model_file: &ModelFile, out: Destination) -> Result<()> {
    let output = Output::new(out, Product::Model)?;
    if output.format != Format::Nnksc {
        let error = Error::new("a model cannot be saved in this format", "end the name in .nnksc");
        return Err(error.in_file(out.path));
    }
    output.write(|file| model_file.write(file))
}
