//! Gives labels the names that `data.rename` has for them.

use std::collections::BTreeSet;

use nnksc_config::Manifest;
use nnksc_core::{Progress, Result, some_of};
use nnksc_ingest::composed;

/// The name that a label goes by. The label as it is written comes first, and then the same whole
/// number with other leading zeros.
pub fn renamed(renames: &[(String, String)], label: &str) -> String {
    let exact = renames.iter().find(|(written, _)| written == label);
    let rename = exact.or_else(|| renames.iter().find(|(written, _)| stands_for(written, label)));
    rename.map_or(label, |(_, name)| name).to_owned()
}

fn stands_for(written: &str, label: &str) -> bool {
    let number = |text: &str| text.parse::<u64>().ok();
    composed(written.trim()) == label || number(label).is_some() && number(label) == number(written)
}

pub(crate) fn rename_all(manifest: &Manifest, labels: &mut [Result<String>]) {
    for label in labels.iter_mut().flatten() {
        *label = renamed(&manifest.input.reading.rename, label);
    }
}

/// Warns of the names that none of the data's `labels` has. It is no error, as studies are often
/// run in part.
pub(crate) fn warn_of_unused(
    manifest: &Manifest,
    labels: impl IntoIterator<Item = String>,
    progress: &dyn Progress,
) {
    let labels = BTreeSet::from_iter(labels);
    let written = manifest.input.reading.rename.iter().map(|(written, _)| written);
    let is_used = |written: &str| labels.iter().any(|label| stands_for(written, label));
    let unused: Vec<_> = written.filter(|written| !is_used(written)).collect();
    let Some(first) = unused.first() else { return };
    let found = match labels.is_empty() {
        true => "the data have no labels".to_owned(),
        false => format!("the labels are {}", some_of(&labels)),
    };
    let (place, unused) = (manifest.place_of_rename(first), some_of(&unused));
    progress.warn(&format!("{place}: data.rename names {unused}, which no label is; {found}"));
}
