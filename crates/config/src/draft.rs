//! Writes a manifest as lines with comments.

use crate::entries::SWEEP;
use crate::key::Key;
use crate::overrides::Override;
use crate::sections::KEY_NAMES;
use crate::setting::KeyValues;

#[derive(Clone)]
struct Line {
    key: String,
    /// The value as TOML.
    value: String,
    comment: String,
    /// If not, the line is a suggestion behind a #.
    is_set: bool,
}

#[derive(Clone, Default)]
pub struct Draft {
    /// The comments at the top, a line each.
    pub preamble: Vec<String>,
    lines: Vec<Line>,
}

impl Draft {
    pub fn set(mut self, key: Key, value: impl Into<toml::Value>, comment: &str) -> Self {
        self.put(key.name(), value.into().to_string(), comment, true);
        self
    }

    /// Offers a key behind a #, unless the draft has it. `value` is TOML.
    pub fn suggest(mut self, key: Key, value: &str, comment: &str) -> Self {
        if !self.has(key) {
            self.put(key.name(), value.to_owned(), comment, false);
        }
        self
    }

    pub fn has(&self, key: Key) -> bool {
        self.lines.iter().any(|line| line.key == key.name())
    }

    pub fn with(mut self, overrides: &[Override]) -> Self {
        for change in overrides {
            self.put(&change.key, change.value().to_string(), "", true);
        }
        self
    }

    pub fn with_key_values(mut self, keys: &KeyValues) -> Self {
        for (key, value) in keys {
            if let Ok(value) = toml::Value::try_from(value) {
                self.put(key, value.to_string(), "", true);
            }
        }
        self
    }

    fn put(&mut self, key: &str, value: String, comment: &str, is_set: bool) {
        let line = Line { key: key.to_owned(), value, comment: comment.to_owned(), is_set };
        match self.lines.iter_mut().find(|earlier| earlier.key == key) {
            Some(earlier) => *earlier = line,
            None => self.lines.push(line),
        }
    }

    pub fn text(&self) -> String {
        let mut text: String = self.preamble.iter().map(|line| as_comment(line)).collect();
        let mut sections: Vec<_> =
            KEY_NAMES.iter().map(|key| section_of(key)).chain([SWEEP]).collect();
        sections.dedup();
        for section in sections {
            let lines: Vec<_> =
                self.lines.iter().filter(|line| section_of(&line.key) == section).collect();
            if !lines.is_empty() && !section.is_empty() {
                text += &format!("\n[{section}]\n");
            }
            text.extend(lines.into_iter().map(Line::text));
        }
        text
    }
}

impl Line {
    fn text(&self) -> String {
        let name = match self.key.strip_prefix(&format!("{}.", Key::DATA_RATES)) {
            Some(ids) => format!("rates.{}", toml::Value::from(ids)),
            None => Key::short_name(&self.key).to_owned(),
        };
        let comment =
            if self.comment.is_empty() { String::new() } else { as_comment(&self.comment) };
        format!("{comment}{}{name} = {}\n", if self.is_set { "" } else { "#" }, self.value)
    }
}

/// A key above the first section has an empty one.
fn section_of(key: &str) -> &str {
    key.split_once('.').map_or("", |(section, _)| section)
}

/// A file's name may hold a line break, which would end the comment.
fn as_comment(text: &str) -> String {
    format!("# {}\n", text.replace(char::is_control, " "))
}
