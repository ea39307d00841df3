//! A draft that can be tried, and the lines of it that only the user can settle.

use nnksc_config::{Draft, Key};
use toml::Value;

#[derive(Clone, Default)]
pub(crate) struct Proposal {
    /// In place of each marked line it has a value with which the files can be read, or none.
    pub draft: Draft,
    pub marks: Vec<Mark>,
    pub has_labels: bool,
    /// Whether it names a table that may say who made the recordings.
    pub has_table_of_people: bool,
    /// Whether a marked line decides what the samples or their classes are.
    pub are_classes_open: bool,
}

/// A line that the user must finish.
#[derive(Clone)]
pub(crate) struct Mark {
    pub key: Key,
    /// The sensor whose key it is.
    pub sensor: Option<String>,
    pub value: Value,
    pub comments: Vec<String>,
}

impl Proposal {
    pub fn set(&mut self, key: Key, value: impl Into<Value>, comment: &str) {
        self.set_for(None, key, value, comment);
    }

    /// Sets a reading key for one sensor, or else for all files.
    pub fn set_for(
        &mut self,
        sensor: Option<&str>,
        key: Key,
        value: impl Into<Value>,
        comment: &str,
    ) {
        let draft = std::mem::take(&mut self.draft);
        self.draft = match sensor {
            Some(sensor) => draft.set_for_sensor(sensor, key, value, comment),
            None => draft.set(key, value, comment),
        };
    }

    pub fn mark(&mut self, key: Key, value: impl Into<Value>, comments: &[impl ToString]) {
        self.mark_for(None, key, value, comments);
    }

    pub fn mark_for(
        &mut self,
        sensor: Option<&str>,
        key: Key,
        value: impl Into<Value>,
        comments: &[impl ToString],
    ) {
        let comments = comments.iter().map(ToString::to_string).collect();
        let sensor = sensor.map(str::to_owned);
        self.marks.push(Mark { key, sensor, value: value.into(), comments });
    }
}

impl Mark {
    pub fn put_into(self, draft: Draft) -> Draft {
        match self.sensor {
            Some(sensor) => draft.mark_for_sensor(&sensor, self.key, self.value, &self.comments),
            None => draft.mark(self.key, self.value, &self.comments),
        }
    }
}
