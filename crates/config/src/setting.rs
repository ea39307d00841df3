//! One key of a section, which may be left unset.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use toml::Value;

/// Settings by their dotted keys, in order.
pub type KeyValues = serde_json::Map<String, serde_json::Value>;

/// A value as a cache key holds it, and as `plan` shows it. Whole numbers have no decimal point.
pub fn as_text(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::String(text) => text.clone(),
        serde_json::Value::Number(number) if number.is_f64() => {
            number.as_f64().unwrap_or_default().to_string()
        }
        other => other.to_string(),
    }
}

/// What the user should have written, to follow the word "write".
pub(crate) type Expected = String;

/// A type that a key can have.
pub(crate) trait Form: Sized {
    fn read(value: &Value) -> Result<Self, Expected>;

    /// The one spelling of this value. Reading it gives the value back.
    fn write(&self) -> Value;

    fn schema() -> Schema;
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Setting<T>(pub Option<T>);

impl<T> Default for Setting<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> From<T> for Setting<T> {
    fn from(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T: Clone> Setting<T> {
    pub fn get(&self) -> Option<T> {
        self.0.clone()
    }

    pub fn or(&self, default: T) -> T {
        self.get().unwrap_or(default)
    }

    pub fn or_default(&self) -> T
    where
        T: Default,
    {
        self.get().unwrap_or_default()
    }

    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }
}

impl<T: Form> Serialize for Setting<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.as_ref().map(T::write).serialize(serializer)
    }
}

impl<'de, T: Form> Deserialize<'de> for Setting<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::read(&Value::deserialize(deserializer)?)
            .map(Self::from)
            .map_err(serde::de::Error::custom)
    }
}

impl<T: Form> JsonSchema for Setting<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        std::any::type_name::<T>().into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        T::schema()
    }
}
