//! Writes one of a run's products to a file of the user's, and computes it first if need be.

mod tables;
mod write;

use std::path::Path;

use nnksc_core::{Error, Progress, Result, count_of};

use crate::cache::Cache;
use crate::manifest::Manifest;
use crate::run::{Options, Outcome, Pipeline};
use crate::stage::Stage;
use crate::study::Study;
use write::{Format, Output};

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
            Self::Distances | Self::Gram => &[Format::Npy, Format::Csv],
            Self::Segments | Self::Model => &[Format::Csv, Format::Parquet],
            Self::Codes => &[Format::Csv, Format::Parquet, Format::Npy],
            Self::Results => &[Format::Csv, Format::Parquet, Format::Json],
        }
    }
}

/// `split` counts from 1, and says whose Gram matrix, model or codes are meant.
pub fn export(
    manifest: &Manifest,
    what: Exportable,
    out: &Path,
    split: usize,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Outcome> {
    let output = Output::new(out, what.name(), what.formats())?;
    let cache = Cache::new(options, progress);
    let study = Study::prepare(manifest, &cache, what.stage())?;
    check_is_not_input(out, &study)?;
    let folds = match what {
        Exportable::Segments | Exportable::Distances | Exportable::Results => &study.folds[..],
        _ => study.folds.get(split.wrapping_sub(1)..split).ok_or_else(|| {
            let problem = format!(
                "there is no split {split}: the run has {}",
                count_of(study.folds.len(), "split")
            );
            Error::new(problem, "lower --split, or raise evaluate.repeats").in_file(&manifest.path)
        })?,
    };
    let pipeline = Pipeline::new(&study, &cache, what.stage());
    if what == Exportable::Distances {
        pipeline.check_fits(pipeline.resources.export_memory())?;
    }
    let products = pipeline.run(folds)?;
    let model = || &products.models[0].value.learned.dictionary;
    let all: Vec<_> = (0..study.segments.len()).collect();
    let ids = |segments: &[usize]| segments.iter().map(|&s| study.id(s)).collect::<Vec<_>>();
    match what {
        Exportable::Segments => output.table(tables::segments(&study, &cache))?,
        Exportable::Distances => {
            output.square(pipeline.distances.matrix()?.select(&all, &all).view(), &ids(&all))?;
        }
        Exportable::Gram => {
            let kernel = pipeline.kernel(pipeline.distances.matrix()?, &folds[0].fitted)?;
            output.square(kernel.values.view(), &ids(&folds[0].fitted))?;
        }
        Exportable::Model => output.table(tables::model(&study, &folds[0], model()))?,
        Exportable::Codes => {
            let set = pipeline.training_set(pipeline.distances.matrix()?, &folds[0].fitted)?;
            let codes = set.problem().coder(model()).code_new(&set.kernel.new_samples(&all));
            let weights = tables::dense(&codes, model());
            output.matrix(weights.view(), || {
                tables::codes(&study, &folds[0], model(), &codes, &weights)
            })?;
        }
        Exportable::Results => output.records(&pipeline.outcome(&products).results)?,
    }
    Ok(pipeline.outcome(&products))
}

fn check_is_not_input(out: &Path, study: &Study) -> Result<()> {
    let Ok(target) = out.canonicalize() else { return Ok(()) };
    let recordings = study.ingested.files.iter().map(|file| file.path.clone());
    let mut inputs = recordings.chain(study.manifest.label_table());
    if inputs.any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
        let remedy = "export under another name, outside the recordings' folder";
        return Err(Error::new("this file is an input of the run", remedy).in_file(out));
    }
    Ok(())
}
