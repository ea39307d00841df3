//! Caches the stages of a study. What a stage computes is the business of the crates below.
//!
//! Everything that can be wrong with the input is found before the first write to the cache.
//!
//! ```
//! use nnksc_config::Manifest;
//! use nnksc_pipeline::{Options, Stage, plan};
//!
//! let manifest = Manifest::load("../../pipelines/basic-motions.toml".as_ref(), &[])?;
//! let options = Options::new("no cache yet".into());
//! let planned = plan(&manifest, Stage::Evaluate, &options, &nnksc_core::Silent)?;
//! assert_eq!(planned.pairs, 80 * 79 / 2);
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod cache;
mod distances;
mod options;
mod outcome;
mod plan;
mod resources;
mod run;
mod stage;
mod stages;
mod stored;
mod superseded;

pub use cache::{Cache, HeaderOnly, Job, Keyed, Part, Stored, WithKeys};
pub use distances::{Matrix, Views};
pub use nnksc_dtw::Level as SimdLevel;
pub use nnksc_remote::Shard;
pub use options::Options;
pub use outcome::Outcome;
pub use plan::{Plan, PlannedStage, plan};
pub use resources::{Resources, check_matrix_fits, check_room, check_study_fits, format_bytes};
pub use run::run;
pub use stage::{Stage, StageReport, Status};
pub use stages::{
    DistanceStage, FindEvents, Halt, Pipeline, Trained, Trial, digest_of_labels, prepare_ingested,
    prepare_samples, prepare_study, store_samples, suspects,
};
pub use stored::{SampleList, recordings_of};
