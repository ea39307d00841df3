//! Sorts files by their format and their channels.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use nnksc_core::Recording;
use nnksc_ingest::{Entry, Format, stem};

/// The family of each file, which is given with its recordings. Families are numbered from the
/// largest: by their recordings, then by their files, and then by their values.
pub(crate) fn families(files: &[(&Path, &[Entry])]) -> Vec<usize> {
    // A workbook holds the same kind of table as a text file, unless one is an export of the other.
    let is_text = |path: &&Path| Format::of_path(path) == Some(Format::Csv);
    let text_stems: BTreeSet<_> =
        files.iter().map(|&(path, _)| path).filter(is_text).map(without_ending).collect();
    let kind_of = |path: &Path| match Format::of_path(path) {
        Some(Format::Xlsx) if !text_stems.contains(&without_ending(path)) => Some(Format::Csv),
        format => format,
    };
    let mut members: Vec<Vec<usize>> = Vec::new();
    for (file, (path, entries)) in files.iter().enumerate() {
        let admits = |family: &&mut Vec<usize>| {
            let (first_path, first_entries) = files[family[0]];
            kind_of(first_path) == kind_of(path)
                && are_alike(&first_entries[0].recording, &entries[0].recording)
        };
        match members.iter_mut().find(admits) {
            Some(family) => family.push(file),
            None => members.push(vec![file]),
        }
    }
    members.reverse();
    members.sort_by_cached_key(|family| {
        let entries = || family.iter().map(|&file| files[file]).flat_map(|(_, entries)| entries);
        let values: usize = entries().map(|entry| entry.recording.values.len()).sum();
        Reverse([entries().count(), family.len(), values])
    });
    let mut families = vec![0; files.len()];
    for (family, members) in members.iter().enumerate() {
        members.iter().for_each(|&file| families[file] = family);
    }
    families
}

fn without_ending(path: &Path) -> PathBuf {
    path.with_file_name(stem(path))
}

/// Marker sets may differ by up to a third, since a study uses what they share.
fn are_alike(a: &Recording, b: &Recording) -> bool {
    let [names_of_a, names_of_b] = [a, b].map(bare_names);
    let shared = names_of_a.intersection(&names_of_b).count();
    let in_either = names_of_a.union(&names_of_b).count();
    shared == in_either || (a.has_markers() && 3 * shared >= 2 * in_either)
}

/// The names of the channels in use, without their units and without the person's name.
fn bare_names(recording: &Recording) -> BTreeSet<&str> {
    let used = recording.channels.iter().filter(|channel| !channel.is_aside);
    used.filter_map(|channel| channel.bare_name().rsplit(':').next()).collect()
}
