//! Says in words what was found in a folder, and what was left out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nnksc_core::{count_of, some_of};

use crate::paths::relative;
use crate::survey::Survey;

/// More lines about files than this would bury the manifest's keys.
const MAX_LISTED_FILES: usize = 20;
/// If more files have one reason, only the first is named.
const MAX_FILES_OF_REASON: usize = 5;

/// A sentence for the recordings, or one for each sensor.
pub(crate) fn of_files(survey: &Survey) -> Vec<String> {
    let sentences = survey.files_by_sensor().into_iter().map(|(sensor, files)| {
        let recordings = files.iter().map(|file| file.entries.len()).sum();
        format!(
            "{}{} in {}, with the channels {}.",
            sensor.map(|sensor| format!("The sensor \"{sensor}\" has ")).unwrap_or_default(),
            count_of(recordings, "recording"),
            count_of(files.len(), "file"),
            some_of(files[0].entries[0].recording.names())
        )
    });
    sentences.collect()
}

/// The comments at the top of the manifest, which lies in `folder`.
pub(crate) fn preamble(survey: &Survey, used_tables: &[PathBuf], folder: &Path) -> Vec<String> {
    let mut lines = of_files(survey);
    lines.push("Paths are relative to this file. Remove the # before a key to try it.".to_owned());
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for (file, reason) in &survey.left_out {
        by_reason.entry(reason).or_default().push(file);
    }
    let left_out = by_reason.into_iter().flat_map(|(reason, files)| {
        let name = |file: &&PathBuf| relative(file, folder);
        let names = match files.len() {
            ..=MAX_FILES_OF_REASON => files.iter().map(name).collect(),
            count => vec![format!("{} and {} more", name(&files[0]), count - 1)],
        };
        names.into_iter().map(move |name| format!("Left out: {name}, as {reason}."))
    });
    lines.extend(left_out.take(MAX_LISTED_FILES));
    let tables = survey.tables.of_labels.iter().chain(&survey.tables.of_segments);
    for table in tables.filter(|table| !used_tables.contains(&table.path)) {
        lines.push(format!("Not used: the table {}.", relative(&table.path, folder)));
    }
    lines
}
