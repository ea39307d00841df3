//! Which of a model's references are not independent of each other.

use nnksc_eval::Pool;
use serde::{Deserialize, Serialize};

/// Each list has a number for each reference, and names nobody. The fields' names are part of the
/// model file's format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Units {
    /// Its group, such as its person. Groups that share frames are one.
    pub groups: Option<Vec<usize>>,
    /// The first reference that it shares frames with, which is most often itself.
    pub originals: Vec<usize>,
}

impl Units {
    pub(crate) fn of_pool(pool: Pool) -> Self {
        let merged = pool.units_of_groups();
        let groups =
            pool.groups.map(|groups| groups.classes().iter().map(|&group| merged[group]).collect());
        Self { groups, originals: pool.originals.to_vec() }
    }

    pub fn fit(&self, references: usize) -> bool {
        self.groups.iter().chain([&self.originals]).all(|numbers| numbers.len() == references)
    }
}
