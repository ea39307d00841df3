//! Makes the columns of a table.

use polars::prelude::Column;
use serde_json::{Map, Value};

pub fn texts<'a>(name: &str, values: impl Iterator<Item = Option<&'a str>>) -> Column {
    Column::new(name.into(), values.collect::<Vec<_>>())
}

pub fn counts(name: &str, values: impl Iterator<Item = usize>) -> Column {
    Column::new(name.into(), values.map(|value| value as i64).collect::<Vec<_>>())
}

pub fn numbers(name: &str, values: impl Iterator<Item = f64>) -> Column {
    Column::new(name.into(), values.collect::<Vec<_>>())
}

/// Adds underscores to a name until none of the columns has it.
pub fn free_name(name: &str, columns: &[Column]) -> String {
    let mut name = name.to_owned();
    while columns.iter().any(|column| column.name() == name.as_str()) {
        name.push('_');
    }
    name
}

/// Gives a column for each field of the records. A field that holds fields gives one for each.
pub(crate) fn of_records(records: &[Value]) -> Vec<Column> {
    let mut first_values = Map::new();
    for (name, value) in records.iter().filter_map(Value::as_object).flatten() {
        first_values.entry(name).or_insert_with(|| value.clone());
    }
    let mut columns = Vec::new();
    for (name, first_value) in &first_values {
        let values = records.iter().map(|record| &record[name]);
        match first_value {
            Value::Object(fields) => {
                for field in fields.keys() {
                    columns.push(of_values(field, values.clone().map(|value| &value[field])));
                }
            }
            _ => columns.push(of_values(name, values)),
        }
    }
    columns
}

/// Gives a column of the narrowest type that holds all the values.
fn of_values<'v>(name: &str, values: impl Iterator<Item = &'v Value> + Clone) -> Column {
    let all_are = |test: fn(&Value) -> bool| values.clone().all(test);
    let text = |value: &Value| match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        _ => Some(value.to_string()),
    };
    if all_are(Value::is_boolean) {
        Column::new(name.into(), values.map(Value::as_bool).collect::<Vec<_>>())
    } else if all_are(|value| value.is_i64() || value.is_null()) && !all_are(Value::is_null) {
        Column::new(name.into(), values.map(Value::as_i64).collect::<Vec<_>>())
    } else if all_are(|value| value.is_number() || value.is_null()) {
        Column::new(name.into(), values.map(Value::as_f64).collect::<Vec<_>>())
    } else {
        Column::new(name.into(), values.map(text).collect::<Vec<_>>())
    }
}
