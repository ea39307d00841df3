//! Writes a manifest as lines with comments.

use toml::Value;

use crate::entries::{Entries, OPEN_FIELD, OPEN_VALUE, SWEEP};
use crate::key::Key;
use crate::overrides::Override;
use crate::sections::KEY_NAMES;
use crate::setting::KeyValues;
use crate::user_tables::{UserKey, below, quoted, sensor_key};

/// This stands before the first comment of a marked line, so that the eye finds it.
const MARK: &str = "FINISH THIS:";
const EMPTY_TABLE: &str = "{}";

#[derive(Clone)]
struct Line {
    key: String,
    /// The value as TOML.
    value: String,
    comments: Vec<String>,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Set,
    /// The line stands behind a #.
    Suggested,
    /// The user must finish the line before the manifest runs.
    Marked,
}

#[derive(Clone, Default)]
pub struct Draft {
    /// The comments at the top, a line each.
    pub preamble: Vec<String>,
    lines: Vec<Line>,
}

impl Draft {
    /// The value of a marked line, or an item of its list, that the user has yet to give.
    pub const OPEN_VALUE: &str = OPEN_VALUE;
    /// A field of `data.name` that the user has yet to name.
    pub const OPEN_FIELD: &str = OPEN_FIELD;

    pub fn set(self, key: Key, value: impl Into<Value>, comment: &str) -> Self {
        self.put(key.name(), value.into().to_string(), &[comment], State::Set)
    }

    /// Sets a reading key, such as [`Key::DATA_AXES`], for one sensor.
    pub fn set_for_sensor(
        self,
        sensor: &str,
        key: Key,
        value: impl Into<Value>,
        comment: &str,
    ) -> Self {
        self.put(&sensor_key(sensor, key), value.into().to_string(), &[comment], State::Set)
    }

    /// Writes a line that the user must finish, below some lines of comment. Its value holds
    /// [`Self::OPEN_VALUE`] or [`Self::OPEN_FIELD`].
    pub fn mark(self, key: Key, value: impl Into<Value>, comments: &[impl AsRef<str>]) -> Self {
        self.put(key.name(), value.into().to_string(), comments, State::Marked)
    }

    pub fn mark_for_sensor(
        self,
        sensor: &str,
        key: Key,
        value: impl Into<Value>,
        comments: &[impl AsRef<str>],
    ) -> Self {
        self.put(&sensor_key(sensor, key), value.into().to_string(), comments, State::Marked)
    }

    /// The keys of the lines that the user must finish.
    pub fn marked_keys(&self) -> Vec<&str> {
        let marked = self.lines.iter().filter(|line| line.state == State::Marked);
        marked.map(|line| line.key.as_str()).collect()
    }

    /// Offers a key behind a #, unless the draft has it. `value` is TOML.
    pub fn suggest(self, key: Key, value: &str, comment: &str) -> Self {
        if self.has(key) {
            return self;
        }
        self.put(key.name(), value.to_owned(), &[comment], State::Suggested)
    }

    pub fn has(&self, key: Key) -> bool {
        self.lines
            .iter()
            .any(|line| line.key == key.name() || below(&line.key, key.name()).is_some())
    }

    pub fn with(self, overrides: &[Override]) -> Self {
        let Entries(entries) = Entries::default().with(overrides);
        entries.iter().fold(self, |draft, entry| draft.put_bare(&entry.key, &entry.value))
    }

    pub fn with_key_values(self, keys: &KeyValues) -> Self {
        let values =
            keys.iter().filter_map(|(key, value)| Some((key, Value::try_from(value).ok()?)));
        values.fold(self, |draft, (key, value)| draft.put_bare(key, &value))
    }

    fn put_bare(self, key: &str, value: &Value) -> Self {
        self.put(key, value.to_string(), &[""], State::Set)
    }

    fn put(mut self, key: &str, value: String, comments: &[impl AsRef<str>], state: State) -> Self {
        let comments = comments.iter().map(AsRef::as_ref).filter(|comment| !comment.is_empty());
        let mut comments: Vec<_> = comments.map(str::to_owned).collect();
        if state == State::Marked {
            comments.resize(comments.len().max(1), String::new());
            comments[0] = format!("{MARK} {}", comments[0]).trim_end().to_owned();
        }
        let line = Line { key: key.to_owned(), value, comments, state };
        match self.lines.iter_mut().find(|earlier| earlier.key == key) {
            Some(earlier) => *earlier = line,
            None => self.lines.push(line),
        }
        self
    }

    pub fn text(&self) -> String {
        let mut text: String = self.preamble.iter().map(|line| as_comment(line)).collect();
        let sections = KEY_NAMES.iter().map(|key| section_of(key)).chain([SWEEP]);
        let mut headings: Vec<String> = Vec::new();
        for section in sections {
            // Each sensor's section follows the one that it lies in.
            let inner = self.lines.iter().filter(|line| section_of(&line.key) == section);
            for heading in [section.to_owned()].into_iter().chain(inner.map(Line::heading)) {
                if !headings.contains(&heading) {
                    headings.push(heading);
                }
            }
        }
        for heading in headings {
            let lines: Vec<_> =
                self.lines.iter().filter(|line| line.heading() == heading).collect();
            if !lines.is_empty() && !heading.is_empty() {
                text += &format!("\n[{heading}]\n");
            }
            text.extend(lines.into_iter().map(Line::text));
        }
        text
    }
}

impl Line {
    fn user_key(&self) -> Option<UserKey<'_>> {
        UserKey::parse(&self.key, self.value == EMPTY_TABLE)
    }

    /// The name of the section that the line stands in.
    fn heading(&self) -> String {
        match self.user_key().filter(UserKey::is_of_sensors) {
            Some(UserKey { table, name, .. }) => format!("{table}.{}", quoted(name)),
            None => section_of(&self.key).to_owned(),
        }
    }

    fn text(&self) -> String {
        let name = match self.user_key() {
            Some(UserKey { of_sensor: Some(short), .. }) => short.to_owned(),
            // The heading is all there is of a sensor with no keys.
            Some(key) if key.is_of_sensors() => return String::new(),
            Some(UserKey { table, name, .. }) => {
                format!("{}.{}", Key::short_name(table.name()), serde_json::Value::from(name))
            }
            None => Key::short_name(&self.key).to_owned(),
        };
        let comments: String = self.comments.iter().map(|comment| as_comment(comment)).collect();
        let lead = if self.state == State::Suggested { "#" } else { "" };
        format!("{comments}{lead}{name} = {}\n", self.value)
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
