//! Reads users' files and tables into recordings, labels and distance matrices.
//!
//! Parsers get their bytes from a [`SourceFile`] and touch no file themselves, so that what is
//! hashed for the cache is exactly what was parsed. They give values as the file has them, with
//! NaN for a gap.
//!
//! ```
//! use nnksc_ingest::{Options, SourceFile, read_all};
//!
//! let bytes = b"time;knee (deg)\n0,00;12,5\n0,01;12,9\n".to_vec();
//! let file = SourceFile { path: "take.csv".into(), name: "take".to_owned(), bytes, skeleton: None };
//! let entries = read_all(&[file], &Options::default(), &nnksc_core::Silent)?;
//! assert_eq!(entries[0].recording.values, ndarray::array![[12.5], [12.9]]);
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod archive;
mod arrays;
mod budget;
mod c3d;
mod entry;
mod find;
mod format;
mod given;
mod labels;
mod matrix;
mod names;
mod number;
mod skeleton;
mod sources;
mod tables;

pub use arrays::ArrayAxis;
pub use entry::{Entry, Origin, Stretch};
pub use find::find_files;
pub use format::{Format, Options};
pub use given::{check_whole, given_entries, given_source, unnamed};
pub use labels::{
    Groups, LabelTable, SpanTable, TableKind, find_groups, kind_of_table, labels_of_recordings,
    warn_of_near_twins,
};
pub use matrix::{Columns, ForeignMatrix, Values, given_rows, read_matrix, read_rows};
pub use names::composed;
pub use sources::SourceFile;
pub use tables::{PatternTable, check_table_threads};

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use nnksc_core::{Progress, Result};

/// The recordings of some files, each with its channels in its file's order.
/// `progress` advances by each file's bytes.
pub fn read_all(
    files: &[SourceFile],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Vec<Entry>> {
    let mut all = Vec::new();
    for (file, entries) in read_each(files, options, progress).into_iter().enumerate() {
        for mut entry in entries? {
            entry.origin.file = file;
            all.push(entry);
        }
    }
    // Two long tables may both have a recording "1".
    if !names::all_differ(all.iter().map(|entry| &entry.recording.id)) {
        for Entry { recording, origin } in all.iter_mut().filter(|entry| entry.origin.is_part) {
            let prefix = format!("{}:", files[origin.file].name);
            if !recording.id.starts_with(&prefix) {
                recording.id.insert_str(0, &prefix);
            }
        }
    }
    Ok(all)
}

/// For each file its recordings, or why it has none.
pub fn read_each(
    files: &[SourceFile],
    options: &Options,
    progress: &dyn Progress,
) -> Vec<Result<Vec<Entry>>> {
    // Not a parallel iterator: a thread that waits for polars' pool would take on one more file
    // after another, until its stack ran out.
    let next = AtomicUsize::new(0);
    let by_thread = rayon::broadcast(|_| {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let parsed = claimed.take_while(|&file| file < files.len()).map(|file| {
            let entries = format::read(&files[file], options);
            progress.advance(files[file].bytes.len() as u64);
            (file, entries)
        });
        parsed.collect::<Vec<_>>()
    });
    by_thread.into_iter().flatten().collect::<BTreeMap<_, _>>().into_values().collect()
}

#[cfg(test)]
mod tests;
