use std::fmt::{self, Display};
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault that a user can act on: what is wrong, where, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub place: Option<String>,
    pub problem: String,
    pub remedy: String,
}

impl Error {
    pub fn new(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { place: None, problem: problem.into(), remedy: remedy.into() }
    }

    /// Names the place. Calls go from the inside out: the column, then the line, then the file.
    pub fn at(mut self, place: impl Display) -> Self {
        self.place = Some(match self.place {
            Some(inner) => format!("{place}, {inner}"),
            None => place.to_string(),
        });
        self
    }

    pub fn at_line(self, line: usize) -> Self {
        self.at(format_args!("line {line}"))
    }

    /// The frame counts from 0, and is shown from 1.
    pub fn at_value(self, frame: usize, channel: &str) -> Self {
        self.at(format_args!("frame {}, channel \"{channel}\"", frame + 1))
    }

    pub fn in_file(self, path: &Path) -> Self {
        self.at(path.display())
    }

    pub fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::new(format!("cannot be read: {cause}"), "check the path and its permissions")
            .in_file(path)
    }

    pub fn unwritable(path: &Path, cause: impl Display) -> Self {
        let remedy = "check that its folder exists, is writable and has free space";
        Self::new(format!("cannot be written: {cause}"), remedy).in_file(path)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{place}: {}", self.problem),
            None => f.write_str(&self.problem),
        }
    }
}

impl std::error::Error for Error {}

/// A parameter outside its legal range. The caller knows where the value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfRange {
    pub name: &'static str,
    pub expected: &'static str,
}

impl OutOfRange {
    /// The rule for a setting that counts something. It holds for a setting that is not set.
    pub fn count(name: &'static str, value: Option<usize>) -> (&'static str, bool, &'static str) {
        let holds = value.is_none_or(|value| (1..=100_000).contains(&value));
        (name, holds, "a whole number from 1 to 100000")
    }

    /// Reports the first rule, given as (name, whether it holds, legal range), that is broken.
    pub fn check(rules: &[(&'static str, bool, &'static str)]) -> Result<(), Self> {
        match rules.iter().find(|(_, holds, _)| !holds) {
            Some(&(name, _, expected)) => Err(Self { name, expected }),
            None => Ok(()),
        }
    }
}

/// Writes a count with its noun: "1 pair", "2 pairs", "3 classes".
pub fn count_of(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// Quotes the first few names and counts the rest, to keep a message short.
pub fn some_of(names: impl IntoIterator<Item = impl Display>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(5).map(|name| format!("\"{name}\"")).collect();
    match names.count() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}
