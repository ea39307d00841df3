//! Exports each method's figures over all the splits.

use nnksc_core::Result;
use nnksc_output::Exported;
use nnksc_pipeline::Outcome;

use super::job::Job;

pub(super) fn export(job: &Job) -> Result<Exported<Outcome>> {
    job.with_scores(&job.study()?, |_, outcome| job.output.results(&outcome.results))
}
