//! Exports a model, as a file that predicts or as a table of its atoms.

use nnksc_coding::Dictionary;
use nnksc_core::{Result, count_of};
use nnksc_estimator::Fold;
use nnksc_output::{Exported, Format, counts, numbers, texts};
use nnksc_pipeline::Outcome;
use nnksc_study::Study;
use polars::prelude::Column;

use super::job::{Job, Written};

/// The part that one reference has in one atom.
struct Contribution {
    atom: usize,
    /// The reference's position among the fitted rows.
    reference: usize,
    weight: f64,
}

pub(super) fn export(job: &Job) -> Result<Exported<Outcome>> {
    job.with_model(job.study()?, |pipeline, trained| {
        let fold = trained.trial.fold;
        if job.output.format == Format::Nnksc {
            let model = pipeline.model_file(trained)?;
            job.output.write(|file| model.write(file))?;
            return Ok(Written { notes: notes(pipeline.study, fold), ..job.one_file() });
        }
        job.output.table(table(pipeline.study, fold, &trained.selected().learned.dictionary))?;
        Ok(job.one_file())
    })
}

fn notes(study: &Study, fold: &Fold) -> Vec<String> {
    let contents = match study.samples.imported().filter(|matrix| matrix.recordings.is_none()) {
        None => format!(
            "This file contains {} in full, with their ids and labels. \
             Share it only where you may share those.",
            count_of(fold.fitted.len(), "training recording")
        ),
        Some(_) => "This file contains the recordings' ids and labels, but no recordings. \
                    It predicts from rows of distances."
            .to_owned(),
    };
    let mut notes = vec![contents];
    let learned = fold.learned().count();
    let total = study.samples.count();
    if study.samples.training_count.is_none() && learned < total {
        notes.push(format!(
            "It is one split's model, and learned from {learned} of {total}; \
             --split all learns from every one."
        ));
    }
    notes
}

/// Gives a row for each recording in each atom, the heaviest first. Atoms are counted from 1.
fn table(study: &Study, fold: &Fold, dictionary: &Dictionary) -> Vec<Column> {
    let mut rows = Vec::new();
    for (atom, weights) in dictionary.atoms.iter().enumerate() {
        rows.extend(weights.iter().map(|&(reference, weight)| Contribution {
            atom,
            reference,
            weight,
        }));
    }
    rows.sort_by(|a, b| a.atom.cmp(&b.atom).then(b.weight.total_cmp(&a.weight)));

    let atom_labels = study.atom_labels(fold, dictionary);
    let samples = || rows.iter().map(|row| fold.fitted[row.reference]);
    vec![
        counts("atom", rows.iter().map(|row| row.atom + 1)),
        texts("atom_label", rows.iter().map(|row| atom_labels[row.atom].as_deref())),
        texts("recording", samples().map(|sample| Some(study.samples.id(sample)))),
        texts("label", samples().map(|sample| Some(study.labels()?.name_of(sample)))),
        numbers("weight", rows.iter().map(|row| row.weight)),
    ]
}
