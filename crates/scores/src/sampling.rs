//! What is known of a labelled study's samples, and which of them are independent.

use nnksc_core::Labels;

/// Each list has an entry for every sample.
#[derive(Clone, Debug)]
pub struct Sampling {
    pub labels: Labels,
    /// The groups, such as people, that the splits keep apart.
    pub groups: Option<Labels>,
    /// The number of each sample's independent unit: its person, or else its take.
    pub units: Vec<usize>,
    /// The number of each sample's take.
    pub takes: Vec<usize>,
    /// The number of each sample's bout: a run of touching segments that have one label.
    pub bouts: Vec<usize>,
    /// Whether a sample that one split tests is learned from in another.
    pub is_cross_validated: bool,
}
