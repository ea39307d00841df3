//! The labels of new recordings, and the reasons for them.

use nnksc_commands::{Differences, Group, Prediction, Predictions, Share, Stretch, UsedAtom};
use nnksc_core::some_of;

use super::cells::{NONE, comma_separated, named_share, or_none, percent, table};
use super::departures::departures;
use crate::host::printable;

const UNKNOWN: &str = "(unknown)";
const NOTHING_KNOWN: &str = "(nothing known)";
// A line has room for so many names. `--json` has the rest.
const SHOWN_ATOMS: usize = 3;
const SHOWN_RECORDINGS: usize = 4;
const SHOWN_CHANNELS: usize = 3;

/// A single prediction is always explained: against a class if one was named, and else by its atoms.
pub fn predictions(outcome: &Predictions, explains: bool) -> String {
    let Predictions { predictions, threshold, timeline, groups, .. } = outcome;
    // The timeline shows the rests, whose codes would only bury those of the movements.
    let movements = predictions.iter().filter(|prediction| !prediction.row.is_rest);
    let predictions = &Vec::from_iter(movements.cloned());
    let header = [
        "recording",
        "label",
        "best label",
        "margin",
        "residual",
        "novelty",
        "strangeness",
        "heaviest atoms",
    ];
    let mut parts = vec![table(&header, &[3, 4, 5, 6], predictions.iter().map(overview))];
    if let Some(threshold) = threshold {
        parts.push(format!("A strangeness above {threshold:.2} is unknown."));
    }
    let departures = departures(predictions, explains || predictions.len() == 1);
    if explains || predictions.len() == 1 && departures.is_empty() {
        parts.extend(predictions.iter().map(explanation));
    }
    parts.extend(departures);
    if !timeline.is_empty() {
        let header = ["timeline", "frames", "seconds", "label", "segments"];
        parts.push(table(&header, &[1, 2, 4], timeline.iter().map(stretch)));
    }
    if predictions.len() > 1 && predictions[0].row.best_label.is_none() {
        parts.push(table(&["leading atom", "recordings", ""], &[0, 1], groups.iter().map(group)));
    }
    parts.join("\n\n") + "\n"
}

fn overview(Prediction { row, atoms, .. }: &Prediction) -> Vec<String> {
    let no_label = if row.unknown.is_some() { UNKNOWN } else { NONE };
    let heaviest = atoms.iter().take(SHOWN_ATOMS);
    vec![
        row.place.id.clone(),
        row.label.as_deref().unwrap_or(no_label).to_owned(),
        or_none(row.best_label.clone()),
        percent(row.margin, None),
        percent(Some(row.residual), None),
        format!("{:.3}", row.novelty),
        format!("{:.2}", row.strangeness),
        comma_separated(heaviest.map(|used| format!("{} ({:.2})", used.atom, used.weight))),
    ]
}

fn stretch(stretch: &Stretch) -> Vec<String> {
    let seconds = stretch.start_time.zip(stretch.end_time);
    vec![
        stretch.recording.clone(),
        format!("{} to {}", stretch.start_frame, stretch.end_frame),
        or_none(seconds.map(|(start, end)| format!("{start:.2} to {end:.2}"))),
        stretch.label.as_deref().unwrap_or(NOTHING_KNOWN).to_owned(),
        stretch.segments.to_string(),
    ]
}

fn group(Group { atom, ids }: &Group) -> Vec<String> {
    vec![atom.to_string(), ids.len().to_string(), some_of(ids)]
}

fn explanation(Prediction { row, atoms, explanation, .. }: &Prediction) -> String {
    let mut lines = vec![format!("{}:", row.place.id)];
    lines.extend(row.unknown.iter().map(|reason| format!("  It is unknown: {reason}.")));
    lines.extend(atoms.iter().map(used_atom));
    if let (Some(Differences { channels, phases, .. }), Some(atom)) =
        (explanation, row.leading_atom)
        && channels[0].weight > 0.0
    {
        let channels = first_shares(channels, SHOWN_CHANNELS);
        let phases = phases.iter().map(|phase| {
            named_share(&format!("{}-{}", phase.start_frame, phase.end_frame), phase.weight)
        });
        lines.push(format!("  It differs from prototype {atom} most in {channels}"));
        lines.push(format!("  By frames: {}", comma_separated(phases)));
    }
    Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n")
}

fn used_atom(UsedAtom { atom, label, weight, recordings }: &UsedAtom) -> String {
    let label = label.as_ref().map_or(String::new(), |label| format!(" ({label})"));
    let recordings = first_shares(recordings, SHOWN_RECORDINGS);
    format!("  {weight:.2} × atom {atom}{label}, made of {recordings}")
}

fn first_shares(shares: &[Share], count: usize) -> String {
    comma_separated(shares.iter().take(count).map(|share| named_share(&share.id, share.weight)))
}
