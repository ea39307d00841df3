//! Tells when a model learned from a column that is no longer read as a channel.

use nnksc_core::{Channel, Error, Result, some_of};
use nnksc_ingest::{Entry, SourceFile};

/// Refuses a file that has one of the `learned` channels as a clock, a status or the like.
pub(super) fn check_still_channels(
    learned: &[Channel],
    entries: &[Entry],
    files: &[SourceFile],
) -> Result<()> {
    for entry in entries {
        let is_retired = |channel: &&Channel| {
            let name = channel.without_sensor(&channel.name);
            // A model keeps a name without its unit.
            let is_named = |column: &str| {
                column
                    .strip_prefix(name)
                    .is_some_and(|unit| unit.is_empty() || unit.starts_with(" ("))
            };
            let mut others = entry.origin.filled_other_columns();
            others.any(is_named)
                && entry.recording.names().all(|kept| !kept.starts_with(&channel.name))
        };
        let retired: Vec<_> =
            learned.iter().filter(is_retired).map(|channel| &channel.name).collect();
        if !retired.is_empty() {
            let error = Error::new(
                format!(
                    "the model learned from a column that is no longer a channel: {}",
                    some_of(retired)
                ),
                "train the model again; `nnksc inspect FILE` shows what each column is taken for",
            );
            return Err(entry.locate(error, None, files));
        }
    }
    Ok(())
}
