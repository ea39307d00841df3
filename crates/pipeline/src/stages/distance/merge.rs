//! Each addition to a study leaves two thin tiles. Once there are many, they are rewritten as a
//! few large ones, so that neither the time to find a pair nor its bytes on disk creep up.

use std::collections::HashMap;

use nnksc_core::{Block, Distance};
use nnksc_store::Tile;
use rayon::prelude::*;

use super::Distances;
use super::missing::TILE_SIDES;
use crate::coverage;

/// A tile of fewer pairs is small. Larger ones are never rewritten.
const SMALL_BELOW: usize = 1 << 16;
/// Tiles are merged when that halves their number, and saves at least this many more.
pub(super) const LEAST_SAVING: usize = 16;

impl Distances<'_> {
    /// All the study's pairs are stored. A failure only leaves the old tiles in use.
    pub(super) fn merge_small_tiles(&self) {
        let tiles = std::mem::take(&mut *self.tiles());
        let (small, mut large): (Vec<_>, Vec<_>) =
            tiles.into_iter().partition(|t| t.pair_count < SMALL_BELOW);
        let merged = self.merged(&small, &large);
        match merged {
            Some(merged) => {
                let spent: Vec<_> =
                    small.into_iter().filter(|tile| self.is_replaceable(tile)).collect();
                self.folder.retire(&spent, &merged);
                large.extend(merged);
            }
            None => large.extend(small),
        }
        *self.tiles() = large;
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

    fn merged(&self, small: &[Tile], large: &[Tile]) -> Option<Vec<Tile>> {
        let rest = self.missing_from(large);
        let blocks: Vec<_> =
            rest.iter().flat_map(|block| coverage::cut(block, TILE_SIDES.1, |_| 0)).collect();
        let spent = small.iter().filter(|tile| self.is_replaceable(tile)).count();
        if spent < 2 * blocks.len() + LEAST_SAVING || !self.folder.is_free() {
            return None;
        }
        let merge = |block| {
            let values = self.gather(&block, small)?;
            self.folder.save(&self.contents, block, values, None).ok()
        };
        blocks.into_par_iter().map(merge).collect()
    }

    /// A block's values, from whichever tiles have them.
    fn gather(&self, block: &Block, tiles: &[Tile]) -> Option<Vec<Distance>> {
        let positions =
            |side: &[usize]| side.iter().copied().zip(0..).collect::<HashMap<usize, usize>>();
        let (rows, columns) = (positions(block.rows()), positions(block.columns()));
        let slot = |a: usize, b: usize| {
            let (&row, &column) = rows.get(&a).zip(columns.get(&b))?;
            (column < block.row_width(row)).then(|| block.row_start(row) + column)
        };
        let meets = |a: &[usize], b: &[usize]| {
            a.iter().any(|a| rows.contains_key(a)) && b.iter().any(|b| columns.contains_key(b))
        };
        let mut values = vec![None; block.pair_count()];
        for tile @ Tile { wanted, .. } in tiles {
            if meets(wanted.rows(), wanted.columns()) || meets(wanted.columns(), wanted.rows()) {
                for ((a, b), value) in wanted.pairs().zip(tile.read(&self.numbers).ok()?) {
                    if let Some(slot) = slot(a, b).or_else(|| slot(b, a)) {
                        values[slot] = Some(value);
                    }
                }
            }
        }
        values.into_iter().collect()
    }
}
