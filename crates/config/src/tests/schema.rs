//! Keeps `docs/manifest.schema.json` current. Types come from the sections and descriptions from the
//! manual, so neither is written twice.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::json;

use crate::key::Key;
use crate::sections::{KEY_NAMES, Sections};

const MANUAL: [&str; 2] =
    [include_str!("../../../../docs/manifest.md"), include_str!("../../../../docs/association.md")];

fn description_of(key: &str) -> String {
    let mut rows = MANUAL.iter().flat_map(|page| page.lines());
    let row = rows.find(|row| row.starts_with(&format!("| `{key}` |")));
    let cells: Vec<_> =
        row.unwrap_or_else(|| panic!("the manual lacks {key}")).split('|').collect();
    let (default, meaning) = (cells[2].trim(), cells[3].trim());
    match default {
        "" => meaning.to_owned(),
        _ => format!("{meaning} By default: {default}.").trim().to_owned(),
    }
}

#[test]
fn the_schema_has_every_key_as_the_manual_describes_it() {
    // An unset key is null, which is no value to offer, and doc comments are for maintainers.
    let tidy = RecursiveTransform(|schema: &mut schemars::Schema| {
        schema.remove("default");
        schema.remove("description");
    });
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let generator = settings.with_transform(tidy).into_generator();
    let mut schema = generator.into_root_schema_for::<Sections>().to_value();
    schema["title"] = json!("An nnksc manifest");
    for key in KEY_NAMES.iter() {
        let property =
            key.split('.').fold(&mut schema, |table, name| &mut table["properties"][name]);
        property["description"] = json!(description_of(key));
    }
    schema["properties"]["sweep"] =
        json!({"description": "Any keys, each with the list of its values.", "type": "object"});

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/manifest.schema.json");
    let text = format!("{schema:#}\n");
    if std::env::var_os("NNKSC_WRITE_SCHEMA").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == text,
        "run this test with NNKSC_WRITE_SCHEMA=1"
    );
}

#[test]
fn every_constant_names_a_key() {
    for key in Key::ALL {
        assert!(KEY_NAMES.iter().any(|name| name == key.name()), "{key}");
    }
}
