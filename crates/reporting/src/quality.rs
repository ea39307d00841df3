//! How good the model is: its scores, what they were measured on, and where it fails.

use nnksc_report::{
    Axis, Bars, Block, Curve, Figure, Headline, Lane, Panel, Pen, Plot, Spacing, Table,
};
use nnksc_scores::words::{self, interval, percent};
use nnksc_scores::{Classification, GroupScore};

use crate::confusion::Confusion;
use crate::order::natural_order;
use crate::run::{Answer, Run, table};
use crate::{split, timelines};

/// A chart has room for so many groups.
const MAX_DRAWN_GROUPS: usize = 30;

/// An axis of percentages reaches so far beyond its lines, so that a wobble does not look like a trend.
const MARGIN_POINTS: f64 = 4.0;

/// The few figures that matter most.
pub(crate) fn headlines(run: &Run, is_swept: bool) -> Vec<Headline> {
    let mean = &run.result().mean;
    let mut headlines = Vec::new();
    let mut add = |value, meaning: String| headlines.push(Headline { value, meaning });
    let to_report = if is_swept { ", the sweep's score to report" } else { "" };
    let noun = run.noun();
    if let Some((accuracy, scores)) = mean.accuracy.zip(run.scores()) {
        let spans = if run.result().on_given_spans { " on given spans" } else { "" };
        add(percent(accuracy), format!("test accuracy{spans}{to_report}"));
        add(interval(scores.accuracy_interval), "is its 95% interval".to_owned());
        add(percent(scores.chance), "would be chance".to_owned());
        add(percent(scores.balanced_accuracy), "balanced accuracy".to_owned());
        if let Some(timeline) = &run.result().timeline {
            add(percent(timeline.frame_accuracy), "of the frames of whole takes".to_owned());
        }
        return headlines;
    }
    if let Some(error) = mean.reconstruction_error {
        add(percent(1.0 - error), format!("of a test {noun} is explained{to_report}"));
    }
    if let Some((atoms, per_code)) = mean.atoms.zip(mean.atoms_per_code) {
        add(format!("{atoms:.0}"), "prototypes".to_owned());
        add(format!("{per_code:.1}"), format!("of them describe a {noun}"));
    }
    headlines
}

pub(crate) fn answer(run: &Run, confusion: Option<&Confusion>) -> Answer {
    let mut summary = vec![split::reach(run)];
    let mut blocks = vec![Block::Text(split::in_words(run))];
    let rows = &run.outcome.results;
    let (Some(scores), Some(confusion)) = (run.scores(), confusion) else {
        blocks.push(Block::text(
            "The study has no labels, so there is no accuracy. The score is the share of a test \
             recording that a mix of a few prototypes explains.",
        ));
        return Answer { summary, blocks };
    };
    summary.extend(confusion.in_words());
    let notes = words::accuracy_notes(rows, run.study.group_column.as_deref());
    blocks.extend(words::accuracy_table(rows).map(table));
    blocks.push(Block::Note(format!("{} is this model. {}", run.result().method, notes.join(" "))));

    let mut by_class = words::class_table(&scores.per_class);
    by_class.rows.sort_by(|a, b| natural_order(&a[0], &b[0]));
    blocks.extend([
        Block::heading("Class by class"),
        Block::text(
            "Recall is the share of a class's tests that the model got right. Precision is the \
             share of the model's answers for that class that were right.",
        ),
        Block::Row(vec![Block::Figure(confusion.figure(run.result().splits)), table(by_class)]),
    ]);

    if let Some((timeline, labels)) = run.result().timeline.as_ref().zip(run.study.labels()) {
        blocks.extend(timelines::blocks(timeline, labels));
    }

    let figures = Vec::from_iter(by_group(run, scores).into_iter().chain(by_size(run)));
    if !figures.is_empty() {
        blocks.push(Block::heading("What the score depends on"));
        blocks.push(Block::Row(figures.into_iter().map(Block::Figure).collect()));
    }
    Answer { summary, blocks }
}

fn by_group(run: &Run, scores: &Classification) -> Option<Figure> {
    let column = run.study.group_column.as_ref().filter(|_| scores.per_group.len() > 1)?;
    let mut groups = Vec::from_iter(&scores.per_group);
    groups
        .sort_by(|a, b| a.accuracy.total_cmp(&b.accuracy).then(natural_order(&a.group, &b.group)));
    let mut caption = "The lowest comes first.".to_owned();
    if groups.len() > MAX_DRAWN_GROUPS {
        caption += &format!(" These are {MAX_DRAWN_GROUPS} of {}.", groups.len());
    }
    let bars =
        groups.iter().take(MAX_DRAWN_GROUPS).map(|score| (score.group.clone(), score.accuracy));
    Some(Figure::new(format!("Accuracy by {column}"), caption, Panel::Bars(Bars(bars.collect()))))
}

/// Every group's score, if the chart has no room for all.
pub(crate) fn group_table(run: &Run) -> Option<Table> {
    let (column, scores) = run.study.group_column.as_ref().zip(run.scores())?;
    let cells = |GroupScore { group, tested, accuracy }: &GroupScore| {
        vec![group.clone(), tested.to_string(), percent(*accuracy)]
    };
    let mut rows: Vec<_> = scores.per_group.iter().map(cells).collect();
    rows.sort_by(|a, b| natural_order(&a[0], &b[0]));
    (rows.len() > MAX_DRAWN_GROUPS).then(|| Table::new(&[column, "tests", "accuracy"], rows, 1))
}

fn by_size(run: &Run) -> Option<Figure> {
    let growth = &run.tested.growth;
    growth.iter().any(|curve| curve.len() > 1).then(|| {
        let across = format!("{}s learned from", run.noun());
        let mut caption = "If the lines still rise at the right, more recordings should help.".to_owned();
        if !run.outcome.chosen.is_empty() {
            caption += " The way to compare recordings was learned from all of them, so the left end is too high.";
        }
        Figure::new("Would more recordings help?", caption, lines_of_splits(&across, "test accuracy", growth))
    })
}

/// Draws a share against a count, with a line for each split.
pub(crate) fn lines_of_splits(count: &str, share: &str, splits: &[Vec<(usize, f64)>]) -> Panel {
    let curve = |(split, points): (usize, &Vec<(usize, f64)>)| {
        let points = points.iter().map(|&(count, share)| (count as f64, 100.0 * share));
        match split {
            0 => Curve::new("first split", Pen::Series(0), points),
            _ => Curve::new("other splits", Pen::Faint, points),
        }
    };
    let curves = splits.iter().enumerate().map(curve).collect();
    let percents = splits.iter().flatten().map(|(_, share)| 100.0 * share);
    // A flat line at 100% must not get ticks above it.
    let ends = percents.flat_map(|percent| {
        [percent - MARGIN_POINTS, percent + MARGIN_POINTS].map(|end| end.clamp(0.0, 100.0))
    });
    let lane =
        Lane::new(Axis::named(format!("{share} (%)")).covering(Vec::from_iter(ends)), curves);
    Panel::Plot(Plot::of_one_lane(Axis::named(count).spaced(Spacing::Whole), lane))
}
