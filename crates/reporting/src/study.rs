//! Runs a study of motions, and gathers the parts of its report.

use nnksc_commands::find_events;
use nnksc_config::{Chosen, Manifest};
use nnksc_core::Result;
use nnksc_output::Output;
use nnksc_pipeline::{Cache, Outcome, Pipeline, Stage, Trained, prepare_study};
use nnksc_report::Report;

use crate::tested::Tested;
use crate::{atoms, heat, results, settings};

/// Only so many splits have each test recording looked at and their learning curves drawn. A curve
/// takes several trainings.
const DETAILED_SPLITS: usize = 20;

pub(crate) fn report(
    manifest: &Manifest,
    output: &Output,
    cache: &Cache,
) -> Result<(Report, Outcome)> {
    let study = prepare_study(manifest, cache)?;
    output.check_may_write(study.samples.input_files())?;
    let pipeline = Pipeline::new(&study, cache, Stage::Evaluate)?;
    let trained = pipeline.train(pipeline.gram(&[manifest], &study.folds)?)?;
    let results = pipeline.results(&pipeline.evaluate(&trained)?[0], &trained, find_events)?;
    let outcome = Outcome {
        results,
        chosen: pipeline.chosen(&trained),
        ..Outcome::new(study.summary(), cache, Stage::Evaluate)
    };
    let report = gather(&pipeline, &trained[..trained.len().min(DETAILED_SPLITS)], &outcome)?;
    pipeline.finish()?;
    Ok((report, outcome))
}

/// What can be shown of only one split is shown of the first.
fn gather(pipeline: &Pipeline, detailed: &[Trained], outcome: &Outcome) -> Result<Report> {
    let study = pipeline.study;
    let manifest = study.manifest();
    let first = &detailed[0];
    let tested = Tested::new(pipeline, detailed)?;
    let learning_curve =
        |trained: &Trained| (1..).zip(trained.selected().learned.tune_errors.clone()).collect();
    let channel_weights = match study.labels() {
        Some(_) => Chosen::mean_weights(&outcome.chosen, |chosen| &chosen.channels),
        None => Vec::new(),
    };
    let mut report = Report {
        title: manifest.path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        subject: outcome.data.in_words(),
        headlines: results::headlines(&outcome.results[0]),
        results: results::tables(study, &outcome.results),
        protocol: results::protocol(study),
        confusion: tested.confusion(),
        codes: Some(heat::codes(study, first, &tested.assessments[0])),
        distances: Some(heat::distances(pipeline, &first.trial)?),
        worst: tested.worst(),
        eigenvalues: tested.eigenvalues,
        growth: tested.growth,
        learning: detailed.iter().map(learning_curve).collect(),
        view_weights: Chosen::mean_weights(&outcome.chosen, |chosen| &chosen.views),
        channel_weights,
        settings: settings::table(
            study,
            outcome,
            &first.selected().params(&manifest.estimator.params),
        ),
        ..Report::default()
    };
    atoms::add(&mut report, study, first, &tested.assessments[0]);
    Ok(report)
}
