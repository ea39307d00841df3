//! A manifest as a flat list of `section.key = value`, each remembering where it was written.

use std::path::Path;

use nnksc_core::{Error, Result};
use serde::Deserialize;
use toml::Value;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::key::Key;
use crate::overrides::Override;
use crate::setting::KeyValues;
use crate::user_tables::{UserKey, below};
use crate::values::items;

/// The section that holds a grid.
pub(crate) const SWEEP: &str = "sweep";
/// A value that the user has yet to give, and a field of a name that they have yet to name.
pub(crate) const OPEN_VALUE: &str = "?";
pub(crate) const OPEN_FIELD: &str = "{?}";

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: String,
    pub value: Value,
    /// The value as the user spelled it.
    pub written: String,
    /// Such as "study.toml, line 3", or "--set model.alpha".
    pub place: String,
    /// Whether it comes from a model's file, and not from the user.
    pub is_inherited: bool,
}

impl Entry {
    pub fn expected(&self, expected: &str) -> Error {
        let problem = format!("{} cannot be {}", self.key, self.written);
        Error::new(problem, format!("write {expected}")).at(&self.place)
    }

    /// The key that this entry sweeps, if it is an axis of a grid.
    pub fn swept_key(&self) -> Option<&str> {
        below(&self.key, SWEEP)
    }

    pub fn is_of_grid(&self) -> bool {
        self.key == SWEEP || self.swept_key().is_some()
    }

    pub fn is_empty_table(&self) -> bool {
        self.value.as_table().is_some_and(toml::Table::is_empty)
    }

    pub fn user_key(&self) -> Option<UserKey<'_>> {
        UserKey::parse(&self.key, self.value.is_table())
    }

    /// Whether it is a line that `init` marked, and that the user has not finished.
    pub fn is_marked(&self) -> bool {
        let mut texts = items(&self.value).iter().filter_map(Value::as_str);
        !self.is_inherited
            && texts.any(|text| text.trim() == OPEN_VALUE || text.contains(OPEN_FIELD))
    }

    /// An entry for each key of a table, or else the entry itself.
    pub fn into_leaves(self) -> Vec<Self> {
        let Some(table) = self.value.as_table().filter(|table| !table.is_empty()) else {
            return vec![self];
        };
        let inner = table.iter().map(|(name, value)| Self {
            key: format!("{}.{name}", self.key),
            value: value.clone(),
            written: value.to_string(),
            place: self.place.clone(),
            is_inherited: self.is_inherited,
        });
        inner.flat_map(Self::into_leaves).collect()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::to_value(&self.value).expect("a TOML value has text keys")
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Entries(pub Vec<Entry>);

impl Entries {
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let place = |offset| format!("{}, line {}", path.display(), line_at(text, offset));
        let invalid = |cause: toml::de::Error| {
            let remedy = if cause.message() == "duplicate key" {
                "write each key and each [section] once, and add new keys to the section that is there"
            } else {
                "write key = value, with text in straight quotes, / in paths, and a decimal point \
                 in numbers"
            };
            Error::new(format!("this is not valid TOML: {}", cause.message()), remedy)
                .at(place(cause.span().map_or(0, |span| span.start)))
        };
        let document = DeTable::parse(text).map_err(invalid)?;

        let mut leaves = Vec::new();
        let mut tables = vec![(String::new(), document.get_ref())];
        while let Some((prefix, table)) = tables.pop() {
            for (name, value) in table {
                match value.get_ref() {
                    DeValue::Table(inner) if !inner.is_empty() => {
                        tables.push((format!("{prefix}{name}."), inner));
                    }
                    _ => leaves.push((name.span().start, format!("{prefix}{name}"), value)),
                }
            }
        }
        leaves.sort_by_key(|&(offset, ..)| offset);
        let entries = leaves.into_iter().map(|(offset, key, value)| {
            Ok(Entry {
                key,
                value: Value::deserialize(ValueDeserializer::from(value.clone()))
                    .map_err(invalid)?,
                written: text.get(value.span()).unwrap_or_default().to_owned(),
                place: place(offset),
                is_inherited: false,
            })
        });
        entries.collect::<Result<_>>().map(Self)
    }

    /// The settings that a file holds. A null, which no key takes, becomes a text that none takes.
    pub fn inherited(keys: &KeyValues, path: &Path) -> Self {
        let entries = keys.iter().map(|(key, value)| Entry {
            key: key.clone(),
            value: Value::try_from(value).unwrap_or("".into()),
            written: value.to_string(),
            place: path.display().to_string(),
            is_inherited: true,
        });
        Self(entries.collect())
    }

    pub fn with(mut self, overrides: &[Override]) -> Self {
        for change in overrides {
            let Override { key, written } = change.clone();
            let entry = Entry {
                key,
                value: change.value(),
                written,
                place: String::new(),
                is_inherited: false,
            };
            for leaf in entry.into_leaves() {
                // What is set by hand is no longer swept.
                self.0.retain(|entry| entry.swept_key() != Some(&leaf.key));
                self.set(Entry { place: format!("--set {}", leaf.key), ..leaf });
            }
        }
        self
    }

    pub fn set(&mut self, entry: Entry) {
        // Naming the data one way replaces the other way.
        let fixed_split = [Key::DATA_TRAIN.name(), Key::DATA_TEST.name()];
        let are_rivals = |a: &str, b: &str| a == Key::DATA_PATH.name() && fixed_split.contains(&b);
        let is_replaced = |earlier: &str| {
            earlier == entry.key
                || are_rivals(earlier, &entry.key)
                || are_rivals(&entry.key, earlier)
        };
        self.0.retain(|earlier| !is_replaced(&earlier.key));
        self.0.push(entry);
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.key == key)
    }

    /// The entry of a key or, if the key is a table, its first.
    pub fn at_or_below(&self, key: &str) -> Option<&Entry> {
        self.get(key).or_else(|| self.0.iter().find(|entry| below(&entry.key, key).is_some()))
    }

    /// The entries that set something for a single run. An empty section sets nothing, unless it
    /// is all that names a sensor.
    pub fn of_run(&self) -> impl Iterator<Item = &Entry> {
        let names_sensor = |entry: &Entry| {
            entry.user_key().is_some_and(|key| key.is_of_sensors())
                && self.0.iter().all(|other| below(&other.key, &entry.key).is_none())
        };
        let sets_something = move |entry: &Entry| !entry.is_empty_table() || names_sensor(entry);
        self.0.iter().filter(move |entry| !entry.is_of_grid() && sets_something(entry))
    }
}

/// The line of a byte offset, which is how the TOML parser gives a place.
pub fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}
