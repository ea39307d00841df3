//! A column, or a field of the names, that may say who made each recording.

use std::collections::{BTreeSet, HashMap};

use nnksc_ingest::canonical_spelling;
use nnksc_tables::columns::{Role, role};
use nnksc_tables::people::names_a_person;

use crate::template::{is_stamp, runs};
use crate::words::{self, words};

/// With two values, it is more likely a side, a sex or a condition.
const MIN_UNNAMED_PEOPLE: usize = 3;

/// How much a name and its values, by themselves, speak for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// It holds labels, sensors, trials or the sides of a split.
    Against,
    /// It describes people or their visits, as an age or a date does.
    Indirect,
    Neutral,
    /// It holds ids or codes of some kind.
    Identifier,
    /// Its values are such as "P01" or "s3".
    Initial,
    /// A word such as "subject" or "patient" names it.
    Named,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub name: String,
    pub evidence: Evidence,
    /// Each recording's value, if it has one.
    pub values: Vec<Option<String>>,
}

impl Candidate {
    /// Judges a column by its name and by its values.
    pub fn new(name: &str, values: Vec<Option<String>>) -> Self {
        let distinct = values.iter().flatten().map(String::as_str).collect();
        Self { name: name.to_owned(), evidence: evidence(name, &distinct), values }
    }

    pub fn has_shape_of_people(&self) -> bool {
        Partition::of(&self.values).has_shape_of_people()
    }

    /// Whether it spells the labels of the first recordings. People who are the classes are there
    /// to be recognised.
    pub fn repeats(&self, labels: &[Option<String>]) -> bool {
        let spelling = |value: &Option<String>| value.as_deref().map(group_spelling);
        let mut pairs = self.values.iter().zip(labels);
        pairs.all(|(value, label)| label.is_some() && spelling(value) == spelling(label))
    }

    /// Whether the two divide the recordings in the same way.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        Partition::of(&self.values) == Partition::of(&other.values)
    }
}

/// Gives one spelling for "S1", "s01" and "s-1". Taking them for several people could put one
/// person on both sides of a split.
pub fn group_spelling(name: &str) -> String {
    let name = canonical_spelling(name);
    let parts = name.split(['_', '-', ' ']).flat_map(runs);
    let parts = parts.map(|run| run.trim_start_matches('0'));
    Vec::from_iter(parts).join(" ")
}

fn evidence(name: &str, values: &BTreeSet<&str>) -> Evidence {
    let name_words = words(name);
    let name_has = |fits: fn(&str) -> bool| name_words.iter().any(|word| fits(word));
    let all_are =
        |fits: fn(&str) -> bool| !values.is_empty() && values.iter().all(|value| fits(value));
    // Other words may come first, as in "study_subject_id".
    let ends_in_person = !values.is_empty()
        && (1..name_words.len()).any(|start| names_a_person(&name_words[start..].concat()));
    let is_fraction = |value: &&str| value.parse::<f64>().is_ok_and(|number| number.fract() != 0.0);

    if all_are(words::is_yes_or_no) {
        Evidence::Against
    } else if names_a_person(name) || ends_in_person {
        Evidence::Named
    } else if name_has(words::rules_out_people)
        || matches!(role(name), Role::Label | Role::Counter | Role::Other)
        || all_are(words::is_side_of_split)
        || all_are(words::is_sensor)
        || all_are(words::is_numbered_take)
        || words::are_actions(values.iter().copied())
    {
        Evidence::Against
    } else if name_has(words::describes_people) || all_are(is_condition) {
        Evidence::Indirect
    } else if all_are(words::is_numbered_person) || words::is_person_initial(&name.to_lowercase()) {
        Evidence::Initial
    } else if name_has(words::means_identifier) || all_are(words::is_code) || all_are(is_letter) {
        Evidence::Identifier
    } else if all_are(is_stamp) || values.iter().any(is_fraction) {
        Evidence::Indirect
    } else {
        Evidence::Neutral
    }
}

fn is_letter(value: &str) -> bool {
    value.parse().is_ok_and(char::is_alphabetic)
}

/// "heavy2" is a load, but "healthy02" is one of the people.
fn is_condition(value: &str) -> bool {
    words::mentions_condition(value) && !words(value).iter().any(|word| words::means_control(word))
}

/// Which recordings have the same value.
#[derive(PartialEq)]
pub(crate) struct Partition {
    /// The number of each recording's value. They count in the order of first appearance.
    parts: Vec<Option<usize>>,
    /// How many recordings have each value.
    sizes: Vec<usize>,
}

impl Partition {
    pub fn of(values: &[Option<String>]) -> Self {
        let mut numbers = HashMap::new();
        let mut sizes = Vec::new();
        let mut number_of = |value: &String| {
            let number = *numbers.entry(group_spelling(value)).or_insert(sizes.len());
            sizes.resize(sizes.len().max(number + 1), 0);
            sizes[number] += 1;
            number
        };
        let parts = values.iter().map(|value| value.as_ref().map(&mut number_of)).collect();
        Self { parts, sizes }
    }

    /// The number of different values.
    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The number of recordings that have a value.
    fn filled(&self) -> usize {
        self.sizes.iter().sum()
    }

    /// A few blanks do not rule out people. They are faults, which the user must hear of.
    pub fn is_mostly_filled(&self) -> bool {
        4 * self.filled() >= 3 * self.parts.len()
    }

    /// Whether it has two values or more, and one of them stands on several recordings.
    pub fn divides_and_repeats(&self) -> bool {
        (2..self.filled()).contains(&self.count())
    }

    /// Whether it has several values, and at least half of the recordings share theirs.
    pub fn has_shape_of_people(&self) -> bool {
        let sharing: usize = self.sizes.iter().filter(|&&size| size > 1).sum();
        self.is_mostly_filled()
            && self.count() >= MIN_UNNAMED_PEOPLE
            && 2 * sharing >= self.parts.len()
    }

    /// How many of its parts reach into several parts of the other.
    pub fn count_divided_by(&self, other: &Self) -> usize {
        let mut partners = vec![BTreeSet::new(); self.count()];
        for (part, partner) in self.parts.iter().zip(&other.parts) {
            if let (Some(part), Some(partner)) = (part, partner) {
                partners[*part].insert(partner);
            }
        }
        partners.iter().filter(|partners| partners.len() > 1).count()
    }
}
