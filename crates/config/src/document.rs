//! Reads entries into typed sections, and points a fault at the entry that has it.

use nnksc_core::{Error, Result};
use toml::{Table, Value};

use crate::entries::{Entries, Entry};
use crate::key::Key;
use crate::sections::{KEY_NAMES, Sections};

/// How alike an unknown key and a known one must be for the latter to be suggested.
const MIN_LIKENESS: f64 = 0.85;
/// A key's own name counts most, so that a key in the wrong section is found.
const WHOLE_KEY_WEIGHT: f64 = 0.2;

pub(crate) fn sections_of(entries: &Entries) -> Result<Sections> {
    entries.0.iter().try_for_each(check_known)?;
    deserialize(entries.of_run()).map_err(|cause| {
        // serde does not say which key it failed on, so each is tried alone.
        let fault = entries.of_run().find_map(|entry| Some((entry, deserialize([entry]).err()?)));
        match fault {
            Some((entry, cause)) => entry.expected(cause.message()),
            None => Error::new(cause.message(), "check the manifest against the manual"),
        }
    })
}

fn deserialize<'a>(
    entries: impl IntoIterator<Item = &'a Entry>,
) -> Result<Sections, toml::de::Error> {
    let mut document = Table::new();
    for entry in entries {
        // There are at most three levels. The last is a pattern of ids, which may hold dots.
        insert(&mut document, &Vec::from_iter(entry.key.splitn(3, '.')), &entry.value);
    }
    document.try_into()
}

fn insert(table: &mut Table, path: &[&str], value: &Value) {
    match path {
        [] => {}
        [name] => drop(table.insert((*name).to_owned(), value.clone())),
        [name, rest @ ..] => {
            if let Value::Table(inner) = table.entry(*name).or_insert(Table::new().into()) {
                insert(inner, rest, value);
            }
        }
    }
}

fn section_of(key: &str) -> &str {
    key.split_once('.').map_or(key, |(section, _)| section)
}

/// Refuses a key that nothing reads, so that no setting is silently without effect.
fn check_known(entry: &Entry) -> Result<()> {
    let key = entry.key.as_str();
    let is_rate = key.strip_prefix(Key::DATA_RATES.name()).is_some_and(|ids| ids.starts_with('.'));
    let is_known = |name: &String| name == key || entry.is_empty_table() && section_of(name) == key;
    // A grid's keys are checked when it is expanded.
    if is_rate || entry.is_of_grid() || KEY_NAMES.iter().any(is_known) {
        return Ok(());
    }
    Err(Error::new(format!("unknown key {key}"), remedy_for_unknown(key)).at(&entry.place))
}

fn remedy_for_unknown(key: &str) -> String {
    let lowercase = key.to_lowercase();
    let last_part = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let likeness = |name: &str| {
        strsim::jaro_winkler(&last_part(&lowercase), &last_part(name))
            + WHOLE_KEY_WEIGHT * strsim::normalized_damerau_levenshtein(&lowercase, name)
    };
    let names = || KEY_NAMES.iter().map(String::as_str);
    let nearest = names().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    if let Some(name) = nearest.filter(|name| likeness(name) > MIN_LIKENESS) {
        return match name.split_once('.') {
            Some((section, short)) => {
                format!("did you mean {name}? Write {short} under [{section}]")
            }
            None => format!("did you mean {name}? Write it above the first [section]"),
        };
    }
    let of_section: Vec<_> = names().filter(|name| section_of(name) == section_of(key)).collect();
    let listed = if of_section.is_empty() { names().collect() } else { of_section };
    format!("remove it; the keys are {}", listed.join(", "))
}
