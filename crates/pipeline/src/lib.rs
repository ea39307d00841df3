//! The manifest, and the cached stages that it chains.
//!
//! Stages here only load, call and save; the numerics live in the crates below. Everything that
//! can be wrong with the input is found before the first write to the cache.

mod association;
mod cache;
mod chosen;
mod coverage;
mod export;
mod grouping;
mod init;
mod inspect;
mod labelling;
mod landmarks;
mod manifest;
mod model;
mod overlap;
mod paper;
mod plan;
mod prototypes;
mod report;
mod resources;
mod results;
mod run;
mod shard;
mod stage;
mod stages;
mod study;
mod sweep;
pub mod upkeep;

pub use association::{
    Answer, AssociationModel, Experiment, ExperimentRow, Fit, Quality, TableJob, experiment, fill,
    plan_experiment, sweep_experiment,
};
pub use chosen::Chosen;
pub use export::{Export, Exportable, Exported, export};
pub use init::{Initialised, init};
pub use inspect::{Event, Inspection, MatrixSummary, RecordingSummary, inspect, read};
pub use manifest::{Grid, Manifest, Override, Settings};
pub use model::{
    Asking, Cases, Judge, Lesson, ModelSummary, Prediction, Predictions, SavedModel, Search,
    USUAL_REFUSAL, predict, search,
};
pub use nnksc_dtw::Level as SimdLevel;
pub use paper::{Comparison, PaperRow, PaperStudy, Published, paper};
pub use plan::{Plan, PlannedStage, plan};
pub use report::{Reported, report};
pub use resources::{check_matrix_fits, format_bytes};
pub use results::{Figures, ResultRow};
pub use run::{Options, Outcome, run};
pub use shard::Shard;
pub use stage::{Stage, StageReport, Status};
pub use stages::baselines::Baseline;
pub use study::DataSummary;
pub use sweep::{Headline, Sweep, SweepRow, sweep};
