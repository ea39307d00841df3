//! Exports the answer to every test that the scores are made of.

use nnksc_core::Result;
use nnksc_output::{Exported, counts, texts};
use nnksc_pipeline::Outcome;
use nnksc_scores::{Answer, Series};
use nnksc_study::Study;
use polars::prelude::Column;

use super::job::Job;

pub(super) fn export(job: &Job) -> Result<Exported<Outcome>> {
    let study = job.study()?;
    if study.labels().is_none() {
        return Err(job.refusal("predictions need labels", "name a label table as data.labels"));
    }
    let position = match job.request.baseline {
        None => 0,
        Some(wanted) => {
            let listed = job.manifest.baselines.iter().position(|&baseline| baseline == wanted);
            1 + listed.ok_or_else(|| {
                let problem = format!("the run has no baseline {}", wanted.name());
                job.refusal(&problem, "add it to evaluate.baselines")
            })?
        }
    };
    job.with_scores(&study, |methods, _| job.output.table(columns(&study, &methods[position])))
}

fn columns(study: &Study, method: &Series) -> Vec<Column> {
    let (labels, groups) = (study.labels(), study.dataset.groups.as_ref());
    let (splits, answers): (Vec<usize>, Vec<&Answer>) = (1..)
        .zip(&method.splits)
        .flat_map(|(split, result)| result.answers.iter().map(move |answer| (split, answer)))
        .unzip();
    let samples = || answers.iter().map(|answer| answer.sample);
    let predicted = answers.iter().map(|answer| Some(labels?.names()[answer.predicted?].as_str()));
    vec![
        texts("id", samples().map(|sample| Some(study.samples.id(sample)))),
        texts("group", samples().map(|sample| Some(groups?.name_of(sample)))),
        counts("split", splits.into_iter()),
        texts("label", samples().map(|sample| Some(labels?.name_of(sample)))),
        texts("predicted", predicted),
        Column::new("margin".into(), Vec::from_iter(answers.iter().map(|answer| answer.margin))),
    ]
}
