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

mod arrays;
mod companion;
mod counting;
mod entry;
mod find;
mod format;
mod frames;
mod given;
mod labels;
mod matrix;
mod name_pattern;
mod patterns;
mod read;
mod sources;
mod subjects;
mod table_file;
mod truncation;

pub use arrays::ArrayAxis;
pub use counting::counting_channels;
pub use entry::{Entry, Origin, Repeat, SensorFrames, Stretch};
pub use find::{FoundFiles, PassedOver, find_files, search_files};
pub use format::{
    Format, Options, ReadingKey, array_shape, read as read_file, read_head, unused_key,
};
pub use frames::RowLayout;
pub use given::{check_whole, given_entries, given_source, unnamed};
pub use labels::{
    LabelTable, SpanTable, TableKind, canonical_spelling, is_missing, kind_of_table,
    labels_of_recordings, span_columns, warn_of_near_twins,
};
pub use matrix::{Columns, ForeignMatrix, Values, given_rows, read_matrix, read_rows};
pub use name_pattern::NamePattern;
pub use nnksc_tables::endings::{ending, stem};
pub use nnksc_tables::grid::check_table_threads;
pub use nnksc_tables::names::composed;
pub use patterns::PatternTable;
pub use read::{read_all, read_all_with, read_each, read_each_with};
pub use sources::SourceFile;

#[cfg(test)]
mod tests;
