//! The manifest, and the cached stages that it chains.
//!
//! Stages here only load, call and save; the numerics live in the crates below. Everything that
//! can be wrong with the input is found before the first write to the cache.
//!
//! ```
//! use nnksc_pipeline::{Manifest, Options, Override, Stage, plan};
//!
//! let manifest = Manifest::load("../../pipelines/basic-motions.toml".as_ref(), &[Override::new("model.alpha", 0.5)])?;
//! let planned = plan(&manifest, Stage::Evaluate, &Options::new("no cache yet".into()), &nnksc_core::Silent)?;
//! assert_eq!(planned.pairs, 80 * 79 / 2);
//! # Ok::<(), nnksc_core::Error>(())
//! ```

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
mod summary;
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
pub use summary::DataSummary;
pub use sweep::{Headline, Sweep, SweepRow, sweep};
