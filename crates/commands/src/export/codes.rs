//! Exports every sample's code, under one split's dictionary or under a baseline.

use ndarray::Array2;
use nnksc_coding::{Sparse, argmax};
use nnksc_core::Result;
use nnksc_estimator::Fold;
use nnksc_eval::Assessment;
use nnksc_eval::baselines::Baseline;
use nnksc_output::{Exported, numbers, texts};
use nnksc_pipeline::Outcome;
use nnksc_study::Study;
use polars::prelude::Column;

use super::job::Job;

pub(super) fn export(job: &Job) -> Result<Exported<Outcome>> {
    let study = job.study()?;
    let all = Vec::from_iter(0..study.samples.count());
    match job.request.baseline {
        None => job.with_model(study, |pipeline, trained| {
            let basis = pipeline.basis(&trained.trial)?;
            let assessment = basis.trial().assess(
                &basis.training_set(),
                trained.selected(),
                &basis.held_out(&all),
            );
            write(job, pipeline.study, trained.trial.fold, &assessment)?;
            Ok(job.one_file())
        }),
        Some(_) if study.labels().is_none() => {
            Err(job.refusal("a baseline needs labels", "name a label table as data.labels"))
        }
        Some(baseline) => job.with_trial(study, |pipeline, trial| {
            write(job, pipeline.study, trial.fold, &pipeline.consult(baseline, trial, &all)?)
        }),
    }
}

/// `assessment` is of every sample.
fn write(job: &Job, study: &Study, fold: &Fold, assessment: &Assessment) -> Result<()> {
    let weights = assessment.dense_codes();
    job.output.matrix(weights.view(), || {
        let trained = study.dataset.labels_of(&fold.fitted);
        let classes = trained.as_ref().map_or(&[][..], |labels| labels.names());
        let mut columns = sample_columns(study, fold);
        columns.extend(answer_columns(assessment, classes));
        columns.extend(weight_columns(&weights, job.request.baseline, classes));
        columns
    })
}

fn sample_columns(study: &Study, fold: &Fold) -> Vec<Column> {
    let samples = || 0..study.samples.count();
    let mut roles = vec!["tune"; study.samples.count()];
    fold.learned().for_each(|sample| roles[sample] = "train");
    fold.split.test.iter().for_each(|&sample| roles[sample] = "test");
    vec![
        texts("recording", samples().map(|sample| Some(study.samples.id(sample)))),
        texts("role", roles.into_iter().map(Some)),
        texts("label", samples().map(|sample| Some(study.labels()?.name_of(sample)))),
    ]
}

/// `classes` are the names of the training classes. Atoms are counted from 1.
fn answer_columns(assessment: &Assessment, classes: &[String]) -> Vec<Column> {
    let Assessment { predicted, residuals, codes, .. } = assessment;
    let names = predicted.iter().map(|class| class.map(|class| classes[class].as_str()));
    let mut columns = vec![texts("predicted", names)];
    if !residuals.is_empty() {
        let leading_atom =
            |code: &Sparse| argmax(code.iter().copied()).map(|(atom, _)| atom as i64 + 1);
        let leading_atoms: Vec<_> = codes.iter().map(leading_atom).collect();
        columns.push(numbers("residual", residuals.iter().copied()));
        columns.push(Column::new("leading_atom".into(), leading_atoms));
    }
    columns
}

fn weight_columns(
    weights: &Array2<f64>,
    baseline: Option<Baseline>,
    classes: &[String],
) -> Vec<Column> {
    let name = |position: usize| match baseline {
        Some(baseline) => baseline.code_column(position, classes),
        None => format!("atom_{}", position + 1),
    };
    let columns = weights.columns().into_iter().enumerate();
    columns.map(|(position, weights)| numbers(&name(position), weights.iter().copied())).collect()
}
