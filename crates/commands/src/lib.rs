//! What each command does, apart from its arguments and its printing.
//!
//! A command takes settings and paths, and gives a result that can be serialised. The binary and the
//! Python package call the same ones.

mod against;
mod arrays;
mod compare;
mod count;
mod export;
mod finding;
mod held_warnings;
mod inspect;
mod model_summary;
mod paper;
mod predict;
mod predictor;
pub mod protocol;
mod prototypes;
mod reader;
mod search;
mod study_data;
mod sweep;

pub use against::{Departure, Deviation, Located, Reference, channel_axis, departures_of_cases};
pub use arrays::{InferredCase, TrainingCases, fit_cases, infer_cases, save_model};
pub use compare::{ClassComparison, compare, compare_classes};
pub use count::{Count, CountRequest, Counts, Repetition, count, count_cases};
pub use export::{Export, Exportable, export};
pub use held_warnings::HeldWarnings;
pub use inspect::{ColumnRole, Event, Inspection, MatrixSummary, RecordingSummary, inspect, read};
pub use model_summary::ModelSummary;
pub use nnksc_init::{Initialised, Unfinished, init};
pub use nnksc_output::Exported;
pub use nnksc_stream::Delay;
pub use paper::{Comparison, PaperRow, PaperStudy, Published, paper};
pub use predict::{
    Differences, ExplainedStretch, Group, Phase, PredictRequest, Prediction, PredictionRow,
    Predictions, Share, Stretch, UsedAtom, find_events, predict, timeline_of_cases,
};
pub use predict::{Stream, StreamRequest, TextStream};
pub use predictor::Place;
pub use prototypes::Prototypes;
pub use reader::Failure;
pub use search::{Match, Occurrence, Query, Search, SearchRequest, search};
pub use study_data::{GroupedRecording, Sides, StudyData, load_splits, load_study};
pub use sweep::{Headline, Sweep, SweepRow, sweep};
