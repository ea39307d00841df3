//! The files in which a fitted model is kept and shared.
//!
//! A [`ModelFile`] holds an estimator, and an [`AssociationFile`] a method of pattern association.
//! Each is a JSON header and one list of numbers. The cache stores some of the same things, so
//! their stored forms are public too.
//!
//! ```no_run
//! use nnksc_modelfile::ModelFile;
//!
//! let file = ModelFile::read("model.nnksc".as_ref())?;
//! println!("trained on {} samples", file.estimator.ids.len());
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod association_file;
mod associator;
mod model_file;
mod standard;
mod values;

pub use association_file::AssociationFile;
pub use associator::{AssociatorHeader, decode_associator, encode_associator};
pub use model_file::{ModelFile, StoredRecordings};
pub use standard::StoredStandard;
pub use values::ValueReader;
