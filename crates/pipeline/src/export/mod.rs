//! Writes one of a run's products to a file of the user's, and computes it first if need be.

mod bvh;
mod members;
mod prototypes;
mod settings;
pub(crate) mod tables;
pub(crate) mod write;

use std::io::Write;
use std::path::{Path, PathBuf};

use nnksc_core::{Error, Progress, Result, count_of, some_of};
use nnksc_eval::assess;
use nnksc_store::SharedMatrix;

use crate::Baseline;
use crate::cache::Cache;
use crate::manifest::Manifest;
use crate::resources::check_room;
use crate::run::{Options, Outcome, Pipeline, Trial};
use crate::stage::Stage;
use crate::stages::split::Fold;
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
    Settings,
    Prototypes,
}

impl Exportable {
    pub const ALL: [Self; 8] = [
        Self::Segments,
        Self::Distances,
        Self::Gram,
        Self::Model,
        Self::Codes,
        Self::Results,
        Self::Settings,
        Self::Prototypes,
    ];

    pub fn name(self) -> &'static str {
        ["segments", "distances", "gram", "model", "codes", "results", "settings", "prototypes"]
            [self as usize]
    }

    fn stage(self) -> Stage {
        match self {
            Self::Segments => Stage::Segment,
            Self::Distances => Stage::Distance,
            Self::Gram => Stage::Gram,
            Self::Model | Self::Codes | Self::Settings | Self::Prototypes => Stage::Train,
            Self::Results => Stage::Evaluate,
        }
    }

    fn formats(self) -> &'static [Format] {
        match self {
            Self::Distances => &[Format::Parquet, Format::Npy, Format::Csv],
            Self::Gram => &[Format::Npy, Format::Csv],
            Self::Segments => &[Format::Csv, Format::Parquet],
            Self::Model => &[Format::Nnksc, Format::Csv, Format::Parquet],
            Self::Prototypes => &[Format::Csv, Format::Parquet, Format::Bvh],
            Self::Codes => &[Format::Csv, Format::Parquet, Format::Npy],
            Self::Results => Format::RECORDS,
            Self::Settings => &[Format::Toml],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Export<'a> {
    pub what: Exportable,
    pub out: &'a Path,
    /// Counts from 1, and says whose Gram matrix, model or codes are meant.
    /// `None` trains on every recording.
    pub split: Option<usize>,
    /// Counts from 1, and says whose prototype is meant, if not all.
    pub atom: Option<usize>,
    /// Whose codes are meant, if not the dictionary's.
    pub baseline: Option<Baseline>,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Exported<T = Outcome> {
    #[serde(flatten)]
    pub outcome: T,
    pub files: Vec<PathBuf>,
    /// What the user should know of them.
    pub notes: Vec<String>,
}

pub fn export(
    manifest: &Manifest,
    request: Export,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Exported> {
    let Export { what, out, split, baseline, .. } = request;
    let output = Output::new(out, what.name(), what.formats())?;
    let cache = Cache::new(options, progress);
    let until = if baseline.is_some() { Stage::Gram } else { what.stage() };
    let mut study = Study::prepare(manifest, &cache, until)?;
    output.check_is_not_input(&study)?;
    check_exists(request, &study)?;
    if what == Exportable::Distances && output.format != Format::Parquet && study.views.len() > 1 {
        let problem = format!(
            "this format holds one view, and the study has {}",
            some_of(study.views.iter().map(|own| &own.name))
        );
        let remedy = "name one with --view, or export them all as .parquet; distance.normalize = \"none\" gives plain DTW";
        return Err(Error::new(problem, remedy).in_file(out));
    }
    let is_of_one_split = matches!(until, Stage::Gram | Stage::Train);
    if is_of_one_split && split.is_none() {
        study.set_folds(vec![study.fold_of_all()]);
    }
    let folds =
        if is_of_one_split { &study.folds[split.unwrap_or(1) - 1..][..1] } else { &study.folds };
    let pipeline = Pipeline::new(&study, &cache, until)?;
    if what == Exportable::Distances {
        pipeline.check_memory(pipeline.resources.export_memory(output.format == Format::Csv))?;
        check_room(out, pipeline.resources.square_bytes(), "free some, or export to another disk")?;
    }
    let products = pipeline.run(&[manifest], folds)?;
    let trial = || Trial { fold: &folds[0], manifest, blend: &products.blends[0] };
    let basis = || pipeline.basis(pipeline.distances.loaded()?, trial(), &folds[0].fitted);
    let all: Vec<_> = (0..study.len()).collect();
    let ids = |samples: &[usize]| samples.iter().map(|&s| study.id(s)).collect::<Vec<_>>();
    let (mut files, mut notes) = (vec![out.to_owned()], Vec::new());
    match what {
        Exportable::Segments => {
            output.table(tables::segments(&study, &members::describe(&study, progress).0))?
        }
        Exportable::Distances => {
            let matrices = || {
                pipeline.distances.each.iter().map(|view| view.matrix()).collect::<Result<Vec<_>>>()
            };
            let matrices = cache.timed(Stage::Distance, matrices)?;
            let of_view = |view: usize, rows: &[usize]| matrices[view].select(rows, &all);
            let rows_of = |rows: &[usize]| of_view(0, rows);
            match output.format {
                Format::Parquet => {
                    let (members, about) = members::describe(&study, progress);
                    output.write(|file| SharedMatrix::write(file, &about, &members, of_view))?;
                }
                Format::Npy => output.npy(all.len(), all.chunks(NPY_ROWS_AT_ONCE).map(rows_of))?,
                _ => output.square(rows_of(&all).view(), &ids(&all))?,
            }
        }
        Exportable::Gram => {
            output.square(basis()?.training_set().kernel.view(), &ids(&folds[0].fitted))?;
        }
        Exportable::Model if output.format == Format::Nnksc => {
            let saved = pipeline.saved_model(trial(), &products.models[0])?;
            saved.save(out)?;
            notes = model_notes(&study, &folds[0]);
        }
        Exportable::Prototypes => {
            files = prototypes::write(
                &output,
                request,
                &study,
                &folds[0],
                &products.models[0].value.learned.dictionary,
            )?;
        }
        Exportable::Model => {
            let dictionary = &products.models[0].value.learned.dictionary;
            output.table(tables::model(&study, &folds[0], dictionary))?;
        }
        Exportable::Codes => {
            let verdict = match baseline {
                Some(baseline) => pipeline.consult(baseline, trial(), &all)?,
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
        Exportable::Settings => {
            let text = settings::text(manifest, products.chosen.first(), split, out)?;
            output.write(|file| file.write_all(text.as_bytes()))?;
        }
        Exportable::Results => output.records(&pipeline.outcome(&products).results)?,
    }
    pipeline.finish()?;
    Ok(Exported { outcome: pipeline.outcome(&products), files, notes })
}

fn model_notes(study: &Study, fold: &Fold) -> Vec<String> {
    let (references, learned) = (fold.fitted.len(), fold.learned().count());
    let mut notes = vec![match study.imported {
        None => format!("This file contains {} in full, with their ids and labels. Share it only where you may share those.", count_of(references, "training recording")),
        Some(_) => "This file contains the recordings' ids and labels, but no recordings. It predicts from rows of distances.".to_owned(),
    }];
    if study.training_count().is_none() && learned < study.len() {
        notes.push(format!("It is one split's model, and learned from {learned} of {}; --split all learns from every one.", study.len()));
    }
    notes
}

fn check_exists(Export { what, split, baseline, .. }: Export, study: &Study) -> Result<()> {
    let splits = study.folds.len();
    let (problem, remedy) = match what {
        Exportable::Codes if baseline.is_some() && study.labels.is_none() => {
            ("a baseline needs labels".to_owned(), "name a label table as data.labels")
        }
        Exportable::Prototypes if study.imported.is_some() => {
            ("an imported matrix has no motions".to_owned(), "export them where the recordings are")
        }
        _ if split.is_none() && study.training_count().is_some() => (
            "a fixed split keeps its test recordings out".to_owned(),
            "list all the files as data.path",
        ),
        _ if matches!(what.stage(), Stage::Gram | Stage::Train)
            && let Some(split) = split.filter(|own| !(1..=splits).contains(own)) =>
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
