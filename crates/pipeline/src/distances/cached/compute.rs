//! Computes the pairs that a view lacks, and stores them tile by tile.

use std::sync::atomic::Ordering;

use nnksc_core::{Block, Distance, Result, Silent};
use nnksc_store::{Tile, Unusable};
use rayon::prelude::*;

use super::merge::LEAST_SAVING;
use super::{CachedView, lock};
use crate::distances::need::Need;
use crate::stage::{Stage, Status};

impl CachedView<'_> {
    /// Leaves every needed pair stored, or with a shard, every pair of its share.
    pub fn run(&self) -> Result<()> {
        let flawed = std::mem::take(&mut *lock(&self.flawed));
        flawed.iter().try_for_each(Unusable::set_aside)?;
        let tiles_found = self.tiles().len();
        // Only a study that grows is merged, so that one that is merely used keeps its files, and
        // stays in step with a remote.
        let has_grown = self.compute_missing()? > 0;
        let is_complete = self.need() == Need::All && self.shard.is_none();
        if has_grown && is_complete && tiles_found >= LEAST_SAVING && flawed.is_empty() {
            self.merge_small_tiles();
        }
        Ok(())
    }

    /// Returns the number of pairs that were computed.
    pub(super) fn compute_missing(&self) -> Result<usize> {
        if self.missing_pairs() == 0 {
            return Ok(0);
        }
        self.folder.hold();
        let work = self.digest_with(self.shard.map(|shard| shard.index).as_slice());
        let turn = self.cache.store.turn(work, || {
            self.cache.progress.warn("another run is computing the same distances; waiting for it");
        });
        if turn.as_ref().is_some_and(|turn| turn.waited) && !self.cache.is_forced(Stage::Distance) {
            let (tiles, flawed) = self.folder.scan(&self.series.numbering);
            self.discard(&flawed)?;
            *self.tiles() = tiles;
        }
        let missing = self.tiles_to_compute(&self.tiles());
        let pair_count = missing.iter().map(Block::pair_count).sum();
        let tiles = self.compute(missing)?;
        self.account(pair_count, tiles.len());
        self.tiles().extend(tiles);
        Ok(pair_count)
    }

    fn compute(&self, blocks: Vec<Block>) -> Result<Vec<Tile>> {
        let treated = self.series.treated(self.view.treatment);
        let series: Vec<_> = treated.iter().map(|values| values.view()).collect();
        let progress = self.cache.progress;
        let level = self.cache.options.simd;
        let job = self.job();

        let work = blocks.iter().map(|block| nnksc_dtw::work(&series, block)).sum();
        progress.start(&self.title, work);
        let tiles = blocks.into_par_iter().with_max_len(1).map(|block| {
            let values = nnksc_dtw::distances(&series, &block, self.view.dtw, level, progress)?;
            self.folder.save(&self.series.contents, block, values, job)
        });
        let tiles = tiles.collect();
        progress.finish();
        tiles
    }

    /// Computes a block without storing it or showing progress.
    pub(super) fn compute_quietly(&self, block: &Block) -> Vec<Distance> {
        let treated = self.series.treated(self.view.treatment);
        let series: Vec<_> = treated.iter().map(|values| values.view()).collect();
        nnksc_dtw::distances(&series, block, self.view.dtw, self.cache.options.simd, &Silent)
            .expect("silent progress cannot be interrupted")
    }

    /// A pair counts once, in however many views it is computed.
    fn account(&self, pair_count: usize, tile_count: usize) {
        let in_this_view =
            self.pairs_computed.fetch_add(pair_count, Ordering::Relaxed) + pair_count;
        let counted = self.most_pairs_computed.fetch_max(in_this_view, Ordering::Relaxed);
        self.cache.account(Stage::Distance, |report| {
            report.pairs_computed += in_this_view.saturating_sub(counted);
            report.artifacts_computed += tile_count;
            if pair_count > 0 {
                report.status = Status::Computed;
            }
        });
    }
}
