//! Refuses a key about reading that none of its files obeys.

use nnksc_config::{Key, Manifest};
use nnksc_core::Result;
use nnksc_ingest::{Options, ReadingKey, SourceFile, unused_key};

use crate::files::{self, options_of, sensor_of};

/// A key for all sensors needs only one that obeys it.
pub(crate) fn check_keys_apply(sources: &[SourceFile], manifest: &Manifest) -> Result<()> {
    let reading = &manifest.input.reading;
    let named: Vec<_> =
        sources.iter().map(|file| (sensor_of(&file.path, manifest), file)).collect();

    let mut of_shared = Vec::new();
    for sensor in files::sensors(sources, manifest) {
        let is_read_for =
            |named: &Option<String>| named.as_ref().is_none_or(|name| *name == sensor);
        let files = || named.iter().filter(|(name, _)| is_read_for(name)).map(|&(_, file)| file);
        let options = options_of(manifest, Some(&sensor));
        if let Some((key, error)) = unused_key(&reading.beyond_shared(options), files()) {
            return Err(error.at(manifest.place_of_sensor_key(&sensor, key_of(key))));
        }
        let shared = Options { format: options.format, ..reading.options.clone() };
        of_shared.push(unused_key(&shared, files()));
    }
    if of_shared.is_empty() {
        of_shared.push(unused_key(&reading.options, sources));
    }

    let Some((key, error)) = of_shared.pop().flatten() else { return Ok(()) };
    match of_shared.iter().all(|unused| unused.as_ref().is_some_and(|(other, _)| *other == key)) {
        true => Err(error.at(manifest.place_of(&[key_of(key)]))),
        false => Ok(()),
    }
}

fn key_of(key: ReadingKey) -> Key {
    match key {
        ReadingKey::Section => Key::DATA_SECTION,
        ReadingKey::Id => Key::DATA_ID,
        ReadingKey::Variable => Key::DATA_VARIABLE,
        ReadingKey::Axes => Key::DATA_AXES,
        ReadingKey::Columns => Key::DATA_COLUMNS,
        ReadingKey::RowsPerFrame => Key::DATA_ROWS_PER_FRAME,
        ReadingKey::Confidence => Key::DATA_CONFIDENCE,
    }
}
