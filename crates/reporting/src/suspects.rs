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
/// From this suspicion on, another class has half the weight of the label. Two wrong labels of one kind
/// vouch for each other, and can leave no more trace than that.
const CLOSE_CALL: f64 = 1.0 / 3.0;
const MAX_DRAWN: usize = 6;
/// So many recordings of a class say well enough what is usual in it.
const MAX_MEMBERS: usize = 60;

/// There is nothing to say without labels.
pub(crate) fn answer(run: &Run) -> Answer {
    let Some(labels) = run.study.labels() else { return Answer::default() };
    let (noun, suspects) = (run.noun(), &run.suspects);
    let mut blocks = vec![Block::heading("Labels that may be wrong")];
    if suspects.is_empty() {
        blocks.push(Block::text("The study is too small to check its labels."));
        return Answer { summary: Vec::new(), blocks };
    }
    let disputed: Vec<_> = suspects.iter().filter(|suspect| suspect.is_disputed()).collect();
    let count = format!("{} of {}", disputed.len(), count_of(suspects.len(), "label"));
    let summary = disputed.first().map(|likeliest| {
        let id = run.study.samples.id(likeliest.sample);
        format!("The model disputes {count}, and most of all that of \"{id}\".")
    });
    let verdict = match disputed.is_empty() {
        true => "No label was disputed.".to_owned(),
        false => format!(
            "It disputed {count}. Such a label may also be right, on a {noun} that is hard to tell."
        ),
    };
    blocks.push(Block::Text(format!(
        "Every {noun} was given to a model that had not seen it. {verdict}"
    )));

    let is_doubtful = |suspect: &&Suspect| {
        suspect.is_disputed() || suspect.could_be_right && suspect.suspicion >= CLOSE_CALL
    };
    let doubtful: Vec<_> = suspects.iter().filter(is_doubtful).collect();
    if !doubtful.is_empty() {
        let mut note = format!(
            "The likeliest wrong label comes first. Suspicion is above 50% where the prototypes of \
             another class describe more of the {noun} than those of its label do."
        );
        if doubtful.len() > MAX_LISTED {
            note += &format!(
                " These are the first {MAX_LISTED}, and \"nnksc export\" writes all the suspects."
            );
        }
        blocks.extend([Block::Table(table(run, labels, &doubtful)), Block::Note(note)]);
    }
    if let Some(cut) = run.study.samples.cut_recordings() {
        let figures = departures(run, cut, labels, &disputed);
        blocks.extend((!figures.is_empty()).then_some(Block::Cards(figures)));
    }
    Answer { summary: Vec::from_iter(summary), blocks }
}

fn table(run: &Run, labels: &Labels, doubtful: &[&Suspect]) -> Table {
    let cells = |suspect: &&Suspect| {
        let [label, predicted] =
            [suspect.label, suspect.predicted].map(|class| &labels.names()[class]);
        vec![
            run.study.samples.id(suspect.sample).to_owned(),
            label.clone(),
            if suspect.is_disputed() { predicted.clone() } else { "the same, narrowly".to_owned() },
            percent(suspect.suspicion),
        ]
    };
    let header = [run.noun(), "label", "the model says", "suspicion"];
    Table::new(&header, doubtful.iter().take(MAX_LISTED).map(cells).collect(), 3)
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
