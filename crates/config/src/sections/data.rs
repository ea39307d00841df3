//! `[data]`: where the recordings and their labels are, and how the files are read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nnksc_core::Pattern;
use nnksc_ingest::{NamePattern, Options};
use schemars::{JsonSchema, Schema, json_schema};
use serde::{Deserialize, Serialize};
use toml::Value;

use super::reading::{FileKeys, Rate, Sensors};
use crate::setting::{Expected, Form, Setting};
use crate::values::{Choice, NONE, PathList, PathText, either, is_word, of_type};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Section {
    pub path: Setting<PathList>,
    pub train: Setting<PathList>,
    pub test: Setting<PathList>,
    pub labels: Setting<LabelsValue>,
    pub group: Setting<GroupValue>,
    pub name: Setting<Option<NamePattern>>,
    pub rename: Setting<Renames>,
    pub skeleton: Setting<PathText>,
    #[serde(flatten)]
    pub of_files: FileKeys,
    pub rates: Setting<Rates>,
    pub align: Setting<Option<Align>>,
    pub sensors: Setting<Sensors>,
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
    /// The pattern by which the files' names hold fields.
    pub name: Option<NamePattern>,
    /// Labels as the data have them, each with the name that it goes by. They are sorted.
    pub rename: Vec<(String, String)>,
    pub align: Option<Align>,
    /// The sensors that have a section, by name, each with its keys on top of the shared ones.
    pub sensors: Vec<(String, Options)>,
}

/// How the sensors of one recording are laid on one clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// Their files have times on a common clock.
    Clock,
    /// They start together, and each runs at its rate.
    Start,
    /// They start together and end together.
    Stretch,
}

impl Choice for Align {
    const WORDS: &[(&str, Self)] =
        &[("clock", Self::Clock), ("start", Self::Start), ("stretch", Self::Stretch)];
}

impl Reading {
    /// A sensor's options without those that it takes from the shared keys, but with its format.
    pub fn beyond_shared(&self, of_sensor: &Options) -> Options {
        let format = Options { format: of_sensor.format, ..Options::default() };
        FileKeys::between(&self.options, of_sensor).on_top_of(format)
    }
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
        let options = self.of_files.on_top_of(Options::default());
        let Sensors(sensors) = self.sensors.or_default();
        let sensors =
            sensors.into_iter().map(|(name, keys)| (name, keys.on_top_of(options.clone())));
        Reading {
            sensors: sensors.collect(),
            options,
            rates: self.rates.get().map_or(Vec::new(), |Rates(rates)| rates),
            name: self.name.or_default(),
            rename: self.rename.get().map_or(Vec::new(), |Renames(names)| Vec::from_iter(names)),
            align: self.align.or_default(),
        }
    }

    /// A sensor keeps only the keys in which it differs, so that a shared key that is set later
    /// still reaches it.
    pub fn of_reading(reading: &Reading) -> Self {
        let Reading { options, rates, name, rename, align, sensors } = reading.clone();
        let sensors = sensors
            .into_iter()
            .map(|(name, of_sensor)| (name, FileKeys::between(&options, &of_sensor)));
        Self {
            of_files: FileKeys::of_shared(&options),
            rates: Rates(rates).into(),
            name: Setting(name.map(Some)),
            rename: Renames(rename.into_iter().collect()).into(),
            align: Setting(align.map(Some)),
            sensors: Sensors(sensors.collect()).into(),
            ..Self::default()
        }
    }

    /// Only the keys that say how a file is read.
    pub fn about_reading(&self) -> Self {
        let Self { path, train, test, labels, group, .. } = Self::default();
        Self { path, train, test, labels, group, ..self.clone() }
    }
}

impl Form for NamePattern {
    fn read(value: &Value) -> Result<Self, Expected> {
        let PathText(text) = PathText::read(value).map_err(
            |_| "a pattern in quotes such as \"{label}_{subject}.csv\", with / between folders",
        )?;
        Self::parse(&text)
    }

    fn write(&self) -> Value {
        self.as_str().into()
    }

    fn schema() -> Schema {
        of_type("string")
    }
}

/// A table whose keys are the user's own: labels as the data have them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Renames(BTreeMap<String, String>);

impl Form for Renames {
    fn read(value: &Value) -> Result<Self, Expected> {
        let table = value.as_table().ok_or("a table such as { \"1\" = \"walk\" }")?;
        let names = table.iter().map(|(label, name)| Ok((label.clone(), String::read(name)?)));
        names.collect::<Result<_, _>>().map(Self)
    }

    fn write(&self) -> Value {
        Value::Table(self.0.iter().map(|(label, name)| (label.clone(), name.write())).collect())
    }

    fn schema() -> Schema {
        json_schema!({ "type": "object", "additionalProperties": String::schema() })
    }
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
