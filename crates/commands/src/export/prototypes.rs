//! Exports the prototypes as one long table, or as BVH. Atoms and frames are counted from 1.

use std::path::{Path, PathBuf};

use nnksc_core::{Error, Result, count_of};
use nnksc_model::Prototype;
use nnksc_output::{
    Exported, Format, Output, Product, counts, file_part, free_name, numbers, texts,
};
use nnksc_pipeline::Outcome;
use nnksc_store::Destination;
use nnksc_study::Study;
use polars::prelude::Column;

use super::bvh;
use super::job::{Job, Written};
use crate::prototypes::Prototypes;

/// BVH needs a rate, so a skeleton that states none is played at that of video.
const USUAL_FRAME_SECONDS: f64 = 1.0 / 30.0;

/// One frame of one atom's prototype.
struct Row<'a> {
    atom: usize,
    prototype: &'a Prototype,
    frame: usize,
}

pub(super) fn export(job: &Job) -> Result<Exported<Outcome>> {
    let study = job.study()?;
    // A matrix is refused before any time is spent on training.
    job.recordings(&study.samples, "motions")?;
    job.with_model(study, |pipeline, trained| {
        let study = pipeline.study;
        let fold = trained.trial.fold;
        let dictionary = &trained.selected().learned.dictionary;
        let atoms = wanted_atoms(job, dictionary.atoms.len())?;
        let cut = job.recordings(&study.samples, "motions")?;
        let prototypes = Prototypes::new(cut, fold, dictionary, &atoms);
        let labels = study.atom_labels(fold, dictionary);
        if job.output.format == Format::Bvh {
            return write_bvh(job, study, &prototypes, &labels);
        }
        job.output.table(table(study, &prototypes, &labels))?;
        Ok(job.one_file())
    })
}

fn wanted_atoms(job: &Job, count: usize) -> Result<Vec<usize>> {
    match job.request.atom {
        None => Ok((0..count).collect()),
        Some(atom) if (1..=count).contains(&atom) => Ok(vec![atom - 1]),
        Some(atom) => {
            let problem =
                format!("there is no atom {atom}: the dictionary has {}", count_of(count, "atom"));
            Err(Error::new(problem, "lower --atom").in_file(job.output.path))
        }
    }
}

/// Gives a row for each frame of each prototype. With `data.id = "atom"`, nnksc reads the table as
/// recordings.
fn table(study: &Study, prototypes: &Prototypes, labels: &[Option<String>]) -> Vec<Column> {
    let mut rows = Vec::new();
    for &(atom, ref prototype) in &prototypes.by_atom {
        rows.extend((0..prototype.values.nrows()).map(|frame| Row { atom, prototype, frame }));
    }

    let mut columns = vec![counts("atom", rows.iter().map(|row| row.atom + 1))];
    if study.labels().is_some() {
        columns.push(texts("label", rows.iter().map(|row| labels[row.atom].as_deref())));
    }
    columns.push(counts("frame", rows.iter().map(|row| row.frame + 1)));
    let time = |row: &Row| Some(prototypes.frame_seconds(row.prototype)? * row.frame as f64);
    if let Some(times) = rows.iter().map(time).collect::<Option<Vec<_>>>() {
        columns.push(numbers("time", times.into_iter()));
    }
    for (column, channel) in study.samples.channels().iter().enumerate() {
        let name = free_name(&channel.name, &columns);
        columns
            .push(numbers(&name, rows.iter().map(|row| row.prototype.values[[row.frame, column]])));
    }
    columns
}

/// Writes a file for each prototype. All their names are checked before the first is written.
fn write_bvh(
    job: &Job,
    study: &Study,
    prototypes: &Prototypes,
    labels: &[Option<String>],
) -> Result<Written> {
    let out = job.output.path;
    let figures = prototypes.figures()?;
    if figures.iter().any(|figure| figure.bones.is_empty()) {
        let problem = "markers have no skeleton, which BVH needs";
        return Err(Error::new(problem, "export the prototypes as .csv").in_file(out));
    }

    let files = match job.request.atom {
        Some(_) => vec![out.to_owned()],
        None => numbered_paths(out, labels),
    };
    let destinations = files.iter().map(|path| Destination { path, ..job.request.out });
    let outputs = destinations.map(|destination| Output::new(destination, Product::Prototypes));
    let outputs = outputs.collect::<Result<Vec<_>>>()?;
    for output in &outputs {
        output.check_may_write(study.samples.input_files())?;
    }
    for ((output, figure), (_, prototype)) in outputs.iter().zip(&figures).zip(&prototypes.by_atom)
    {
        let frame_seconds = prototypes.frame_seconds(prototype).unwrap_or(USUAL_FRAME_SECONDS);
        output.write(|file| bvh::write(file, figure, frame_seconds))?;
    }
    Ok(Written { files, notes: Vec::new() })
}

/// Names a file after `out` for each atom, with the atom's number and its label.
fn numbered_paths(out: &Path, labels: &[Option<String>]) -> Vec<PathBuf> {
    let stem = out.file_stem().unwrap_or_default().to_string_lossy();
    let width = labels.len().to_string().len();
    let path = |(number, label): (usize, &Option<String>)| {
        let suffix = label.as_ref().map_or(String::new(), |label| format!("-{}", file_part(label)));
        out.with_file_name(format!("{stem}-{number:0width$}{suffix}.bvh"))
    };
    (1..).zip(labels).map(path).collect()
}
