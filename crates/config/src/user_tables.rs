//! The tables whose keys are the user's own: ids, labels and sensors. Those names may hold dots.

use crate::key::Key;

pub(crate) const USER_TABLES: [Key; 3] = [Key::DATA_RATES, Key::DATA_RENAME, Key::DATA_SENSORS];

/// A key that lies in one of [`USER_TABLES`].
pub(crate) struct UserKey<'a> {
    pub table: Key,
    /// The name that the user chose.
    pub name: &'a str,
    /// The reading key of a sensor, without its section.
    pub of_sensor: Option<&'a str>,
}

impl<'a> UserKey<'a> {
    /// A sensor with no keys is an empty table, and then all that follows the table is its name.
    pub fn parse(key: &'a str, is_table: bool) -> Option<Self> {
        let (table, rest) =
            USER_TABLES.into_iter().find_map(|table| Some((table, below(key, table.name())?)))?;
        Some(match rest.rsplit_once('.').filter(|_| table == Key::DATA_SENSORS && !is_table) {
            Some((name, short)) => Self { table, name, of_sensor: Some(short) },
            None => Self { table, name: rest, of_sensor: None },
        })
    }

    pub fn is_of_sensors(&self) -> bool {
        self.table == Key::DATA_SENSORS
    }
}

/// What follows a table's name in a key that lies in that table.
pub(crate) fn below<'a>(key: &'a str, table: &str) -> Option<&'a str> {
    key.strip_prefix(table)?.strip_prefix('.')
}

/// The whole name of one of a sensor's reading keys.
pub(crate) fn sensor_key(sensor: &str, key: Key) -> String {
    format!("{}.{sensor}.{}", Key::DATA_SENSORS, Key::short_name(key.name()))
}

/// A name as TOML takes it on the left of a key.
pub(crate) fn quoted(name: &str) -> String {
    let is_bare = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    if !name.is_empty() && name.chars().all(is_bare) {
        return name.to_owned();
    }
    // JSON's escapes are also TOML's, and its strings never take several lines.
    serde_json::Value::from(name).to_string()
}
