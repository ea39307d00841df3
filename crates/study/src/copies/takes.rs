//! Finds the takes that share frames anywhere, also outside their samples.

use nnksc_store::FrameSource;

use super::overlap::Overlaps;
use super::sources::of_whole_takes;
use crate::samples::CutRecordings;

pub(crate) struct SharedTakes {
    /// Each whole take stands as one sample.
    sources: Vec<FrameSource>,
}

impl SharedTakes {
    pub fn find(cut: &CutRecordings) -> Self {
        Self { sources: of_whole_takes(&cut.recordings().entries) }
    }

    /// For each take, whether it is one of the chosen or shares frames with one.
    pub fn with_copies(&self, is_chosen: &[bool]) -> Vec<bool> {
        // The search wants the chosen ones to have the lowest numbers.
        let count = is_chosen.len();
        let renumbered = self.sources.iter().map(|source| FrameSource {
            sample: source.sample + if is_chosen[source.sample] { 0 } else { count },
            ..source.clone()
        });
        let mut is_reached = is_chosen.to_vec();
        for (copy, _) in Overlaps::new(renumbered.collect()).pairs_across(count) {
            is_reached[copy - count] = true;
        }
        is_reached
    }
}
