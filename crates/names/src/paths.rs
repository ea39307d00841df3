//! The fields of files' paths that may be people, where no pattern says what they are.

use std::collections::{BTreeSet, HashMap};

use crate::candidate::{Candidate, Evidence};
use crate::fields::{Field, Fields, NamedFile};
use crate::tags::tagged_people;
use crate::template::is_stamp;

/// `paths` has the file of each recording, below the folder that all share and with "/" between
/// names. The recordings of one file follow each other.
pub fn candidates_in_paths(paths: &[&str]) -> Vec<Candidate> {
    let named = |run: &[&str]| NamedFile { name: run[0].to_owned(), family: 0, frames: 0 };
    let files: Vec<_> = paths.chunk_by(|a, b| a == b).map(named).collect();
    if files.len() < 2 {
        return Vec::new();
    }
    let mut candidates = tagged_people(paths);
    let fields = Fields::of(&files);
    let rows: HashMap<_, _> = fields.files.iter().map(|file| file.name.as_str()).zip(0..).collect();
    let holds_several = 2 * files.len() <= paths.len();
    for (position, field) in fields.list.iter().enumerate() {
        if field.distinct.len() == paths.len() {
            continue;
        }
        let value = |path: &&str| match rows.get(path) {
            Some(&row) => field.values[row].clone(),
            None => value_of_stray(path, field),
        };
        let values = paths.iter().map(|path| Some(value(path))).collect();
        // A word that stands apart, as in "walk_ann", says nothing of the word after it.
        let key = if field.is_number || field.touches_key { &field.key } else { "" };
        let mut candidate = Candidate::new(key, values);
        candidate.name = if field.level > 0 { "folder" } else { "name part" }.to_owned();
        // The tags have been found above, with more care.
        if candidate.evidence >= Evidence::Initial {
            candidate.evidence = Evidence::Neutral;
        }
        let is_part_of_date = field.is_stamp && !field.distinct.iter().all(|value| is_stamp(value));
        let is_counter = !holds_several
            && candidate.evidence < Evidence::Identifier
            && counts_takes(position, &fields.list);
        let is_known = candidates.iter().any(|known| known.is_twin_of(&candidate));
        if !(is_part_of_date || is_counter || is_known || field.is_called_class()) {
            candidates.push(candidate);
        }
    }
    candidates
}

/// A name of another form is of the person whom it mentions, or else of one whom no other is of.
fn value_of_stray(path: &str, field: &Field) -> String {
    let mut parts = path.split(|letter: char| !letter.is_alphanumeric());
    parts.find(|&part| field.distinct.contains(part)).unwrap_or(path).to_owned()
}

/// Whether it is the last number of a file's name, and counts takes or pieces from 0 or 1. Where
/// another number is called the trial, one that runs 1, 2, 3 may be the person.
fn counts_takes(position: usize, list: &[Field]) -> bool {
    let field = &list[position];
    let numbers: BTreeSet<usize> =
        field.distinct.iter().filter_map(|value| value.parse().ok()).collect();
    let is_last = list[position + 1..].iter().all(|later| !later.is_number || later.is_stamp);
    let is_trial =
        |other: &Field| other.level == 0 && other.is_number && other.counts_repetitions();
    let may_be_people = list.iter().any(is_trial) && numbers.iter().copied().eq(1..=numbers.len());
    field.is_number
        && field.level == 0
        && is_last
        && numbers.first().is_some_and(|&first| first <= 1)
        && !may_be_people
}
