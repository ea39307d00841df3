//! What a reader should check before trusting the scores.

use nnksc_core::{count_of, some_of};
use nnksc_report::Block;

use crate::run::{Answer, Run};
use crate::suspects;

pub(crate) fn answer(run: &Run) -> Answer {
    let mut answer = suspects::answer(run);
    let doubts = doubts(run);
    if !doubts.is_empty() {
        answer.summary.splice(..0, doubts.clone());
        answer.blocks.splice(..0, [Block::heading("The study as a whole"), Block::List(doubts)]);
    }
    answer.blocks.extend([
        Block::heading("Recordings that are unlike the rest"),
        Block::text(
            "The prototypes explain least of these test recordings, whatever their labels. Look here \
             for a slipped sensor, a wrong cut, or a movement that does not belong.",
        ),
        Block::Table(run.tested.worst()),
    ]);
    answer
}

/// What the data and the scores show to be amiss.
fn doubts(run: &Run) -> Vec<String> {
    let data = &run.outcome.data;
    let mut doubts = Vec::new();
    if let Some(scores) = run.scores() {
        let [lowest, _] = scores.accuracy_interval;
        if lowest <= scores.chance {
            doubts.push(
                "The accuracy's interval reaches down to chance, so these tests do not show that the \
                 model has learned anything."
                    .to_owned(),
            );
        }
        if !scores.never_predicted.is_empty() {
            doubts.push(format!("The model never answers {}.", some_of(&scores.never_predicted)));
        }
    }
    if !run.result().mean.converged {
        doubts
            .push("Training stopped at its limit of iterations, before it had settled.".to_owned());
    }
    if !data.copies.is_empty() {
        doubts.push(format!(
            "The scores leave out {} with frames of the training data: {}.",
            count_of(data.copies.len(), &format!("test {}", run.noun())),
            some_of(data.copies.iter().map(|copy| &copy.id))
        ));
    }
    doubts
}
