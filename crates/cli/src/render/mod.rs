//! The tables that people read. Scripts read `--json`.

mod association;
mod cache;
mod cells;
mod compare;
mod count;
mod data;
mod departures;
mod inspect;
mod paper;
mod plan;
mod predict;
mod run;
mod scores;
mod search;
mod sweep;

pub use association::{experiment, fit, quality};
pub use cache::{listing, pruned, pulled, pushed, verification};
pub use compare::class_comparison;
pub use count::counts;
pub use data::{fetched, initialised};
pub use inspect::inspection;
pub use paper::comparison;
pub use plan::plan;
pub use predict::predictions;
pub use run::outcome;
pub use search::search;
pub use sweep::sweep;
