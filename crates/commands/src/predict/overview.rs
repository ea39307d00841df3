//! Sums predictions up: along each take, and by their leading atoms.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::prediction::PredictionRow;

/// Adjoining segments of one take that have one label or, without labels, one leading atom.
#[derive(Clone, Debug, Serialize)]
pub struct Stretch {
    pub recording: String,
    pub label: Option<String>,
    pub start_frame: Option<usize>,
    pub end_frame: Option<usize>,
    pub start_time: Option<f64>,
    pub end_time: Option<f64>,
    pub segments: usize,
}

/// The samples that share a leading atom.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub atom: usize,
    pub ids: Vec<String>,
}

pub(super) fn timeline(rows: &[&PredictionRow]) -> Vec<Stretch> {
    let segments: Vec<_> =
        rows.iter().copied().filter(|row| row.place.id != row.place.recording).collect();
    segments.chunk_by(|earlier, later| continues(earlier, later)).map(stretch_of).collect()
}

fn continues(earlier: &PredictionRow, later: &PredictionRow) -> bool {
    let touches = earlier.place.end_frame.map(|end| end + 1) >= later.place.start_frame;
    let is_alike = earlier.label == later.label
        && (earlier.best_label.is_some() || earlier.leading_atom == later.leading_atom);
    touches && is_alike && earlier.place.recording == later.place.recording
}

fn stretch_of(run: &[&PredictionRow]) -> Stretch {
    let first = run[0];
    let last = run[run.len() - 1];
    let atom = first.leading_atom.filter(|_| first.best_label.is_none());
    Stretch {
        recording: first.place.recording.clone(),
        label: first.label.clone().or(atom.map(|atom| format!("atom {atom}"))),
        start_frame: first.place.start_frame,
        end_frame: last.place.end_frame,
        start_time: first.place.start_time,
        end_time: last.place.end_time,
        segments: run.len(),
    }
}

/// Unknown samples are in no group. The largest group comes first.
pub(super) fn groups(rows: &[&PredictionRow]) -> Vec<Group> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for row in rows.iter().filter(|row| row.unknown.is_none()) {
        if let Some(atom) = row.leading_atom {
            members.entry(atom).or_default().push(row.place.id.clone());
        }
    }
    let mut groups: Vec<_> = members.into_iter().map(|(atom, ids)| Group { atom, ids }).collect();
    groups.sort_by_key(|group| Reverse(group.ids.len()));
    groups
}
