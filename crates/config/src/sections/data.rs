//! `[data]`: where the recordings and their labels are, and how the files are read.

use std::path::{Path, PathBuf};

use nnksc_core::Pattern;
use nnksc_ingest::{ArrayAxis, Format, Options};
use schemars::{JsonSchema, Schema, json_schema};
use serde::{Deserialize, Serialize};
use toml::Value;

use crate::setting::{Expected, Form, Setting};
use crate::values::{Choice, NONE, PathList, PathText, checked, either, is_word, of_type};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Section {
    pub path: Setting<PathList>,
    pub train: Setting<PathList>,
    pub test: Setting<PathList>,
    pub labels: Setting<LabelsValue>,
    pub group: Setting<GroupValue>,
    pub skeleton: Setting<PathText>,
    pub rate: Setting<Option<Rate>>,
    pub rates: Setting<Rates>,
    pub format: Setting<Format>,
    pub section: Setting<String>,
    pub id: Setting<IdColumns>,
    pub variable: Setting<Vec<Pattern>>,
    pub axes: Setting<Axes>,
}

/// Files, folders and globs, relative to the manifest's folder.
#[derive(Clone, Debug, PartialEq)]
pub enum RecordingPaths {
    /// The recordings are split at random.
    All(Vec<String>),
    Fixed {
        train: Vec<String>,
        test: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum LabelChoice {
    FromRecordings,
    Table(PathBuf),
    Ignore,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GroupChoice {
    /// A column such as "subject", if there is one. If not, the segments of a take may stay together.
    Person {
        or_take: bool,
    },
    Column(String),
    Ignore,
}

/// How files are read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub options: Options,
    /// The true rates of the recordings with such ids, in place of what their files say.
    pub rates: Vec<(Pattern, f64)>,
}

impl RecordingPaths {
    pub fn patterns(&self) -> impl Iterator<Item = &String> {
        let (first, second) = match self {
            Self::All(patterns) => (patterns, &[][..]),
            Self::Fixed { train, test } => (train, &test[..]),
        };
        first.iter().chain(second)
    }
}

impl Section {
    pub fn recordings(&self) -> Option<RecordingPaths> {
        let fixed = || {
            let (train, test) = (self.train.get()?.texts(), self.test.get()?.texts());
            Some(RecordingPaths::Fixed { train, test })
        };
        self.path.get().map(|paths| RecordingPaths::All(paths.texts())).or_else(fixed)
    }

    pub fn labels(&self, folder: &Path) -> LabelChoice {
        match self.labels.or(LabelsValue::Used(true)) {
            LabelsValue::Used(true) => LabelChoice::FromRecordings,
            LabelsValue::Used(false) => LabelChoice::Ignore,
            LabelsValue::Table(PathText(path)) => LabelChoice::Table(folder.join(path)),
        }
    }

    pub fn group(&self, is_paper: bool) -> GroupChoice {
        match self.group.get() {
            None => GroupChoice::Person { or_take: !is_paper },
            Some(GroupValue(None)) => GroupChoice::Ignore,
            Some(GroupValue(Some(column))) => GroupChoice::Column(column),
        }
    }

    pub fn reading(&self) -> Reading {
        let options = Options {
            format: self.format.get(),
            rate: self.rate.or_default().map(|Rate(rate)| rate),
            section: self.section.get(),
            id: self.id.get().map(|IdColumns(columns)| columns),
            variables: self.variable.or_default(),
            axes: self.axes.get().map_or(Vec::new(), |Axes(axes)| axes),
        };
        Reading { options, rates: self.rates.get().map_or(Vec::new(), |Rates(rates)| rates) }
    }

    pub fn of_reading(reading: &Reading) -> Self {
        let Reading { options: Options { format, rate, section, id, variables, axes }, rates } =
            reading.clone();
        Self {
            rate: rate.map(Rate).into(),
            rates: Rates(rates).into(),
            format: Setting(format),
            section: Setting(section),
            id: Setting(id.map(IdColumns)),
            variable: variables.into(),
            axes: Setting((!axes.is_empty()).then_some(Axes(axes))),
            ..Self::default()
        }
    }

    /// Only the keys that say how a file is read.
    pub fn about_reading(&self) -> Self {
        let Self { path, train, test, labels, group, .. } = Self::default();
        Self { path, train, test, labels, group, ..self.clone() }
    }
}

impl Choice for Format {
    const WORDS: &[(&str, Self)] = &Self::NAMES;
}

impl Choice for ArrayAxis {
    const WORDS: &[(&str, Self)] =
        &[("recording", Self::Recording), ("frame", Self::Frame), ("channel", Self::Channel)];
}

checked! {
    Rate(f64),
    |rate| rate.is_finite() && *rate > 0.0,
    "a number of frames per second above 0"
}

checked! {
    Axes(Vec<ArrayAxis>),
    |axes| axes.iter().filter(|&&axis| axis == ArrayAxis::Frame).count() == 1,
    "a list of \"recording\", \"frame\" and \"channel\" with \"frame\" in it once"
}

/// A table whose keys are the user's own: patterns of ids.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rates(Vec<(Pattern, f64)>);

impl Form for Rates {
    fn read(value: &Value) -> Result<Self, Expected> {
        let table = value.as_table().ok_or("a table such as { \"02_*\" = 60 }")?;
        let rates = table.iter().map(|(ids, rate)| Ok((Pattern::new(ids), Rate::read(rate)?.0)));
        rates.collect::<Result<_, _>>().map(Self)
    }

    fn write(&self) -> Value {
        Value::Table(self.0.iter().map(|(ids, rate)| (ids.as_str().into(), rate.write())).collect())
    }

    fn schema() -> Schema {
        json_schema!({ "type": "object", "additionalProperties": Rate::schema() })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LabelsValue {
    Used(bool),
    Table(PathText),
}

impl LabelsValue {
    pub fn table_mut(&mut self) -> Option<&mut PathText> {
        match self {
            Self::Table(path) => Some(path),
            Self::Used(_) => None,
        }
    }
}

impl Form for LabelsValue {
    fn read(value: &Value) -> Result<Self, Expected> {
        match *value {
            Value::Boolean(is_used) => Ok(Self::Used(is_used)),
            _ => PathText::read(value).map(Self::Table).map_err(|path| format!("false, or {path}")),
        }
    }

    fn write(&self) -> Value {
        match self {
            Self::Used(is_used) => is_used.write(),
            Self::Table(path) => path.write(),
        }
    }

    fn schema() -> Schema {
        either(PathText::schema(), bool::schema())
    }
}

/// The name of a column, or none to split without regard to groups.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GroupValue(Option<String>);

impl Form for GroupValue {
    fn read(value: &Value) -> Result<Self, Expected> {
        match value {
            Value::Boolean(false) => Ok(Self(None)),
            _ if is_word(value, NONE) => Ok(Self(None)),
            Value::String(name) if !name.trim().is_empty() => Ok(Self(Some(name.trim().into()))),
            _ => Err("the name of a column, in quotes, or false".into()),
        }
    }

    fn write(&self) -> Value {
        self.0.as_ref().map_or(false.into(), String::write)
    }

    fn schema() -> Schema {
        either(of_type("string"), json_schema!({ "const": false }))
    }
}

/// With no columns, written as false, each file stays whole.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct IdColumns(Vec<String>);

impl Form for IdColumns {
    fn read(value: &Value) -> Result<Self, Expected> {
        match value {
            Value::Boolean(false) => Ok(Self(Vec::new())),
            names => Vec::read(names).map(Self),
        }
    }

    fn write(&self) -> Value {
        if self.0.is_empty() { false.into() } else { self.0.write() }
    }

    fn schema() -> Schema {
        either(Vec::<String>::schema(), json_schema!({ "const": false }))
    }
}
