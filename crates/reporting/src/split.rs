//! How a study was split, as the splits themselves show it.

use std::collections::BTreeSet;

use nnksc_commands::protocol;
use nnksc_core::some_of;
use nnksc_estimator::Fold;
use nnksc_report::Table;
use nnksc_scores::words::percent;
use nnksc_study::Study;

use crate::order::natural_order;
use crate::run::Run;

/// Says which splits were made, and what role their samples had.
pub(crate) fn in_words(run: &Run) -> String {
    let (study, noun) = (run.study, run.noun());
    let counted = |count: fn(&Fold) -> usize| {
        let counts = || study.folds.iter().map(count);
        let (least, most) = (counts().min().unwrap_or(0), counts().max().unwrap_or(0));
        if least == most { most.to_string() } else { format!("{least} to {most}") }
    };
    let [learned, tuned, tested] = ROLE_COUNTS.map(counted);
    let mut words = format!("The model was tested by {}. ", protocol::in_words(study));
    words += if study.folds.len() == 1 { "It" } else { "In each split it" };
    words += &format!(" learned from {learned} {noun}s, and was tested on {tested} others.");
    let first = &study.folds[0];
    if study.folds.iter().all(|fold| fold.split.tune.is_empty()) {
        words += " None could be spared for tuning, so training was judged on its own data.";
    } else if first.seen().len() == first.learned().count() {
        words += &format!(
            " Of the former, {tuned} were first set aside to tune the training, and were learned \
             from in the end."
        );
    } else {
        words += &format!(" A further {tuned} served to tune the training, and were not tested.");
    }
    words
}

/// How many samples a split learns from, tunes on, and tests.
const ROLE_COUNTS: [fn(&Fold) -> usize; 3] =
    [|fold| fold.learned().count(), |fold| fold.split.tune.len(), |fold| fold.split.test.len()];

/// Says whom the scores hold for. That follows from what was on both sides of a split.
pub(crate) fn reach(run: &Run) -> String {
    let study = run.study;
    let takes = on_both_sides(study, |sample| study.samples.take_of(sample));
    if run.noun() == "segment" && !takes.is_empty() {
        return format!(
            "Segments of the same takes were learned from and tested: {} on both sides of a split. \
             So the scores say little of new takes, or of new people.",
            named(takes)
        );
    }
    let people = study.group_column.as_ref().filter(|_| run.outcome.data.has_people());
    let Some((column, groups)) = people.zip(study.dataset.groups.as_ref()) else {
        let apart = if run.noun() == "segment" {
            "No take was on both sides of a split, but the"
        } else {
            "The"
        };
        return format!(
            "{apart} splits take no account of who was recorded. If the same people are on both \
             sides, the scores are too good for new people."
        );
    };
    let shared = on_both_sides(study, |sample| groups.name_of(sample));
    if shared.is_empty() {
        return format!(
            "No {column} that was tested had any part in the training or the tuning of that split, \
             so the scores are for a new {column}."
        );
    }
    format!(
        "The {column} {} on both sides of a split, so the scores say little of a new {column}.",
        named(shared)
    )
}

fn named(names: BTreeSet<&str>) -> String {
    format!("{} {}", some_of(&names), if names.len() == 1 { "was" } else { "were" })
}

/// The names that some split has both among its test samples and among those that training saw.
fn on_both_sides<'a>(study: &Study, name_of: impl Fn(usize) -> &'a str) -> BTreeSet<&'a str> {
    let mut shared = BTreeSet::new();
    for fold in &study.folds {
        let seen: BTreeSet<_> = fold.seen().into_iter().map(&name_of).collect();
        let tested = fold.split.test.iter().map(|&sample| name_of(sample));
        shared.extend(tested.filter(|name| seen.contains(name)));
    }
    shared
}

/// A row for each split, with its groups, its sizes and its scores.
pub(crate) fn table(run: &Run) -> Table {
    let study = run.study;
    let mut header = vec!["split".to_owned()];
    if let Some(column) = &study.group_column {
        header.extend([format!("{column} tested"), format!("{column} tuned on")]);
    }
    let first_number = header.len();
    header.extend(["learned from", "tuned on", "tested"].map(String::from));
    if run.scores().is_some() {
        header.extend(["accuracy", "balanced accuracy"].map(String::from));
    }
    let row = |(position, fold): (usize, &Fold)| {
        let mut cells = vec![(position + 1).to_string()];
        if let Some(groups) = study.group_column.as_ref().and(study.dataset.groups.as_ref()) {
            cells.extend([&fold.split.test, &fold.split.tune].map(|samples| {
                let mut names =
                    Vec::from_iter(samples.iter().map(|&sample| groups.name_of(sample)));
                names.sort_by(|a, b| natural_order(a, b));
                names.dedup();
                listed(&names)
            }));
        }
        cells.extend(ROLE_COUNTS.map(|count| count(fold).to_string()));
        if let Some(score) = run.scores().map(|scores| &scores.per_split[position]) {
            cells.push(score.accuracy.map(percent).unwrap_or_default());
            cells.push(percent(score.balanced_accuracy));
        }
        cells
    };
    Table { header, rows: study.folds.iter().enumerate().map(row).collect(), first_number }
}

fn listed(names: &[&str]) -> String {
    /// A cell has room for so many groups.
    const MOST_LISTED: usize = 20;
    match names.split_at_checked(MOST_LISTED) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}
