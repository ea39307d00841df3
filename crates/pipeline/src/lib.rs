//! The manifest, and the cached stages that it chains.
//!
//! Stages here only load, call and save; the numerics live in the crates below. Everything that
//! can be wrong with the input is found before the first write to the cache.

mod cache;
mod coverage;
mod export;
mod inspect;
mod manifest;
mod plan;
mod resources;
mod results;
mod run;
mod stage;
mod stages;
mod study;

pub use export::{Exportable, export};
pub use inspect::{Inspection, RecordingSummary, inspect};
pub use manifest::{Manifest, Override};
pub use nnksc_dtw::Level as SimdLevel;
pub use plan::{Plan, PlannedStage, plan};
pub use resources::format_bytes;
pub use results::{Figures, ResultRow};
pub use run::{Options, Outcome, run};
pub use stage::{Stage, StageReport, Status};
pub use study::DataSummary;
