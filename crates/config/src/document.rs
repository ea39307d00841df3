//! Reads entries into typed sections, and points a fault at the entry that has it.

use nnksc_core::{Error, Result};
use toml::{Table, Value};

use crate::entries::{Entries, Entry, OPEN_FIELD, OPEN_VALUE};
use crate::sections::reading::SENSOR_KEY_NAMES;
use crate::sections::{KEY_NAMES, Sections};
use crate::user_tables::{USER_TABLES, UserKey, quoted};

/// How alike an unknown key and a known one must be for the latter to be suggested.
const MIN_LIKENESS: f64 = 0.85;
/// A key's own name counts most, so that a key in the wrong section is found.
const WHOLE_KEY_WEIGHT: f64 = 0.2;

pub(crate) fn sections_of(entries: &Entries) -> Result<Sections> {
    entries.0.iter().try_for_each(check_known)?;
    check_finished(entries)?;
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
        let path: Vec<_> = match entry.user_key() {
            Some(UserKey { table, name, of_sensor }) => {
                table.name().split('.').chain([name]).chain(of_sensor).collect()
            }
            None => entry.key.split('.').collect(),
        };
        insert(&mut document, &path, &entry.value);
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

/// Refuses a manifest until the user has finished each line that `init` marked.
fn check_finished(entries: &Entries) -> Result<()> {
    let mut marked = entries.of_run().filter(|entry| entry.is_marked());
    let Some(first) = marked.next() else { return Ok(()) };
    let mut remedy = match first.value.to_string().contains(OPEN_FIELD) {
        true => format!(
            "finish this line: in place of each {OPEN_FIELD} write {{label}}, {{subject}}, {{sensor}} or \
             a name of your choice"
        ),
        false => format!("finish this line: write its value in place of \"{OPEN_VALUE}\""),
    };
    let others: Vec<_> = marked.map(|entry| entry.key.as_str()).collect();
    if !others.is_empty() {
        remedy += &format!("; then finish {}", others.join(" and "));
    }
    Err(Error::new(format!("{} is not finished", first.key), remedy).at(&first.place))
}

/// Refuses a key that nothing reads, so that no setting is silently without effect.
fn check_known(entry: &Entry) -> Result<()> {
    let key = entry.key.as_str();
    let is_known = |name: &String| name == key || entry.is_empty_table() && section_of(name) == key;
    let remedy = match entry.user_key() {
        Some(UserKey { name, of_sensor: Some(short), table })
            if !SENSOR_KEY_NAMES.iter().any(|known| known == short) =>
        {
            remedy_for_sensor(&format!("{table}.{}", quoted(name)), short)
        }
        Some(_) => return Ok(()),
        // A grid's keys are checked when it is expanded.
        None if entry.is_of_grid() || KEY_NAMES.iter().any(is_known) => return Ok(()),
        None => remedy_for_unknown(key),
    };
    Err(Error::new(format!("unknown key {key}"), remedy).at(&entry.place))
}

/// The name that is most like a key, if any is like enough.
fn nearest<'a>(key: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lowercase = key.to_lowercase();
    let last_part = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let likeness = |name: &str| {
        strsim::jaro_winkler(&last_part(&lowercase), &last_part(name))
            + WHOLE_KEY_WEIGHT * strsim::normalized_damerau_levenshtein(&lowercase, name)
    };
    let nearest = names.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    nearest.filter(|name| likeness(name) > MIN_LIKENESS)
}

fn remedy_for_sensor(section: &str, short: &str) -> String {
    let of_data = format!("{}.{short}", section_of(section));
    if KEY_NAMES.contains(&of_data) {
        return format!(
            "{of_data} is for all sensors; write {short} under [data], above [{section}]"
        );
    }
    match nearest(short, SENSOR_KEY_NAMES.iter().map(String::as_str)) {
        Some(name) => format!("did you mean {section}.{name}? Write {name} under [{section}]"),
        None => format!("remove it; a sensor's keys are {}", SENSOR_KEY_NAMES.join(", ")),
    }
}

fn remedy_for_unknown(key: &str) -> String {
    let names = || KEY_NAMES.iter().map(String::as_str);
    // Below a table of the user's own names, the fault is in the name of the table.
    let mut tables = key.match_indices('.').take(2).map(|(end, _)| nearest(&key[..end], names()));
    let is_user_table = |name: &&str| USER_TABLES.iter().any(|table| table.name() == *name);
    let table = tables.find_map(|name| name.filter(is_user_table));
    if let Some(name) = table.or_else(|| nearest(key, names())) {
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
