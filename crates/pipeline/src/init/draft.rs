//! A manifest as lines with comments.

use std::fmt::Write;

use crate::manifest::Override;

const SECTIONS: [&str; 9] =
    ["", "data", "prepare", "segment", "distance", "gram", "model", "evaluate", "baselines"];

#[derive(Clone)]
struct Line {
    key: String,
    value: String,
    comment: String,
    /// Otherwise it is a suggestion, behind a #.
    is_set: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Draft {
    pub preamble: Vec<String>,
    lines: Vec<Line>,
}

impl Draft {
    pub fn set(mut self, key: &str, value: impl Into<toml::Value>, comment: &str) -> Self {
        self.put(key, value.into().to_string(), comment, true);
        self
    }

    /// Unless the key is set. `value` is TOML.
    pub fn suggest(mut self, key: &str, value: &str, comment: &str) -> Self {
        if !self.has(key) {
            self.put(key, value.to_owned(), comment, false);
        }
        self
    }

    pub fn has(&self, key: &str) -> bool {
        self.lines.iter().any(|line| line.key == key)
    }

    pub fn with(mut self, overrides: &[Override]) -> Self {
        for (key, value) in overrides.iter().map(Override::as_toml) {
            self.put(key, value, "", true);
        }
        self
    }

    fn put(&mut self, key: &str, value: String, comment: &str, is_set: bool) {
        let line = Line { key: key.to_owned(), value, comment: comment.to_owned(), is_set };
        match self.lines.iter_mut().find(|own| own.key == key) {
            Some(own) => *own = line,
            None => self.lines.push(line),
        }
    }

    pub fn text(&self) -> String {
        let mut text: String = self.preamble.iter().map(|line| comment(line)).collect();
        for section in SECTIONS.into_iter().chain(["sweep"]) {
            let parts = self
                .lines
                .iter()
                .map(|line| (line.key.split_once('.').unwrap_or(("", &line.key)), line));
            let own: Vec<_> = parts
                .filter(|own| own.0.0 == section)
                .map(|((_, key), line)| (key, line))
                .collect();
            if !own.is_empty() && !section.is_empty() {
                write!(text, "\n[{section}]\n").expect("a string takes any text");
            }
            for (key, Line { value, comment: about, is_set, .. }) in own {
                let key = match key.strip_prefix("rates.") {
                    Some(ids) => format!("rates.{}", toml::Value::from(ids)),
                    None => key.to_owned(),
                };
                text.extend((!about.is_empty()).then(|| comment(about)));
                writeln!(text, "{}{key} = {value}", if *is_set { "" } else { "#" })
                    .expect("a string takes any text");
            }
        }
        text
    }
}

/// A file's name may hold a line break, which would end the comment.
fn comment(text: &str) -> String {
    format!("# {}\n", text.replace(char::is_control, " "))
}
