//! Which pairs a view still lacks, and the tiles in which this run computes them.

use nnksc_core::{Block, Digest, count_of};
use nnksc_forecast::DtwForecast;
use nnksc_store::{Recipe, Tile};

use super::CachedView;
use crate::distances::coverage;
use crate::stage::Stage;

/// The cells × channels in a tile take about a second, which is all that a killed run loses.
const TILE_WORK: f64 = 2e10;
/// A tile's side is a multiple of the widest SIMD batch.
const TILE_SIDE_STEP: usize = 16;
/// At this side, the names in a tile's header add under 2% to its size.
pub(super) const MAX_TILE_SIDE: usize = 512;

impl CachedView<'_> {
    /// The number of pairs that this run has yet to compute.
    pub fn missing_pairs(&self) -> usize {
        self.missing_blocks().iter().map(Block::pair_count).sum()
    }

    /// How long they will take, by a trial of a few.
    pub fn seconds_missing(&self) -> f64 {
        let (blocks, treatment) = (self.missing_blocks(), self.view.treatment);
        if blocks.iter().all(|block| block.pair_count() == 0) {
            return 0.0;
        }
        let length = |series| self.series.length(series, treatment);
        let forecast = DtwForecast {
            lengths: (0..self.series.count()).map(length).collect(),
            channels: self.series.width(treatment),
            settings: self.view.dtw,
            level: self.cache.options.simd,
        };
        forecast.seconds(&blocks, |series| self.series.treat(series, treatment))
    }

    fn missing_blocks(&self) -> Vec<Block> {
        let tiles = self.tiles();
        match self.shard {
            Some(_) => self.tiles_to_compute(&tiles),
            None => self.missing_from(&tiles),
        }
    }

    /// Says why some pairs are missing.
    pub fn explain_missing(&self) -> String {
        match self.new_series_count() {
            0 => "not stored yet".to_owned(),
            count if count == self.series.count() => {
                // Studies share their tiles, so only those with pairs of these recordings count.
                let has_our_pairs = |earlier: &Recipe| {
                    let (tiles, _) =
                        self.cache.store.tiles(earlier.clone()).scan(&self.series.numbering);
                    !tiles.is_empty()
                };
                self.cache.explain_among(Stage::Distance, self.recipe(), has_our_pairs)
            }
            count => count_of(count, "new recording"),
        }
    }

    /// The number of series of which no pair is stored or served.
    fn new_series_count(&self) -> usize {
        let mut is_new = vec![true; self.series.count()];
        for block in self.blocks_at_hand(&self.tiles()) {
            block.rows().iter().chain(block.columns()).for_each(|&series| is_new[series] = false);
        }
        is_new.into_iter().filter(|&is_new| is_new).count()
    }

    /// The needed pairs that neither these tiles nor a shared file hold.
    pub(super) fn missing_from(&self, tiles: &[Tile]) -> Vec<Block> {
        let spared = self.series.spared_by(self.need());
        let covered: Vec<_> = self.blocks_at_hand(tiles).chain(&spared).collect();
        coverage::missing(self.series.count(), &covered)
    }

    /// Shards deal out what was missing before any of them began, so they agree whenever each starts.
    pub(super) fn tiles_to_compute(&self, stored: &[Tile]) -> Vec<Block> {
        let job = self.job();
        let (from_shards, earlier): (Vec<_>, Vec<_>) =
            stored.iter().cloned().partition(|tile| job.is_some() && tile.job == job);
        let length = |series| self.series.length(series, self.view.treatment);
        let mut missing = self.missing_from(&earlier);
        if let Some(shard) = self.shard {
            missing = shard.blocks_of(missing, length);
        }
        let side = self.tile_side();
        let blocks = missing.iter().flat_map(|block| coverage::cut(block, side, length));
        blocks.filter(|block| from_shards.iter().all(|tile| tile.wanted != *block)).collect()
    }

    /// The digest that all the shards of one job have in common. A whole run has none.
    pub(super) fn job(&self) -> Option<Digest> {
        let shard = self.shard?;
        Some(self.digest_with(&[shard.count, self.need().code(), self.series.anchor_count]))
    }

    /// A digest of the series, the view and some counts.
    pub(super) fn digest_with(&self, counts: &[usize]) -> Digest {
        let contents = self.series.contents.iter().copied();
        Digest::of_digests(contents.chain([self.recipe().key(), Digest::of_counts(counts)]))
    }

    fn blocks_at_hand<'t>(&'t self, tiles: &'t [Tile]) -> impl Iterator<Item = &'t Block> {
        let served = self.served.as_ref().map(|served| &served.block);
        tiles.iter().map(|tile| &tile.wanted).chain(served)
    }

    fn tile_side(&self) -> usize {
        let treatment = self.view.treatment;
        let lengths = (0..self.series.count()).map(|series| self.series.length(series, treatment));
        let mean_length = lengths.sum::<usize>() as f64 / self.series.count() as f64;
        let pair_work = mean_length * mean_length * (self.series.width(treatment) + 1) as f64;
        let side = (TILE_WORK / pair_work).sqrt() as usize;
        side.clamp(TILE_SIDE_STEP, MAX_TILE_SIDE).next_multiple_of(TILE_SIDE_STEP)
    }
}
