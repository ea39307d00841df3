//! The forms of value that several sections have.

use nnksc_core::{Duration, Pattern, Quantity, Unit, name_of};
use nnksc_ingest::composed;
use schemars::{Schema, json_schema};
use toml::Value;

use crate::setting::{Expected, Form};

/// This word lets `--set` take back a key that the manifest has.
pub(crate) const NONE: &str = "none";
/// No recording is this many seconds or frames long.
const MAX_DURATION: f64 = 1e9;

pub(crate) fn of_type(json_type: &str) -> Schema {
    json_schema!({ "type": json_type })
}

pub(crate) fn either(a: Schema, b: Schema) -> Schema {
    json_schema!({ "anyOf": [a, b] })
}

pub(crate) fn word(word: &str) -> Schema {
    json_schema!({ "const": word })
}

pub(crate) fn is_word(value: &Value, word: &str) -> bool {
    value.as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case(word))
}

/// A single value stands for a list of one.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

impl Form for f64 {
    fn read(value: &Value) -> Result<Self, Expected> {
        match *value {
            Value::Integer(whole) => Ok(whole as f64),
            // Adding zero turns -0 into 0, so that both have one cache key.
            Value::Float(number) => Ok(number + 0.0),
            _ => Err("a number such as 0.5, without quotes".into()),
        }
    }

    fn write(&self) -> Value {
        Value::Float(*self)
    }

    fn schema() -> Schema {
        of_type("number")
    }
}

impl Form for usize {
    fn read(value: &Value) -> Result<Self, Expected> {
        let whole = match *value {
            Value::Integer(whole) => Some(whole),
            Value::Float(number) if number.fract() == 0.0 => Some(number as i64),
            _ => None,
        };
        let count = whole.and_then(|whole| whole.try_into().ok());
        count.ok_or("a whole number that is not negative, without quotes".into())
    }

    fn write(&self) -> Value {
        Value::Integer(*self as i64)
    }

    fn schema() -> Schema {
        json_schema!({ "type": "integer", "minimum": 0 })
    }
}

impl Form for bool {
    fn read(value: &Value) -> Result<Self, Expected> {
        value.as_bool().ok_or("true or false".into())
    }

    fn write(&self) -> Value {
        Value::Boolean(*self)
    }

    fn schema() -> Schema {
        of_type("boolean")
    }
}

/// A name. A label or a column may be called by a number.
impl Form for String {
    fn read(value: &Value) -> Result<Self, Expected> {
        match items(value) {
            [Value::String(text)] if !text.trim().is_empty() => Ok(composed(text.trim())),
            [Value::Integer(whole)] => Ok(whole.to_string()),
            _ => Err("a name in quotes".into()),
        }
    }

    fn write(&self) -> Value {
        self.as_str().into()
    }

    fn schema() -> Schema {
        json_schema!({ "type": ["string", "integer"] })
    }
}

impl Form for Pattern {
    fn read(value: &Value) -> Result<Self, Expected> {
        String::read(value).map(|text| Self::new(&text))
    }

    fn write(&self) -> Value {
        self.as_str().into()
    }

    fn schema() -> Schema {
        String::schema()
    }
}

impl Form for Duration {
    fn read(value: &Value) -> Result<Self, Expected> {
        let parsed = match value {
            Value::String(text) => parse_duration(&text.trim().to_lowercase()),
            number => f64::read(number).ok().filter(is_duration).map(Self::Bare),
        };
        parsed.ok_or("a length such as \"1.5 s\", \"200 ms\" or \"150 frames\"".into())
    }

    fn write(&self) -> Value {
        match *self {
            Self::Bare(length) => length.into(),
            with_unit => with_unit.to_string().into(),
        }
    }

    fn schema() -> Schema {
        json_schema!({ "type": ["number", "string"], "examples": ["1.5 s", "200 ms", "150 frames"] })
    }
}

fn is_duration(number: &f64) -> bool {
    (0.0..MAX_DURATION).contains(number)
}

fn parse_duration(text: &str) -> Option<Duration> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number = number.trim().parse().ok().filter(is_duration)?;
    match unit {
        "" => Some(Duration::Bare(number)),
        "frame" | "frames" => Some(Duration::Frames(number)),
        _ => Unit::size_of(unit, Quantity::Time).map(|size| Duration::Seconds(number * size)),
    }
}

/// A value, or the word "none".
impl<T: Form> Form for Option<T> {
    fn read(value: &Value) -> Result<Self, Expected> {
        if is_word(value, NONE) { Ok(None) } else { T::read(value).map(Some) }
    }

    fn write(&self) -> Value {
        self.as_ref().map_or(NONE.into(), T::write)
    }

    fn schema() -> Schema {
        either(T::schema(), word(NONE))
    }
}

/// A list, or one value that stands for a list of one.
impl<T: Form> Form for Vec<T> {
    fn read(value: &Value) -> Result<Self, Expected> {
        let read_item = |item: &Value| {
            T::read(item).map_err(|expected| match items(value) {
                [_] => expected,
                _ => format!("{expected} in place of {item}"),
            })
        };
        items(value).iter().map(read_item).collect()
    }

    fn write(&self) -> Value {
        Value::Array(self.iter().map(T::write).collect())
    }

    fn schema() -> Schema {
        either(T::schema(), json_schema!({ "type": "array", "items": T::schema() }))
    }
}

/// One of a few words, in any case.
pub(crate) trait Choice: Copy + PartialEq + 'static {
    const WORDS: &[(&str, Self)];
}

impl<T: Choice> Form for T {
    fn read(value: &Value) -> Result<Self, Expected> {
        match T::WORDS.iter().find(|(word, _)| is_word(value, word)) {
            Some(&(_, choice)) => Ok(choice),
            None => {
                let quoted: Vec<_> =
                    T::WORDS.iter().map(|(word, _)| format!("\"{word}\"")).collect();
                Err(quoted.join(" or "))
            }
        }
    }

    fn write(&self) -> Value {
        name_of(T::WORDS, *self).into()
    }

    fn schema() -> Schema {
        json_schema!({ "enum": Vec::from_iter(T::WORDS.iter().map(|&(word, _)| word)) })
    }
}

/// Declares a choice that only the manifest has words for.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident($inner:ty) { $($word:literal => $value:expr),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) struct $name(pub $inner);

        impl $crate::values::Choice for $name {
            const WORDS: &[(&str, Self)] = &[$(($word, Self($value))),+];
        }
    };
}

/// Declares a value that is written as another form is, and must pass a check.
macro_rules! checked {
    ($(#[$doc:meta])* $name:ident($inner:ty), $is_legal:expr, $expected:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) struct $name(pub $inner);

        impl $crate::setting::Form for $name {
            fn read(value: &toml::Value) -> Result<Self, $crate::setting::Expected> {
                let is_legal: fn(&$inner) -> bool = $is_legal;
                let read = <$inner as $crate::setting::Form>::read(value);
                read.ok().filter(is_legal).map(Self).ok_or($expected.into())
            }

            fn write(&self) -> toml::Value {
                $crate::setting::Form::write(&self.0)
            }

            fn schema() -> schemars::Schema {
                <$inner as $crate::setting::Form>::schema()
            }
        }
    };
}

pub(crate) use {checked, choice};

checked! {
    /// The names of the columns of a table that has no header.
    ColumnNames(Vec<String>),
    |names| names.iter().rev().skip(1).all(|name| name != "..."),
    "a list of names in quotes, of which only the last may be \"...\""
}

/// A path or a glob, relative to the manifest's folder.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PathText(pub String);

impl Form for PathText {
    fn read(value: &Value) -> Result<Self, Expected> {
        match items(value) {
            // In double quotes, "data\new" holds a line break.
            [Value::String(text)] if text.contains(char::is_control) => {
                Err("the path with / between its folders".into())
            }
            // A manifest written on Windows also runs elsewhere.
            [Value::String(text)] if !text.is_empty() => Ok(Self(text.replace('\\', "/"))),
            _ => Err("one path, in quotes and with /".into()),
        }
    }

    fn write(&self) -> Value {
        self.0.as_str().into()
    }

    fn schema() -> Schema {
        of_type("string")
    }
}

/// At least one path.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PathList(pub Vec<PathText>);

impl PathList {
    pub fn texts(self) -> Vec<String> {
        self.0.into_iter().map(|PathText(text)| text).collect()
    }
}

impl Form for PathList {
    fn read(value: &Value) -> Result<Self, Expected> {
        if items(value).is_empty() {
            return Err("a path in quotes, or a list of paths".into());
        }
        Vec::read(value).map(Self)
    }

    fn write(&self) -> Value {
        match self.0.as_slice() {
            [only] => only.write(),
            _ => self.0.write(),
        }
    }

    fn schema() -> Schema {
        Vec::<PathText>::schema()
    }
}

/// A whole number within some bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Within<const MIN: usize, const MAX: usize>(pub usize);

impl<const MIN: usize, const MAX: usize> Form for Within<MIN, MAX> {
    fn read(value: &Value) -> Result<Self, Expected> {
        let count = usize::read(value).ok().filter(|count| (MIN..=MAX).contains(count));
        count.map(Self).ok_or(format!("a whole number from {MIN} to {MAX}"))
    }

    fn write(&self) -> Value {
        self.0.write()
    }

    fn schema() -> Schema {
        json_schema!({ "type": "integer", "minimum": MIN, "maximum": MAX })
    }
}
