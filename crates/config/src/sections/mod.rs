//! The manifest's sections. Each file has a section's keys, and their way to the settings and back.
//!
//! The way back takes the settings apart field by field, so a new field that no key describes does
//! not compile, and can never be missing from a cache key or a model file.

pub(crate) mod association;
pub(crate) mod data;
pub(crate) mod distance;
pub(crate) mod evaluate;
pub(crate) mod gram;
pub(crate) mod model;
pub(crate) mod prepare;
pub(crate) mod reading;
pub(crate) mod segment;

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::key::Key;
use crate::setting::{KeyValues, Setting};
use crate::user_tables::below;
use crate::values::{PathList, PathText, choice};

choice! {
    /// Whether the paper's settings stand in for the defaults.
    Preset(bool) { "paper" => true, "none" => false }
}

/// An nnksc manifest
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sections {
    pub preset: Setting<Preset>,
    pub data: data::Section,
    pub prepare: prepare::Section,
    pub segment: segment::Section,
    pub distance: distance::Section,
    pub gram: gram::Section,
    pub model: model::Section,
    pub evaluate: evaluate::Section,
    pub baselines: evaluate::BaselinesSection,
    pub association: association::Section,
    pub reduced: association::ReducedSection,
    pub ngpca: association::NgpcaSection,
}

/// Every key's name, in the manual's order.
pub(crate) static KEY_NAMES: LazyLock<Vec<String>> =
    LazyLock::new(|| flattened("", &Sections::default()).into_iter().map(|(key, _)| key).collect());

impl Sections {
    pub fn is_paper(&self) -> bool {
        self.preset.0 == Some(Preset(true))
    }

    pub fn key_values(&self) -> KeyValues {
        key_values_of("", self)
    }

    /// Every path that is set.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathText> {
        let Self { data, segment, distance, model, .. } = self;
        let lists = [&mut data.path, &mut data.train, &mut data.test].map(|list| list.0.as_mut());
        let warm_start = model.warm_start.0.as_mut().and_then(Option::as_mut);
        let single = [
            data.labels.0.as_mut().and_then(data::LabelsValue::table_mut),
            data.skeleton.0.as_mut(),
            segment.table.0.as_mut().and_then(Option::as_mut),
            distance.import.0.as_mut(),
        ];
        let listed =
            lists.into_iter().chain([warm_start]).flatten().flat_map(|PathList(paths)| paths);
        listed.chain(single.into_iter().flatten())
    }
}

/// The keys of a section that are set, each with the one spelling of its value.
pub(crate) fn key_values_of(name: &str, section: &impl Serialize) -> KeyValues {
    let mut keys = flattened(name, section);
    keys.retain(|_, value| !value.is_null());
    keys
}

/// A key that is not set is null.
fn flattened(name: &str, section: &impl Serialize) -> KeyValues {
    fn add(keys: &mut KeyValues, key: String, value: serde_json::Value) {
        let serde_json::Value::Object(table) = value else {
            keys.insert(key, value);
            return;
        };
        // A sensor with no keys of its own is still a sensor.
        if table.is_empty() && below(&key, Key::DATA_SENSORS.name()).is_some() {
            keys.insert(key, table.into());
            return;
        }
        for (name, value) in table {
            add(keys, if key.is_empty() { name } else { format!("{key}.{name}") }, value);
        }
    }
    let mut keys = KeyValues::new();
    add(&mut keys, name.to_owned(), serde_json::to_value(section).expect("its keys are text"));
    keys
}
