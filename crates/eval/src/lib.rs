//! Splits, the choice among restarts, the baselines, and scores. Every score of one split is
//! defined here.
//!
//! ```
//! use nnksc_eval::{Pool, Split};
//!
//! let pool = Pool { originals: &Vec::from_iter(0..8), labels: None, groups: None };
//! let split = Split::held_out(pool, nnksc_core::Seed(0));
//! assert_eq!([split.train.len(), split.tune.len(), split.test.len()], [4, 2, 2]);
//! ```

mod assess;
pub mod baselines;
mod calibrate;
mod crossval;
mod disjoint_sets;
mod growth;
mod inner_folds;
mod metrics;
mod predict;
mod select;
mod split;
mod training_data;
mod weights;

pub use assess::{Assessment, Scores, assess};
pub use calibrate::unseen_residuals;
pub use crossval::{CrossValidation, Tunable, fair_share, firsts};
pub use disjoint_sets::DisjointSets;
pub use growth::accuracy_by_size;
pub use inner_folds::QuickFit;
pub use metrics::{Extremes, Spread};
pub use select::{Selected, TuneScore, Tuned, train_dictionary, train_untuned};
pub use split::{Pool, Protocol, Split};
pub use training_data::{ExtraSamples, HeldOut, Refit, TrainingData, TrainingSet};
pub use weights::{learn_weights, normalized, pruned};
