//! A run's scores over all its splits, and how sure they are.
//!
//! It sees what each split answered, and no model. People, or else takes, are the independent
//! units of every interval and every test.

mod answers;
mod classification;
mod distributions;
mod figures;
mod interval;
mod paired;
mod permutation;
mod sampling;
mod series;
mod suspects;
mod tally;
mod text_table;
mod timeline_words;
mod units;
pub mod words;

pub use answers::{Answer, SplitResult, TestOutput};
pub use classification::{Classification, GroupScore, SplitScore};
pub use figures::Figures;
pub use permutation::PermutationTest;
pub use sampling::Sampling;
pub use series::{ResultRow, Series};
pub use suspects::{ClassShares, Suspect};
pub use tally::ClassScore;

#[cfg(test)]
mod tests;
