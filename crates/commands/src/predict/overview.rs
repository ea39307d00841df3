//! Sums predictions up by their leading atoms.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::prediction::PredictionRow;

/// The samples that share a leading atom.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub atom: usize,
    pub ids: Vec<String>,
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
