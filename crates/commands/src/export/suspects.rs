//! Exports every sample, in the order in which to check their labels.

use nnksc_core::{Labels, Result, count_of};
use nnksc_output::{Exported, numbers, texts};
use nnksc_pipeline::{Outcome, Stage, suspects};
use nnksc_scores::Suspect;
use nnksc_study::Study;
use polars::prelude::Column;

use super::job::{Job, Written};

pub(super) fn export(job: &Job) -> Result<Exported<Outcome>> {
    let mut study = job.study()?;
    let Some(labels) = study.labels().filter(|labels| labels.names().len() > 1).cloned() else {
        let problem = "suspects need labels of two classes or more";
        return Err(job.refusal(problem, "name a label table as data.labels"));
    };
    let suspects = suspects(&mut study, &job.cache)?;
    if suspects.is_empty() {
        return Err(job.refusal("there are too few recordings to hold each out", "add recordings"));
    }
    job.output.table(columns(&study, &labels, &suspects))?;

    let note = format!(
        "The model disputes {} of {}. Check them from the top: each is a wrong label or a hard case.",
        suspects.iter().filter(|suspect| suspect.is_disputed()).count(),
        count_of(suspects.len(), "label")
    );
    let outcome = Outcome::new(study.summary(), &job.cache, Stage::Evaluate);
    Ok(Written { notes: vec![note], ..job.one_file() }.with(outcome))
}

fn columns(study: &Study, labels: &Labels, suspects: &[Suspect]) -> Vec<Column> {
    let groups = study.dataset.groups.as_ref();
    let name = |class: usize| Some(labels.names()[class].as_str());
    vec![
        texts("id", suspects.iter().map(|suspect| Some(study.samples.id(suspect.sample)))),
        texts("label", suspects.iter().map(|suspect| name(suspect.label))),
        texts("predicted", suspects.iter().map(|suspect| name(suspect.predicted))),
        numbers("suspicion", suspects.iter().map(|suspect| suspect.suspicion)),
        numbers("label_share", suspects.iter().map(|suspect| suspect.label_share)),
        numbers("predicted_share", suspects.iter().map(|suspect| suspect.predicted_share)),
        texts("group", suspects.iter().map(|suspect| Some(groups?.name_of(suspect.sample)))),
    ]
}
