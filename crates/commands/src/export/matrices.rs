//! Exports the distances among all samples, and one split's Gram matrix.

use ndarray::Axis;
use nnksc_core::{DistanceRows, Error, Result, some_of};
use nnksc_estimator::FEATURE_VIEW;
use nnksc_modelfile::StoredRecordings;
use nnksc_output::{Exported, Format};
use nnksc_pipeline::{DistanceStage, Matrix, Outcome, Resources, Stage, check_room};
use nnksc_store::SharedMatrix;
use nnksc_study::{FeatureView, Samples};

use super::job::{Job, Written};
use super::members;

/// A `.npy` file is written in batches of so many rows, so that the square is never in memory.
const NPY_ROWS_AT_ONCE: usize = 32;

pub(super) fn export_distances(job: &Job) -> Result<Exported<Outcome>> {
    let mut samples = job.samples()?;
    check_holds_views(job, &samples.views.names)?;
    let companion = Companion::new(job, &mut samples)?;
    let distances = DistanceStage::of_samples(&samples, &job.cache)?;
    check_fits(job, &distances.resources)?;
    distances.run()?;
    let matrices = job.cache.timed(Stage::Distance, || distances.views.matrices())?;
    write_distances(job, &samples, &matrices, &companion)?;
    distances.finish()?;
    let written = Written { notes: companion.notes(), ..job.one_file() };
    Ok(written.with(Outcome::new(samples.summary(), &job.cache, Stage::Distance)))
}

/// What a shared file holds beside the DTW distances.
enum Companion {
    Nothing,
    Features(FeatureView),
    Recordings(Box<StoredRecordings>),
}

impl Companion {
    fn new(job: &Job, samples: &mut Samples) -> Result<Self> {
        let is_shared = job.output.format == Format::Parquet;
        if !job.request.with_recordings {
            let features = is_shared.then(|| samples.feature_view()).flatten();
            return Ok(features.map_or(Self::Nothing, Self::Features));
        }
        if !is_shared {
            let error =
                Error::new("this format cannot hold recordings", "export to a .parquet file");
            return Err(error.in_file(job.output.path));
        }
        let recordings = samples.stored_recordings().map(|stored| Self::Recordings(stored.into()));
        recordings.ok_or_else(|| {
            job.refusal("the imported matrix has no recordings", "leave out --with-recordings")
        })
    }

    fn notes(&self) -> Vec<String> {
        let note = match self {
            Self::Recordings(_) => {
                "This file contains the prepared recordings in full. Share it only where you may \
                 share those."
            }
            Self::Features(view) if !view.is_exact() => {
                "This file contains no recordings, so its features are fitted on none, and its \
                 results will differ from yours. With --with-recordings they are the same."
            }
            Self::Features(_) | Self::Nothing => return Vec::new(),
        };
        vec![note.to_owned()]
    }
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

fn write_distances(
    job: &Job,
    samples: &Samples,
    matrices: &[&Matrix],
    companion: &Companion,
) -> Result<()> {
    let output = &job.output;
    let all = Vec::from_iter(0..samples.count());
    let rows_of_view = |view: usize, rows: &[usize]| match companion {
        Companion::Features(FeatureView { distances, .. }) if view == matrices.len() => {
            DistanceRows::new(distances.view().select(Axis(0), rows))
        }
        _ => matrices[view].select(rows, &all),
    };
    match output.format {
        Format::Parquet => {
            let (members, mut about) = members::describe(samples, job.cache.progress);
            let mut recordings = &[][..];
            match companion {
                Companion::Features(view) => {
                    about.views.push((FEATURE_VIEW.to_owned(), view.recipe.clone()));
                }
                Companion::Recordings(stored) => {
                    about.recordings_header = Some(stored.header());
                    recordings = &stored.input.references;
                }
                Companion::Nothing => {}
            }
            output
                .write(|file| SharedMatrix::write(file, &about, &members, recordings, rows_of_view))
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
