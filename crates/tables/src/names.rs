//! The names of channels and recordings.

use std::collections::{HashMap, HashSet};

use nnksc_core::Channel;
use unicode_normalization::UnicodeNormalization;

/// As the last of the names that a manifest gives to columns, this stands for all the rest.
pub const REST_OF_COLUMNS: &str = "...";
/// A manifest gives this name to a column that is not to be read.
pub const UNREAD_COLUMN: &str = "_";

/// "é" can be one code point or two, and macOS writes file names with two. Names are compared
/// in the first form, and with ordinary spaces.
pub fn composed(name: &str) -> String {
    if name.is_ascii() {
        name.to_owned()
    } else {
        name.nfc().collect::<String>().replace('\u{a0}', " ")
    }
}

/// The id that a cell holds. NumPy writes its header as a comment, and an export shields formulas
/// with an apostrophe.
pub fn id_in_cell(cell: &str) -> String {
    let cell = cell.trim_start_matches("# ");
    let unshielded = cell.strip_prefix('\'').filter(|id| id.starts_with(['=', '+', '-', '@']));
    composed(unshielded.unwrap_or(cell))
}

/// The name of a channel in a file that names none.
pub fn numbered_channel_name(position: usize) -> String {
    format!("dim_{position}")
}

pub fn numbered_channels(count: usize) -> Vec<Channel> {
    (0..count).map(|position| Channel::new(numbered_channel_name(position), "")).collect()
}

pub fn all_differ<T: std::hash::Hash + Eq>(mut names: impl Iterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    names.all(|name| seen.insert(name))
}

/// Gives out names that differ, as formats that cut names short repeat them.
/// The second "RTHI" becomes "RTHI_2".
#[derive(Default)]
pub struct UniqueNames(HashMap<String, usize>);

impl UniqueNames {
    pub fn name(&mut self, wanted: &str) -> String {
        let mut name = composed(wanted);
        while let Some(uses) = self.0.get_mut(&name) {
            *uses += 1;
            name = format!("{name}_{uses}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}

/// Vicon writes "*12", OptiTrack "Unlabeled:108" and Qualisys "New 0003" for a stray reflection.
pub fn is_unlabelled_marker(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let stem = stem.trim_end_matches([' ', ':', '_']);
    stem.ends_with('*')
        || ["unlabeled", "unnamed", "new"].iter().any(|word| word.eq_ignore_ascii_case(stem))
}

/// Vicon's events have a side, or the context "General": "Left Foot Strike".
pub fn event_name(context: &str, label: &str) -> String {
    let side = if context.eq_ignore_ascii_case("general") { "" } else { context };
    format!("{side} {label}").trim().to_owned()
}

/// Whether the names are one stem with different numbers, as in att1, att2.
pub fn share_a_stem<'a>(mut names: impl Iterator<Item = &'a str>) -> bool {
    let stem = |name: &'a str| name.trim_end_matches(|c: char| c.is_ascii_digit());
    let first = names.next().map(stem);
    names.all(|name| Some(stem(name)) == first)
}

/// The text before the numbers, if the names only count up from 0 or 1.
pub fn counting_prefix(names: &[String]) -> Option<&str> {
    let prefix = names.first()?.trim_end_matches(|c: char| c.is_ascii_digit());
    let counts_from = |first: usize| {
        let number = |name: &String| name.strip_prefix(prefix)?.parse::<usize>().ok();
        (first..).zip(names).all(|(expected, name)| number(name) == Some(expected))
    };
    (counts_from(0) || counts_from(1)).then_some(prefix)
}
