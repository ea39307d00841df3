//! Reads many files at once.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use nnksc_core::{Progress, Result};
use nnksc_tables::names;

use crate::counting;
use crate::entry::Entry;
use crate::format::{self, Options};
use crate::sources::SourceFile;

/// The recordings of some files, each with its channels in its file's order.
/// `progress` advances by each file's bytes.
pub fn read_all(
    files: &[SourceFile],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Vec<Entry>> {
    read_all_with(files, |_| options, progress)
}

/// Does what [`read_all`] does, with the options that `options_of` gives for each file's position.
pub fn read_all_with<'a>(
    files: &[SourceFile],
    options_of: impl Fn(usize) -> &'a Options + Sync,
    progress: &dyn Progress,
) -> Result<Vec<Entry>> {
    let mut all_entries = Vec::new();
    for (file, entries) in read_each_with(files, options_of, progress).into_iter().enumerate() {
        for mut entry in entries? {
            entry.origin.file = file;
            all_entries.push(entry);
        }
    }
    // Two long tables may both have a recording "1".
    if !names::all_differ(all_entries.iter().map(|entry| &entry.recording.id)) {
        for Entry { recording, origin } in
            all_entries.iter_mut().filter(|entry| entry.origin.is_part)
        {
            let prefix = format!("{}:", files[origin.file].name);
            if !recording.id.starts_with(&prefix) {
                recording.id.insert_str(0, &prefix);
            }
        }
    }
    counting::warn_once(&mut all_entries);
    Ok(all_entries)
}

/// Gives for each file its recordings, or the reason why it has none.
pub fn read_each(
    files: &[SourceFile],
    options: &Options,
    progress: &dyn Progress,
) -> Vec<Result<Vec<Entry>>> {
    read_each_with(files, |_| options, progress)
}

/// Does what [`read_each`] does, with the options that `options_of` gives for each file's position.
pub fn read_each_with<'a>(
    files: &[SourceFile],
    options_of: impl Fn(usize) -> &'a Options + Sync,
    progress: &dyn Progress,
) -> Vec<Result<Vec<Entry>>> {
    // Not a parallel iterator: a thread that waits for polars' pool would take on one more file
    // after another, until its stack ran out.
    let next = AtomicUsize::new(0);
    let by_thread = rayon::broadcast(|_| {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let parsed = claimed.take_while(|&file| file < files.len()).map(|file| {
            let entries = format::read(&files[file], options_of(file));
            progress.advance(files[file].bytes.len() as u64);
            (file, entries)
        });
        parsed.collect::<Vec<_>>()
    });
    by_thread.into_iter().flatten().collect::<BTreeMap<_, _>>().into_values().collect()
}
