//! How well whole takes were labelled: the scores, and true and found timelines one above the other.

use nnksc_annotation::{Event, TestedTake, TimelineScores};
use nnksc_core::Labels;
use nnksc_report::{Block, Figure, Panel, Span, Timeline};
use nnksc_scores::words::{self, percent};

use crate::clock::Clock;
use crate::order::{evenly_spaced, natural_order};
use crate::run::table;

/// So many takes fit on one sheet of paper.
const MAX_DRAWN_TAKES: usize = 8;

pub(crate) fn blocks(scores: &TimelineScores, labels: &Labels) -> Vec<Block> {
    let mut by_class = words::timeline_class_table(scores);
    by_class.rows.sort_by(|a, b| natural_order(&a[0], &b[0]));
    vec![
        Block::heading("Whole takes"),
        Block::text(
            "Here the model was given whole takes that it had not seen, and had to find when each \
             class begins and ends. Event F1 is 1 if it finds every event and raises no false alarm.",
        ),
        table(words::timeline_table(scores)),
        Block::Note(words::timeline_notes(scores).join(" ")),
        Block::Figure(figure(scores, labels)),
        table(by_class),
    ]
}

fn figure(scores: &TimelineScores, labels: &Labels) -> Figure {
    let scored = |take: &TestedTake| {
        TimelineScores::new(vec![take.clone()], scores.unlabelled_frames).frame_accuracy
    };
    let mut takes =
        Vec::from_iter(scores.first_tests().into_iter().map(|take| (take, scored(take))));
    takes.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    let mut caption =
        "The worst take comes first. In a blank stretch nothing known happens.".to_owned();
    if takes.len() > MAX_DRAWN_TAKES {
        caption += &format!(
            " These {MAX_DRAWN_TAKES} of {} are evenly spaced from the worst to the best.",
            takes.len()
        );
    }
    let events = scores.per_class.iter().map(|class| &class.label);
    let mut classes = Vec::from_iter(labels.names().iter().chain(events));
    classes.sort_by(|a, b| natural_order(a, b));
    classes.dedup();
    let panel = |(take, accuracy): (&TestedTake, f64)| {
        let clock = Clock { rate: take.rate };
        let span = |Event { frames, label }: &Event| Span {
            start: clock.at(frames.start as f64),
            end: clock.at(frames.end as f64),
            class: classes.partition_point(|name| natural_order(name, label).is_lt()),
            label: label.clone(),
        };
        Panel::Timeline(Timeline {
            name: format!("{}: {} of the frames are right", take.recording, percent(accuracy)),
            time: clock.axis(take.frames as f64),
            truth: take.truth.iter().map(span).collect(),
            found: take.found.iter().map(span).collect(),
        })
    };
    let panels = evenly_spaced(&takes, MAX_DRAWN_TAKES).into_iter().map(panel).collect();
    Figure { title: "True and found timelines".to_owned(), caption, panels, columns: 1 }
}
