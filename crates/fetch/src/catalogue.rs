//! The data sets that are known by name.

use nnksc_core::{Error, Result};

const RECORDS: &str = include_str!("records.txt");

/// A listed name is suggested only if its Jaro-Winkler similarity to the typed one is above this.
const LEAST_LIKENESS: f64 = 0.85;

pub(crate) struct DataSet {
    pub name: String,
    /// The id of its Zenodo record, or `None` for a set that is newer than our list.
    pub record: Option<&'static str>,
}

impl DataSet {
    /// A listed name may be typed in any case.
    pub fn named(name: &str) -> Result<Self> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        if name.is_empty() || !name.chars().all(is_plain) {
            return Err(Error::new(
                format!("\"{name}\" is not the name of a data set"),
                "write it in letters, digits, - and _, as in RacketSports",
            ));
        }
        let listed = records().find(|(listed, _)| listed.eq_ignore_ascii_case(name));
        Ok(Self {
            name: listed.map_or(name, |(name, _)| name).to_owned(),
            record: listed.map(|(_, record)| record),
        })
    }

    pub fn file_names(&self) -> [String; 2] {
        ["TRAIN", "TEST"].map(|half| format!("{}_{half}.ts", self.name))
    }

    pub fn nearest_name(&self) -> Option<&'static str> {
        let typed = self.name.to_lowercase();
        let likeness = |name: &str| strsim::jaro_winkler(&typed, &name.to_lowercase());
        let names = records().map(|(name, _)| name);
        let nearest = names.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        nearest.filter(|name| likeness(name) > LEAST_LIKENESS)
    }
}

/// Returns each set's name and the id of its Zenodo record.
fn records() -> impl Iterator<Item = (&'static str, &'static str)> {
    RECORDS.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '))
}
