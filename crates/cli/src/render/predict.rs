use nnksc_core::{count_of, some_of};
use nnksc_pipeline::{Prediction, Predictions, Search};

use super::{NONE, percent, table};
use crate::terminal::printable;

const UNKNOWN: &str = "(unknown)";

/// A single prediction is always explained.
pub fn predictions(all: &Predictions, explains: bool) -> String {
    let rows = all.predictions.iter().map(|Prediction { row, atoms, .. }| {
        let atoms = atoms.iter().take(3).map(|own| format!("{} ({:.2})", own.atom, own.weight));
        vec![
            row.place.id.clone(),
            row.label
                .clone()
                .unwrap_or(if row.unknown.is_some() { UNKNOWN } else { NONE }.to_owned()),
            row.best_label.clone().unwrap_or(NONE.to_owned()),
            percent(row.margin, None),
            percent(Some(row.residual), None),
            format!("{:.3}", row.novelty),
            Vec::from_iter(atoms).join(", "),
        ]
    });
    let mut parts = vec![table(
        &["recording", "label", "best label", "margin", "residual", "novelty", "heaviest atoms"],
        &[3, 4, 5],
        rows,
    )];
    parts.extend(
        all.threshold
            .map(|own| format!("A residual above {} is unknown.", percent(Some(own), None))),
    );
    parts.extend(
        all.predictions.iter().filter(|_| explains || all.predictions.len() == 1).map(explanation),
    );
    if !all.timeline.is_empty() {
        let rows = all.timeline.iter().map(|own| {
            let frames =
                own.start_frame.zip(own.end_frame).map(|(start, end)| format!("{start} to {end}"));
            let seconds = own
                .start_time
                .zip(own.end_time)
                .map(|(start, end)| format!("{start:.2} to {end:.2}"));
            let label = own.label.clone().unwrap_or(UNKNOWN.to_owned());
            vec![
                own.recording.clone(),
                frames.unwrap_or_default(),
                seconds.unwrap_or(NONE.to_owned()),
                label,
                own.segments.to_string(),
            ]
        });
        parts.push(table(
            &["timeline", "frames", "seconds", "label", "segments"],
            &[1, 2, 4],
            rows,
        ));
    }
    if all.predictions.len() > 1 && all.predictions[0].row.best_label.is_none() {
        let rows = all
            .groups
            .iter()
            .map(|own| vec![own.atom.to_string(), own.ids.len().to_string(), some_of(&own.ids)]);
        parts.push(table(&["leading atom", "recordings", ""], &[0, 1], rows));
    }
    parts.join("\n\n") + "\n"
}

fn explanation(Prediction { row, atoms, explanation }: &Prediction) -> String {
    let mut lines = vec![format!("{}:", row.place.id)];
    lines.extend(row.unknown.iter().map(|reason| format!("  It is unknown: {reason}.")));
    lines.extend(atoms.iter().map(|own| {
        let recordings = own
            .recordings
            .iter()
            .take(4)
            .map(|own| format!("{} {:.0}%", own.id, 100.0 * own.weight));
        let label = own.label.as_ref().map_or(String::new(), |label| format!(" ({label})"));
        format!(
            "  {:.2} × atom {}{label}, made of {}",
            own.weight,
            own.atom,
            Vec::from_iter(recordings).join(", ")
        )
    }));
    if let Some((differences, atom)) =
        explanation.as_ref().zip(row.leading_atom).filter(|own| own.0.channels[0].weight > 0.0)
    {
        let channels = differences
            .channels
            .iter()
            .take(3)
            .map(|own| format!("{} {:.0}%", own.id, 100.0 * own.weight));
        let phases = differences
            .phases
            .iter()
            .map(|own| format!("{}-{} {:.0}%", own.start_frame, own.end_frame, 100.0 * own.weight));
        lines.push(format!(
            "  It differs from prototype {atom} most in {}",
            Vec::from_iter(channels).join(", ")
        ));
        lines.push(format!("  By frames: {}", Vec::from_iter(phases).join(", ")));
    }
    Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n")
}

pub fn search(search: &Search) -> String {
    let queries = search.queries.iter().map(|query| {
        let rows = query.matches.iter().zip(1..).map(|(own, rank): (_, usize)| {
            let label = own.best_label.clone().unwrap_or(NONE.to_owned());
            vec![
                rank.to_string(),
                own.place.id.clone(),
                format!("{:.3}", own.similarity),
                label,
                own.file.clone(),
            ]
        });
        format!(
            "Like {}:\n{}\n\n",
            printable(&query.id),
            table(&["rank", "recording", "similarity", "best label", "file"], &[0, 2], rows)
        )
    });
    format!(
        "{}Searched {}; {} had no cached code.\n",
        String::from_iter(queries),
        count_of(search.collection, "recording"),
        search.coded
    )
}
