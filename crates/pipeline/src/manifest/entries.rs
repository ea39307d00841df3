//! A manifest as a flat list of `section.key = value`, each remembering where it was written.

use std::path::Path;
use std::str::FromStr;

use nnksc_core::{Error, OutOfRange, Result};
use nnksc_ingest::composed;
use toml::de::{DeTable, DeValue};

/// What the key of each of a grid's axes starts with.
pub(super) const SWEEP: &str = "sweep.";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Text(String),
    Integer(i64),
    Number(f64),
    Flag(bool),
    List(Vec<Value>),
    /// A table or a date, which no key takes.
    Other,
}

impl Value {
    fn from_toml(value: &DeValue) -> Self {
        let parsed = match value {
            DeValue::String(text) => Some(Self::Text(text.to_string())),
            DeValue::Integer(whole) => {
                i64::from_str_radix(whole.as_str(), whole.radix()).ok().map(Self::Integer)
            }
            DeValue::Float(number) => number.as_str().parse().ok().map(Self::Number),
            DeValue::Boolean(flag) => Some(Self::Flag(*flag)),
            DeValue::Array(items) => {
                Some(Self::List(items.iter().map(|item| Self::from_toml(item.get_ref())).collect()))
            }
            DeValue::Datetime(_) | DeValue::Table(_) => None,
        };
        parsed.unwrap_or(Self::Other)
    }

    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Text(text) => text.as_str().into(),
            Self::Integer(whole) => (*whole).into(),
            Self::Number(number) => (*number).into(),
            Self::Flag(flag) => (*flag).into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Other => serde_json::Value::Null,
        }
    }

    /// A single value stands for a list of one.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            single => std::slice::from_ref(single),
        }
    }
}

/// One `KEY=VALUE` from the command line. A value that is not TOML is taken as text.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    pub(super) key: String,
    written: String,
}

impl Override {
    pub fn new(key: &str, value: impl Into<toml::Value>) -> Self {
        Self { key: key.to_owned(), written: value.into().to_string() }
    }

    pub fn one_view(name: &str) -> [Self; 2] {
        [Self::new("distance.views", name), Self::new("distance.weights", 1)]
    }

    /// Its key, and its value as TOML.
    pub(crate) fn as_toml(&self) -> (&str, String) {
        let quoted = || toml::Value::from(self.written.as_str()).to_string();
        (
            &self.key,
            DeValue::parse(&self.written).map_or_else(|_| quoted(), |_| self.written.clone()),
        )
    }
}

impl FromStr for Override {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, as in model.alpha=0.5")?;
        // As in the manifest, a swept key may be in quotes.
        Ok(Self { key: key.trim().replace('"', ""), written: value.trim().to_owned() })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub key: String,
    pub value: Value,
    pub written: String,
    /// "manifest.toml, line 3", or "--set key".
    pub place: String,
}

impl Entry {
    pub fn expected(&self, expected: &str) -> Error {
        let problem = format!("{} cannot be {}", self.key, self.written);
        Error::new(problem, format!("write {expected}")).at(&self.place)
    }

    pub fn number(&self) -> Result<f64> {
        match self.value {
            Value::Integer(whole) => Ok(whole as f64),
            // Adding zero turns -0 into 0, so that both have one key.
            Value::Number(number) => Ok(number + 0.0),
            _ => Err(self.expected("a number such as 0.5, without quotes")),
        }
    }

    pub fn count(&self) -> Result<usize> {
        let whole = match self.value {
            Value::Integer(whole) => Some(whole),
            Value::Number(number) if number.fract() == 0.0 => Some(number as i64),
            _ => None,
        };
        let expected = "a whole number that is not negative, without quotes";
        whole.and_then(|whole| whole.try_into().ok()).ok_or_else(|| self.expected(expected))
    }

    pub fn flag(&self) -> Result<bool> {
        match self.value {
            Value::Flag(flag) => Ok(flag),
            _ => Err(self.expected("true or false")),
        }
    }

    /// One name, or a list of them. A label or a column may be called by a number.
    pub fn texts(&self) -> Result<Vec<String>> {
        let text = |item: &Value| match item {
            Value::Text(text) if !text.trim().is_empty() => Ok(composed(text.trim())),
            Value::Integer(whole) => Ok(whole.to_string()),
            _ => Err(self.expected("a name in quotes, or a list of names")),
        };
        self.value.items().iter().map(text).collect()
    }

    pub fn text(&self) -> Result<String> {
        let only = self.texts().ok().and_then(|texts| <[String; 1]>::try_from(texts).ok());
        only.map(|[text]| text).ok_or_else(|| self.expected("one name, in quotes"))
    }

    pub fn is_text(&self, text: &str) -> bool {
        matches!(&self.value, Value::Text(own) if own.trim().eq_ignore_ascii_case(text))
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        choices.iter().find(|(name, _)| self.is_text(name)).map(|&(_, value)| value).ok_or_else(
            || {
                let names: Vec<_> = choices.iter().map(|(name, _)| format!("\"{name}\"")).collect();
                self.expected(&names.join(" or "))
            },
        )
    }

    /// This entry, as if `value` had been written.
    pub fn with(&self, value: &Value) -> Self {
        Self { value: value.clone(), written: value.to_json().to_string(), ..self.clone() }
    }

    /// One path, or a list of them.
    pub fn paths(&self) -> Result<Vec<String>> {
        let items = match self.value.items() {
            [] => std::slice::from_ref(&self.value),
            items => items,
        };
        let path = |item: &Value| match item {
            // In double quotes, "data\new" holds a line break.
            Value::Text(text) if text.contains(char::is_control) => {
                Err(self.expected("the path with / between its folders"))
            }
            // A manifest written on Windows also runs elsewhere.
            Value::Text(text) if !text.is_empty() => Ok(text.replace('\\', "/")),
            _ => Err(self.expected("a path in quotes, or a list of paths")),
        };
        items.iter().map(path).collect()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Entries(pub Vec<Entry>);

impl Entries {
    pub fn parse(text: &str, path: &Path, overrides: &[Override]) -> Result<Self> {
        let place = |offset| format!("{}, line {}", path.display(), line_at(text, offset));
        let document = DeTable::parse(text).map_err(|cause| {
            let remedy = "write key = value, with text in straight quotes, / in paths, and a \
                          decimal point in numbers";
            Error::new(format!("this is not valid TOML: {}", cause.message()), remedy)
                .at(place(cause.span().map_or(0, |span| span.start)))
        })?;
        let mut found = Vec::new();
        let mut tables = vec![(String::new(), document.get_ref())];
        while let Some((prefix, table)) = tables.pop() {
            for (name, value) in table {
                match value.get_ref() {
                    DeValue::Table(inner) if !inner.is_empty() => {
                        tables.push((format!("{prefix}{name}."), inner));
                    }
                    _ => found.push((format!("{prefix}{name}"), name.span(), value)),
                }
            }
        }
        found.sort_by_key(|(_, span, _)| span.start);
        let entries = found.into_iter().map(|(key, span, value)| Entry {
            key,
            value: Value::from_toml(value.get_ref()),
            written: text.get(value.span()).unwrap_or_default().to_owned(),
            place: place(span.start),
        });
        let mut entries = Self(entries.collect());
        overrides.iter().for_each(|change| entries.apply(change));
        Ok(entries)
    }

    fn apply(&mut self, change: &Override) {
        let Override { key, written } = change.clone();
        let value = match DeValue::parse(&written) {
            Ok(value) => Value::from_toml(value.get_ref()),
            Err(_) => Value::Text(written.clone()),
        };
        // What is set by hand is no longer swept.
        self.remove(&format!("{SWEEP}{key}"));
        self.set(Entry { place: format!("--set {key}"), key, value, written });
    }

    pub fn set(&mut self, entry: Entry) {
        // Naming the data one way replaces the other way.
        match entry.key.as_str() {
            "data.path" => ["data.train", "data.test"].iter().for_each(|key| self.remove(key)),
            "data.train" | "data.test" => self.remove("data.path"),
            _ => {}
        }
        self.remove(&entry.key);
        self.0.push(entry);
    }

    fn remove(&mut self, key: &str) {
        self.0.retain(|entry| entry.key != key);
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.key == key)
    }

    /// Points a numeric crate's complaint at the place where the value was written.
    pub fn locate(&self, section: &str, fault: OutOfRange) -> Error {
        let key = format!("{section}.{}", fault.name);
        match self.get(&key) {
            Some(entry) => entry.expected(fault.expected),
            None => {
                Error::new(format!("{key} is out of range"), format!("write {}", fault.expected))
            }
        }
    }
}

/// The line of a byte offset, which is how the TOML parser gives a place.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}
