//! Keeps `docs/manifest.schema.json` current. Types come from what each key's reader accepts, and
//! descriptions from the manual, so neither is written twice.

use std::path::Path;

use serde_json::{Value, json};

use super::entries::Entries;
use super::{Manifest, keys};

const MANUAL: [&str; 2] =
    [include_str!("../../../../docs/manifest.md"), include_str!("../../../../docs/association.md")];
const PROBES: [(&str, &str); 8] = [
    ("boolean", "false"),
    ("integer", "25"),
    ("integer", "2"),
    ("number", "0.5"),
    ("array", "['a', 'b']"),
    ("array", "[0.5, 0.5]"),
    ("array", "['m']"),
    ("string", "'none'"),
];
const TEXTS: [&str; 4] = ["a", "1 s", "10%", "m"];

/// The cells of a key's row in the manual.
fn row_of(key: &str) -> Vec<&'static str> {
    let row = MANUAL
        .iter()
        .flat_map(|own| own.lines())
        .find(|own| own.starts_with(&format!("| `{key}` |")));
    row.unwrap_or_else(|| panic!("the manual lacks {key}")).split('|').map(str::trim).collect()
}

fn describe(key: &str, set: keys::Setter) -> Value {
    let cells = row_of(key);
    let read = |value: &str| {
        let entries = Entries::parse(&format!("{key} = {value}"), Path::new(""), &[]).unwrap();
        set(&mut Manifest::default(), &entries.0[0])
    };
    let remedy = read("'?'").err().map(|own| own.remedy).unwrap_or_default();
    let quoted = cells[2..]
        .iter()
        .copied()
        .chain([remedy.as_str()])
        .flat_map(|own| own.split('"').skip(1).step_by(2));
    let mut words: Vec<_> = quoted.filter(|own| read(&format!("'{own}'")).is_ok()).collect();
    words.sort_unstable();
    words.dedup();

    let of_words = words
        .iter()
        .flat_map(|own| [("string", format!("'{own}'")), ("array", format!("['{own}']"))]);
    let probes = PROBES
        .map(|own| (own.0, own.1.to_owned()))
        .into_iter()
        .chain(TEXTS.map(|own| ("string", format!("'{own}'"))));
    let mut types: Vec<_> =
        probes.chain(of_words).filter(|own| read(&own.1).is_ok()).map(|own| own.0).collect();
    types.sort_unstable();
    types.dedup();
    assert!(!types.is_empty(), "no probe fits {key}");

    let usual =
        if cells[2].is_empty() { String::new() } else { format!(" By default: {}.", cells[2]) };
    let mut schema = json!({"description": format!("{}{usual}", cells[3]).trim(), "type": types});
    // A remedy that only lists words has them all.
    let is_closed = types == ["string"]
        && remedy.split('"').step_by(2).all(|own| ["write ", " or ", ""].contains(&own));
    if !words.is_empty() {
        schema[if is_closed && !remedy.is_empty() { "enum" } else { "examples" }] = json!(words);
    }
    schema
}

#[test]
fn the_schema_has_every_key_as_the_manual_describes_it() {
    let closed = || json!({"type": "object", "additionalProperties": false, "properties": {}});
    let mut schema = closed();
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("An nnksc manifest");
    for (key, set) in keys::all().filter(|own| own.0 != "data.rates") {
        let section = |table: &mut Value, name: &str| {
            table["properties"].as_object_mut().unwrap().entry(name).or_insert_with(closed);
        };
        match key.split_once('.') {
            Some((name, own)) => {
                section(&mut schema, name);
                schema["properties"][name]["properties"][own] = describe(key, set);
            }
            None => schema["properties"][key] = describe(key, set),
        }
    }
    schema["properties"]["data"]["properties"]["rates"] =
        json!({"description": row_of("data.rates")[3], "type": "object"});
    schema["properties"]["sweep"] =
        json!({"description": "Any keys, each with the list of its values.", "type": "object"});

    let (path, text) = (
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/manifest.schema.json"),
        format!("{schema:#}\n"),
    );
    if std::env::var_os("NNKSC_WRITE_SCHEMA").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == text,
        "run this test with NNKSC_WRITE_SCHEMA=1"
    );
}
