//! Exports the distances among all samples, and one split's Gram matrix.

use nnksc_core::{Error, Result, some_of};
use nnksc_pipeline::{DistanceStage, Matrix, Outcome, Resources, Stage, check_room};
use nnksc_store::SharedMatrix;
use nnksc_study::Samples;

use super::job::Job;
use super::members;
use crate::output::{Exported, Format};

/// A `.npy` file is written in batches of so many rows, so that the square is never in memory.
const NPY_ROWS_AT_ONCE: usize = 32;

pub(super) fn export_distances(job: &Job) -> Result<Exported<Outcome>> {
    let samples = job.samples()?;
    check_holds_views(job, &samples.views.names)?;
    let distances = DistanceStage::of_samples(&samples, &job.cache)?;
    check_fits(job, &distances.resources)?;
    distances.run()?;
    let matrices = job.cache.timed(Stage::Distance, || distances.views.matrices())?;
    write_distances(job, &samples, &matrices)?;
    distances.finish()?;
    Ok(job.one_file().with(Outcome::new(samples.summary(), &job.cache, Stage::Distance)))
}

pub(super) fn export_gram(job: &Job) -> Result<Exported<Outcome>> {
    job.with_trial(job.study()?, |pipeline, trial| {
        let kernel = pipeline.basis(trial)?.training_set().kernel;
        job.output.square(kernel.view(), &ids_of(&pipeline.study.samples, &trial.fold.fitted))
    })
}

fn check_holds_views(job: &Job, views: &[String]) -> Result<()> {
    if job.output.format == Format::Parquet || views.len() <= 1 {
        return Ok(());
    }
    let problem = format!("this format holds one view, and the study has {}", some_of(views));
    let remedy = "name one with --view, or export them all as .parquet; \
                  distance.normalize = \"none\" gives plain DTW";
    Err(Error::new(problem, remedy).in_file(job.output.path))
}

fn check_fits(job: &Job, resources: &Resources) -> Result<()> {
    let is_held_whole = job.output.format == Format::Csv;
    resources.check_fits(resources.export_memory(is_held_whole), &job.manifest.path)?;
    check_room(job.output.path, resources.square_bytes(), "free some, or export to another disk")
}

fn write_distances(job: &Job, samples: &Samples, matrices: &[&Matrix]) -> Result<()> {
    let output = &job.output;
    let all = Vec::from_iter(0..samples.count());
    let rows_of_view = |view: usize, rows: &[usize]| matrices[view].select(rows, &all);
    match output.format {
        Format::Parquet => {
            let (members, about) = members::describe(samples, job.cache.progress);
            output.write(|file| SharedMatrix::write(file, &about, &members, rows_of_view))
        }
        Format::Npy => {
            let batches = all.chunks(NPY_ROWS_AT_ONCE).map(|rows| rows_of_view(0, rows));
            output.npy(all.len(), batches)
        }
        _ => output.square(rows_of_view(0, &all).view(), &ids_of(samples, &all)),
    }
}

fn ids_of<'s>(samples: &'s Samples, rows: &[usize]) -> Vec<&'s str> {
    rows.iter().map(|&sample| samples.id(sample)).collect()
}
