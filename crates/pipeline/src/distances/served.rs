//! The pairs that a shared file holds, which need no tile.

use nnksc_core::{Block, Distance, DistanceMatrix};
use nnksc_store::{Member, Numbering};

/// The row of a series that the file lacks.
const ABSENT: usize = usize::MAX;

pub(super) struct Served<'a> {
    pub block: Block,
    /// For each series, its row in the file.
    rows: Vec<usize>,
    distances: &'a DistanceMatrix,
}

impl<'a> Served<'a> {
    pub fn new(members: &[Member], distances: &'a DistanceMatrix, numbering: &Numbering) -> Self {
        let mut rows = vec![ABSENT; numbering.len()];
        for (row, member) in members.iter().enumerate() {
            if let Some(&series) = member.content.and_then(|content| numbering.get(&content)) {
                rows[series] = row;
            }
        }
        let block =
            Block::Triangle((0..rows.len()).filter(|&series| rows[series] != ABSENT).collect());
        Self { block, rows, distances }
    }

    pub fn has(&self, series: usize) -> bool {
        self.rows[series] != ABSENT
    }

    pub fn get(&self, a: usize, b: usize) -> Distance {
        self.distances.get(self.rows[a], self.rows[b])
    }
}
