//! The stored forms of the recordings and their samples, which the upkeep of a cache reads too.

mod recordings;
mod samples;

pub(crate) use samples::RECORDINGS_INPUT;
pub use samples::{SampleList, recordings_of};
