//! A manifest as a flat list of `section.key = value`, each remembering where it was written.

use std::path::Path;
use std::str::FromStr;

use nnksc_core::{Error, OutOfRange, Result};
use toml::de::{DeTable, DeValue};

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
}

/// One `KEY=VALUE` from the command line. A value that is not TOML is taken as text.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    pub(super) key: String,
    written: String,
}

impl FromStr for Override {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, as in model.alpha=0.5")?;
        Ok(Self { key: key.trim().to_owned(), written: value.trim().to_owned() })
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

    /// One path, or a list of them.
    pub fn paths(&self) -> Result<Vec<String>> {
        let items = match &self.value {
            Value::List(items) if !items.is_empty() => items.as_slice(),
            single => std::slice::from_ref(single),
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

pub(super) struct Entries(pub Vec<Entry>);

impl Entries {
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let place = |offset: usize| {
            let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
            format!("{}, line {line}", path.display())
        };
        let document = DeTable::parse(text).map_err(|cause| {
            let remedy = "write key = value, with text in straight quotes, / in paths, and a \
                          decimal point in numbers";
            Error::new(format!("this is not valid TOML: {}", cause.message()), remedy)
                .at(place(cause.span().map_or(0, |span| span.start)))
        })?;
        let mut found = Vec::new();
        for (name, value) in document.get_ref() {
            match value.get_ref() {
                DeValue::Table(section) if !section.is_empty() => found.extend(
                    section.iter().map(|(key, value)| (format!("{name}.{key}"), key.span(), value)),
                ),
                _ => found.push((name.to_string(), name.span(), value)),
            }
        }
        found.sort_by_key(|(_, span, _)| span.start);
        let entries = found.into_iter().map(|(key, span, value)| Entry {
            key,
            value: Value::from_toml(value.get_ref()),
            written: text.get(value.span()).unwrap_or_default().to_owned(),
            place: place(span.start),
        });
        Ok(Self(entries.collect()))
    }

    pub fn set(&mut self, change: &Override) {
        let Override { key, written } = change.clone();
        let value = match DeValue::parse(&written) {
            Ok(value) => Value::from_toml(value.get_ref()),
            Err(_) => Value::Text(written.clone()),
        };
        self.remove(&key);
        self.0.push(Entry { place: format!("--set {key}"), key, value, written });
    }

    pub fn remove(&mut self, key: &str) {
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
