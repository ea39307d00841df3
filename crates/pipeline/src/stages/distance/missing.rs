//! Which pairs a view still lacks, and the tiles in which this run computes them.

use nnksc_core::Block;
use nnksc_store::{Digest, Tile};

use super::{Distances, Need};
use crate::coverage;

/// Cells × channels in a tile: about a second, which is all that a killed run loses.
const TILE_WORK: f64 = 2e10;
/// Multiples of the widest SIMD batch. At the largest side, the names in a tile's header add
/// under 2% to its size.
pub(super) const TILE_SIDES: (usize, usize) = (16, 512);

impl Distances<'_> {
    /// How many series are in no stored tile.
    pub fn new_series_count(&self) -> usize {
        let mut is_new = vec![true; self.series.len()];
        for block in self.blocks(&self.tiles()) {
            block.rows().iter().chain(block.columns()).for_each(|&s| is_new[s] = false);
        }
        is_new.into_iter().filter(|&is_new| is_new).count()
    }

    pub fn missing_pairs(&self) -> usize {
        let tiles = self.tiles();
        let blocks = if self.shard.is_some() {
            self.missing_tiles(&tiles)
        } else {
            self.missing_from(&tiles)
        };
        blocks.iter().map(Block::pair_count).sum()
    }

    pub(super) fn missing_from(&self, tiles: &[Tile]) -> Vec<Block> {
        let spared = &self.spared[..Need::All as usize - self.need() as usize];
        coverage::missing(
            self.series.len(),
            &[self.blocks(tiles), spared.iter().collect()].concat(),
        )
    }

    /// Shards deal out what was missing before any of them began, so they agree whenever each starts.
    pub(super) fn missing_tiles(&self, tiles: &[Tile]) -> Vec<Block> {
        let (job, side, length) = (self.job(), self.tile_side(), |own| self.length(own));
        let (of_shards, earlier): (Vec<_>, Vec<_>) =
            tiles.iter().cloned().partition(|own| job.is_some() && own.job == job);
        let mut missing = self.missing_from(&earlier);
        if let Some(shard) = self.shard {
            missing = shard.share(missing, length);
        }
        let cut = missing.iter().flat_map(|block| coverage::cut(block, side, length));
        cut.filter(|block| of_shards.iter().all(|own| own.wanted != *block)).collect()
    }

    /// What the shards of one job have in common.
    pub(super) fn job(&self) -> Option<Digest> {
        Some(self.digest_with(&[self.shard?.count, self.need() as usize, self.training]))
    }

    pub(super) fn digest_with(&self, counts: &[usize]) -> Digest {
        Digest::of_digests(
            self.contents
                .iter()
                .copied()
                .chain([self.folder.recipe().key(), Digest::of_counts(counts)]),
        )
    }

    /// In frames, as DTW sees it.
    fn length(&self, series: usize) -> usize {
        (self.series[series].end - self.series[series].start)
            .min(self.view.treatment.frames.unwrap_or(usize::MAX))
    }

    pub(super) fn blocks<'t>(&'t self, tiles: &'t [Tile]) -> Vec<&'t Block> {
        tiles
            .iter()
            .map(|tile| &tile.wanted)
            .chain(self.served.iter().map(|file| &file.block))
            .collect()
    }

    pub(super) fn tile_side(&self) -> usize {
        let frames = (0..self.series.len()).map(|own| self.length(own)).sum::<usize>() as f64;
        let length = frames / self.series.len() as f64;
        let pair_work =
            length * length * (self.view.treatment.width(self.study.channels()) + 1) as f64;
        let (step, largest) = TILE_SIDES;
        ((TILE_WORK / pair_work).sqrt() as usize).clamp(step, largest).next_multiple_of(step)
    }
}
