//! Splits, the choice among restarts, the baselines, and scores. Every metric is defined here and
//! nowhere else.

mod assess;
pub mod baselines;
mod course;
mod metrics;
mod select;
mod split;

pub use assess::{Scores, Verdict, assess};
pub use course::{Course, HeldOut, TrainingSet, Whole};
pub use metrics::{Extremes, Spread};
pub use select::{Selected, TuneScore, train_dictionary};
pub use split::{Pool, Protocol, Split};
