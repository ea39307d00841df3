//! Each addition to a study leaves two thin tiles. Once there are many, they are rewritten as a
//! few large ones, so that neither the time to find a pair nor its bytes on disk creep up.

use std::collections::HashMap;

use nnksc_core::{Block, Distance};
use nnksc_store::Tile;
use rayon::prelude::*;

use super::CachedView;
use super::missing::MAX_TILE_SIDE;
use crate::distances::coverage;

/// A tile of fewer pairs is small. Larger ones are never rewritten.
const SMALL_BELOW: usize = 1 << 16;
/// Tiles are merged when that halves their number, and saves at least this many more.
pub(super) const LEAST_SAVING: usize = 16;

impl CachedView<'_> {
    /// All the study's pairs must be stored. A failure only leaves the old tiles in use.
    pub(super) fn merge_small_tiles(&self) {
        let tiles = std::mem::take(&mut *self.tiles());
        let (mut small, mut kept): (Vec<_>, Vec<_>) =
            tiles.into_iter().partition(|tile| tile.pair_count < SMALL_BELOW);
        match self.save_merged(&small, &kept) {
            Some(merged) => {
                small.retain(|tile| self.is_replaceable(tile));
                self.folder.retire(&small, &merged);
                kept.extend(merged);
            }
            None => kept.extend(small),
        }
        *self.tiles() = kept;
    }

    /// A tile stays on disk for any pair that the merged ones lack: one of other recordings, or one
    /// that a shared file happens to serve in this run.
    fn is_replaceable(&self, tile: &Tile) -> bool {
        let is_served = |side: &[usize]| {
            self.served.as_ref().is_some_and(|file| side.iter().any(|&series| file.has(series)))
        };
        tile.is_wanted_whole()
            && !(is_served(tile.wanted.rows()) && is_served(tile.wanted.columns()))
    }

    /// Stores the pairs that the large tiles lack in new tiles, if that saves enough files.
    fn save_merged(&self, small: &[Tile], large: &[Tile]) -> Option<Vec<Tile>> {
        let rest = self.missing_from(large);
        let blocks: Vec<_> =
            rest.iter().flat_map(|block| coverage::cut(block, MAX_TILE_SIDE, |_| 0)).collect();
        let replaceable = small.iter().filter(|tile| self.is_replaceable(tile)).count();
        if replaceable < 2 * blocks.len() + LEAST_SAVING || !self.folder.is_free() {
            return None;
        }
        let save = |block| {
            let values = self.gather(&block, small)?;
            self.folder.save(&self.series.contents, block, values, None).ok()
        };
        blocks.into_par_iter().map(save).collect()
    }

    /// A block's values, from whichever tiles have them.
    fn gather(&self, block: &Block, tiles: &[Tile]) -> Option<Vec<Distance>> {
        let positions =
            |side: &[usize]| -> HashMap<usize, usize> { side.iter().copied().zip(0..).collect() };
        let row_of = positions(block.rows());
        let column_of = positions(block.columns());
        let slot_of = |a: usize, b: usize| {
            let (&row, &column) = row_of.get(&a).zip(column_of.get(&b))?;
            (column < block.row_width(row)).then(|| block.row_start(row) + column)
        };
        let meets_block = |rows: &[usize], columns: &[usize]| {
            rows.iter().any(|series| row_of.contains_key(series))
                && columns.iter().any(|series| column_of.contains_key(series))
        };

        let mut values = vec![None; block.pair_count()];
        for tile in tiles {
            let (rows, columns) = (tile.wanted.rows(), tile.wanted.columns());
            if !meets_block(rows, columns) && !meets_block(columns, rows) {
                continue;
            }
            let stored = tile.read(&self.series.numbering).ok()?;
            for ((a, b), distance) in tile.wanted.pairs().zip(stored) {
                if let Some(slot) = slot_of(a, b).or_else(|| slot_of(b, a)) {
                    values[slot] = Some(distance);
                }
            }
        }
        values.into_iter().collect()
    }
}
