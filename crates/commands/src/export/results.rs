//! Exports each method's figures over all the splits.

use nnksc_core::Result;
use nnksc_pipeline::{Outcome, Pipeline, Stage};
use nnksc_scores::Series;

use super::job::Job;
use crate::output::Exported;

pub(super) fn export(job: &Job) -> Result<Exported<Outcome>> {
    let study = job.study()?;
    let pipeline = Pipeline::new(&study, &job.cache, Stage::Evaluate)?;
    let trained = pipeline.train(pipeline.gram(&[job.manifest], &study.folds)?)?;
    let results: Vec<_> = pipeline.evaluate(&trained)?.iter().flatten().map(Series::row).collect();
    job.output.records(&results)?;
    pipeline.finish()?;
    let outcome = Outcome::new(study.summary(), &job.cache, Stage::Evaluate);
    Ok(job.one_file().with(Outcome { results, chosen: pipeline.chosen(&trained), ..outcome }))
}
