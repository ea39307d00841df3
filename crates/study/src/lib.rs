//! Reads what a manifest names into checked samples, labels and splits. Nothing is written.
//!
//! A study has a type for each phase: [`Ingested`], then [`Samples`], then [`Study`]. The costly
//! step between two phases is a call of its own, so that a caller can cache its result.
//!
//! ```
//! use nnksc_core::Silent;
//! use nnksc_study::{Cases, Study};
//!
//! let manifest = nnksc_config::Manifest::for_arrays("X".as_ref(), &[])?;
//! let distances = ndarray::Array2::from_shape_fn((6, 6), |(a, b)| a.abs_diff(b) as f64);
//! let study = Study::of_arrays(&manifest, Cases::Distances(distances), None, None, &Silent)?;
//! assert_eq!(study.folds[0].fitted, [0, 1, 2, 3, 4, 5]);
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod all_tested;
mod arrays;
mod copies;
mod feature_view;
pub mod files;
mod grouping;
mod held_out;
mod import;
mod imported;
mod ingested;
mod labeller;
mod labelling;
mod marked;
mod names;
mod people;
mod reading_keys;
mod recordings;
mod renaming;
mod repeats;
mod samples;
mod sampling;
mod selection;
mod sensor_weights;
mod sensors;
mod side_tables;
mod splitting;
mod study;
mod summary;
mod test_groups;
mod training;
mod units;
mod views;

pub use arrays::Cases;
pub use copies::{Copies, TestCopy};
pub use feature_view::FeatureView;
pub use held_out::HeldOutTakes;
pub use import::{ForeignFile, Import};
pub use imported::Imported;
pub use ingested::Ingested;
pub use marked::{MarkedRecordings, Sample};
pub use people::Groups;
pub use recordings::{
    Prepared, RecordingFiles, Recordings, locate, prepare_by_sides, takes_of, with_recordings,
};
pub use renaming::renamed;
pub use samples::{CutRecordings, Samples, Source};
pub use selection::Selector;
pub use side_tables::{groups_in_files, read_span_table};
pub use splitting::{Design, LabelledSamples};
pub use study::{Anchors, Study};
pub use summary::{CopySummary, DataSummary, LeftOutFile, SensorSummary};
pub use test_groups::TestGroups;
pub use training::WarmModels;
pub use units::Units;
pub use views::{StudyViews, view_of_recipe, view_recipe};
