//! Writes one of a run's products to a file of the user's, and computes it first if need be.

mod members;
mod tables;
pub(crate) mod write;

use std::path::Path;

use nnksc_core::{Error, Progress, Result, count_of};
use nnksc_eval::assess;
use nnksc_store::SharedMatrix;

use crate::Baseline;
use crate::cache::Cache;
use crate::manifest::Manifest;
use crate::resources::check_room;
use crate::run::{Options, Outcome, Pipeline, Trial};
use crate::stage::Stage;
use crate::study::Study;
use write::{Format, Output};

const NPY_ROWS_AT_ONCE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exportable {
    Segments,
    Distances,
    Gram,
    Model,
    Codes,
    Results,
}

impl Exportable {
    pub const ALL: [Self; 6] =
        [Self::Segments, Self::Distances, Self::Gram, Self::Model, Self::Codes, Self::Results];

    pub fn name(self) -> &'static str {
        ["segments", "distances", "gram", "model", "codes", "results"][self as usize]
    }

    fn stage(self) -> Stage {
        match self {
            Self::Segments => Stage::Segment,
            Self::Distances => Stage::Distance,
            Self::Gram => Stage::Gram,
            Self::Model | Self::Codes => Stage::Train,
            Self::Results => Stage::Evaluate,
        }
    }

    fn formats(self) -> &'static [Format] {
        match self {
            Self::Distances => &[Format::Parquet, Format::Npy, Format::Csv],
            Self::Gram => &[Format::Npy, Format::Csv],
            Self::Segments | Self::Model => &[Format::Csv, Format::Parquet],
            Self::Codes => &[Format::Csv, Format::Parquet, Format::Npy],
            Self::Results => Format::RECORDS,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Export<'a> {
    pub what: Exportable,
    pub out: &'a Path,
    /// Counts from 1, and says whose Gram matrix, model or codes are meant.
    pub split: usize,
    /// Whose codes are meant, if not the dictionary's.
    pub baseline: Option<Baseline>,
}

pub fn export(
    manifest: &Manifest,
    request: Export,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Outcome> {
    let Export { what, out, split, baseline } = request;
    let output = Output::new(out, what.name(), what.formats())?;
    let cache = Cache::new(options, progress);
    let until = if baseline.is_some() { Stage::Gram } else { what.stage() };
    let study = Study::prepare(manifest, &cache, until)?;
    output.check_is_not_input(&study)?;
    check_exists(request, &study)?;
    let folds = match what {
        Exportable::Segments | Exportable::Distances | Exportable::Results => &study.folds[..],
        _ => &study.folds[split - 1..split],
    };
    let pipeline = Pipeline::new(&study, &cache, until)?;
    if what == Exportable::Distances {
        pipeline.check_memory(pipeline.resources.export_memory(output.format == Format::Csv))?;
        check_room(out, pipeline.resources.square_bytes(), "free some, or export to another disk")?;
    }
    let products = pipeline.run(&[manifest], folds)?;
    let basis = || pipeline.basis(pipeline.distances.matrix()?, manifest, &folds[0].fitted);
    let all: Vec<_> = (0..study.len()).collect();
    let ids = |samples: &[usize]| samples.iter().map(|&s| study.id(s)).collect::<Vec<_>>();
    match what {
        Exportable::Segments => {
            output.table(tables::segments(&study, &members::describe(&study, progress).0))?
        }
        Exportable::Distances => {
            let matrix = cache.timed(Stage::Distance, || pipeline.distances.matrix())?;
            let rows_of = |rows: &[usize]| matrix.select(rows, &all);
            match output.format {
                Format::Parquet => {
                    let (members, about) = members::describe(&study, progress);
                    output.write(|file| SharedMatrix::write(file, &about, &members, rows_of))?;
                }
                Format::Npy => output.npy(all.len(), all.chunks(NPY_ROWS_AT_ONCE).map(rows_of))?,
                _ => output.square(rows_of(&all).view(), &ids(&all))?,
            }
        }
        Exportable::Gram => {
            output.square(basis()?.training_set().kernel.view(), &ids(&folds[0].fitted))?;
        }
        Exportable::Model => {
            let dictionary = &products.models[0].value.learned.dictionary;
            output.table(tables::model(&study, &folds[0], dictionary))?;
        }
        Exportable::Codes => {
            let verdict = match baseline {
                Some(baseline) => {
                    pipeline.consult(baseline, Trial { fold: &folds[0], manifest }, &all)?
                }
                None => {
                    let (basis, model) = (basis()?, &products.models[0].value);
                    assess(&basis.training_set(), &manifest.model, model, &basis.held_out(&all))
                }
            };
            let weights = tables::dense(&verdict);
            output.matrix(weights.view(), || {
                tables::codes(&study, &folds[0], baseline, &verdict, &weights)
            })?;
        }
        Exportable::Results => output.records(&pipeline.outcome(&products).results)?,
    }
    pipeline.finish()?;
    Ok(pipeline.outcome(&products))
}

fn check_exists(Export { what, split, baseline, .. }: Export, study: &Study) -> Result<()> {
    let splits = study.folds.len();
    let (problem, remedy) = match what {
        Exportable::Codes if baseline.is_some() && study.labels.is_none() => {
            ("a baseline needs labels".to_owned(), "name a label table as data.labels")
        }
        Exportable::Gram | Exportable::Model | Exportable::Codes
            if !(1..=splits).contains(&split) =>
        {
            (
                format!("there is no split {split}: the run has {}", count_of(splits, "split")),
                "lower --split, or raise evaluate.repeats",
            )
        }
        Exportable::Segments if study.imported.is_some() => (
            "an imported matrix has no segments".to_owned(),
            "export them where the recordings are",
        ),
        _ => return Ok(()),
    };
    Err(Error::new(problem, remedy).in_file(&study.manifest.path))
}
