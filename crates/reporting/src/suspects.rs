//! The labels that the model disputes, and how each such recording departs from its class.

use std::collections::{BTreeMap, BTreeSet};

use nnksc_commands::{Located, Reference};
use nnksc_conformity::Norm;
use nnksc_core::{Labels, count_of};
use nnksc_report::{Block, Figure, Table};
use nnksc_scores::Suspect;
use nnksc_scores::words::percent;
use nnksc_study::CutRecordings;

use crate::order::evenly_spaced;
use crate::run::{Answer, Run};

const MAX_LISTED: usize = 20;
const MAX_DRAWN: usize = 6;
/// So many recordings of a class say well enough what is usual in it.
const MAX_MEMBERS: usize = 60;

/// There is nothing to say without labels.
pub(crate) fn answer(run: &Run) -> Answer {
    let suspects = &run.suspects;
    let Some(labels) = run.study.labels() else { return Answer::default() };
    let noun = run.noun();
    let disputed: Vec<_> = suspects.iter().filter(|suspect| suspect.is_disputed()).collect();
    let mut answer =
        Answer { summary: Vec::new(), blocks: vec![Block::heading("Labels that may be wrong")] };
    if suspects.is_empty() {
        answer.blocks.push(Block::text("The study is too small to check its labels."));
        return answer;
    }
    let method = format!("Every {noun} was given to a model that had not seen it.");
    if disputed.is_empty() {
        answer.blocks.push(Block::Text(format!("{method} No label was disputed.")));
        return answer;
    }
    let count = format!("{} of {}", disputed.len(), count_of(suspects.len(), "label"));
    let likeliest = run.study.samples.id(disputed[0].sample);
    answer
        .summary
        .push(format!("The model disputes {count}, and most of all that of \"{likeliest}\"."));
    answer.blocks.extend([
        Block::Text(format!(
            "{method} It disputed {count}, and the likeliest wrong one comes first. A disputed label \
             may also be right, on a {noun} that is hard to tell."
        )),
        Block::Table(table(run, labels, &disputed)),
    ]);
    let mut note = format!(
        "A weight is the share of the {noun}'s description that goes to that class's prototypes."
    );
    if disputed.len() > MAX_LISTED {
        note += &format!(
            " These are the first {MAX_LISTED}, and \"nnksc export\" writes all the suspects."
        );
    }
    answer.blocks.push(Block::Note(note));
    if let Some(cut) = run.study.samples.cut_recordings() {
        let figures = departures(run, cut, labels, &disputed);
        answer.blocks.extend((!figures.is_empty()).then_some(Block::Cards(figures)));
    }
    answer
}

fn table(run: &Run, labels: &Labels, disputed: &[&Suspect]) -> Table {
    let cells = |suspect: &&Suspect| {
        vec![
            run.study.samples.id(suspect.sample).to_owned(),
            labels.names()[suspect.label].clone(),
            labels.names()[suspect.predicted].clone(),
            percent(suspect.label_share),
            percent(suspect.predicted_share),
        ]
    };
    let header =
        [run.noun(), "label", "the model says", "weight of the label", "weight of the answer"];
    Table::new(&header, disputed.iter().take(MAX_LISTED).map(cells).collect(), 3)
}

/// Draws the first few against the undisputed recordings of the class that each is labelled with.
fn departures(
    run: &Run,
    cut: &CutRecordings,
    labels: &Labels,
    disputed: &[&Suspect],
) -> Vec<Figure> {
    let doubted: BTreeSet<_> = disputed.iter().map(|suspect| suspect.sample).collect();
    let (units, members) = (run.study.units(), labels.members());
    let channels = cut.recordings().channels();
    let reference_of = |class: usize| {
        let trusted = members[class].iter().copied().filter(|sample| !doubted.contains(sample));
        let trusted = evenly_spaced(&Vec::from_iter(trusted), MAX_MEMBERS);
        let values = Vec::from_iter(trusted.iter().map(|&sample| cut.values_of(sample)));
        let units = Vec::from_iter(trusted.iter().map(|&sample| units[sample]));
        let norm = Norm::fit(&values, &units, channels)?;
        Some(Reference { class: labels.names()[class].clone(), norm, channels })
    };
    let mut references = BTreeMap::new();
    let figure = |&&Suspect { sample, label, predicted, .. }: &&Suspect| {
        let reference = references.entry(label).or_insert_with(|| reference_of(label)).as_ref()?;
        let (timing, _) = cut.recording_of(sample).in_file();
        let located =
            Located { values: cut.values_of(sample), frames: cut.file_frames(sample), timing };
        let id = run.study.samples.id(sample);
        let finding = format!(
            "Labelled \"{}\", but the model says \"{}\". Against its label: {}.",
            reference.class,
            labels.names()[predicted],
            reference.judge(&located).summary
        );
        let figure = reference.figure(format!("Suspect {id}"), &[(id, located)]);
        Some(Figure { caption: format!("{finding} {}", figure.caption), ..figure })
    };
    disputed.iter().take(MAX_DRAWN).filter_map(figure).collect()
}
