//! The keys of `[data]` that say how one file is read. Each sensor can have its own.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use nnksc_core::Pattern;
use nnksc_ingest::{ArrayAxis, Format, Options};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use toml::Value;

use crate::setting::{Expected, Form, Setting};
use crate::values::{Choice, ColumnNames, Within, checked, either};

/// No body or marker set has this many points.
const MAX_ROWS_PER_FRAME: usize = 100_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct FileKeys {
    pub rate: Setting<Option<Rate>>,
    pub format: Setting<Format>,
    pub section: Setting<String>,
    pub id: Setting<IdColumns>,
    pub variable: Setting<Vec<Pattern>>,
    pub axes: Setting<Axes>,
    pub columns: Setting<ColumnNames>,
    pub rows_per_frame: Setting<Option<Within<1, MAX_ROWS_PER_FRAME>>>,
    pub confidence: Setting<Confidence>,
}

/// The names of the keys that a sensor can have, without their section.
pub(crate) static SENSOR_KEY_NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let unset = serde_json::to_value(FileKeys::default()).expect("its keys are text");
    unset.as_object().into_iter().flat_map(|keys| keys.keys().cloned()).collect()
});

impl FileKeys {
    /// The options that these keys give, with those of `base` where they say nothing.
    pub fn on_top_of(&self, base: Options) -> Options {
        let rows_per_frame = self.rows_per_frame.get();
        Options {
            format: self.format.get().or(base.format),
            rate: self.rate.get().map_or(base.rate, |rate| rate.map(|Rate(rate)| rate)),
            section: self.section.get().or(base.section),
            id: self.id.get().map(|IdColumns(columns)| columns).or(base.id),
            variables: self.variable.or(base.variables),
            axes: self.axes.get().map_or(base.axes, |Axes(axes)| axes),
            columns: self.columns.get().map_or(base.columns, |ColumnNames(names)| names),
            rows_per_frame: rows_per_frame
                .map_or(base.rows_per_frame, |rows| rows.map(|Within(rows)| rows)),
            confidence: self.confidence.get().map(|Confidence(least)| least).or(base.confidence),
        }
    }

    /// The keys in which some options differ from `base`.
    pub fn between(base: &Options, options: &Options) -> Self {
        fn changed<T: Clone + PartialEq>(base: &T, value: &T) -> Option<T> {
            (base != value).then(|| value.clone())
        }
        let Options {
            format,
            rate,
            section,
            id,
            variables,
            axes,
            columns,
            rows_per_frame,
            confidence,
        } = options;
        Self {
            rate: Setting(changed(&base.rate, rate).map(|rate| rate.map(Rate))),
            format: Setting(changed(&base.format, format).flatten()),
            section: Setting(changed(&base.section, section).flatten()),
            id: Setting(changed(&base.id, id).flatten().map(IdColumns)),
            variable: Setting(changed(&base.variables, variables)),
            axes: Setting(changed(&base.axes, axes).map(Axes)),
            columns: Setting(changed(&base.columns, columns).map(ColumnNames)),
            rows_per_frame: Setting(
                changed(&base.rows_per_frame, rows_per_frame).map(|rows| rows.map(Within)),
            ),
            confidence: Setting(changed(&base.confidence, confidence).flatten().map(Confidence)),
        }
    }

    /// The keys that all files share. Stored models name the rate and the variable even if unset.
    pub fn of_shared(options: &Options) -> Self {
        Self {
            rate: options.rate.map(Rate).into(),
            variable: options.variables.clone().into(),
            ..Self::between(&Options::default(), options)
        }
    }
}

/// A table whose keys are the user's own: the names of sensors.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sensors(pub BTreeMap<String, FileKeys>);

impl Form for Sensors {
    fn read(value: &Value) -> Result<Self, Expected> {
        let tables = value.as_table().filter(|sensors| sensors.values().all(Value::is_table));
        tables.ok_or("a section for each sensor, such as [data.sensors.wrist], with its keys")?;
        let sensors = value.clone().try_into();
        sensors.map(Self).map_err(|cause: toml::de::Error| cause.message().to_owned())
    }

    fn write(&self) -> Value {
        Value::try_from(&self.0).expect("a table leaves out the keys that are not set")
    }

    fn schema() -> Schema {
        let mut sensor = FileKeys::json_schema(&mut SchemaGenerator::default());
        sensor.insert("additionalProperties".to_owned(), false.into());
        json_schema!({ "type": "object", "additionalProperties": sensor })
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
    Confidence(f64),
    |least| least.is_finite() && *least >= 0.0,
    "a number from 0"
}

checked! {
    Axes(Vec<ArrayAxis>),
    |axes| axes.iter().filter(|&&axis| axis == ArrayAxis::Frame).count() == 1,
    "a list of \"recording\", \"frame\" and \"channel\" with \"frame\" in it once"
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
