//! Splits, the choice among restarts, and scores. Every metric is defined here and nowhere else.

mod assess;
mod metrics;
mod select;
mod split;

pub use assess::{HeldOut, Scores, assess};
pub use metrics::{Extremes, Spread};
pub use select::{Selected, TuneScore, best_of_restarts, refit};
pub use split::{Pool, Protocol, Split};
