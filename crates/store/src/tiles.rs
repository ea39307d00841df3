//! Distances are filed under their DTW settings alone, in tiles that name the content of their
//! rows and columns. Any run can then use any pair that some run has computed.

use std::collections::HashMap;
use std::path::PathBuf;

use nnksc_core::{Block, Distance, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::recipe::Recipe;
use crate::record::{self, Damaged, Encoded, Opened};

/// The column holds d, not d².
const COLUMN: &str = "distance";

#[derive(Serialize, Deserialize)]
struct Sides {
    rows: Vec<Digest>,
    /// `None` for the triangle among the rows.
    columns: Option<Vec<Digest>>,
}

pub struct TileFolder {
    pub(crate) path: PathBuf,
    pub(crate) recipe: Recipe,
}

/// A stored tile, as far as it concerns some list of series.
pub struct Tile {
    path: PathBuf,
    digest: Digest,
    /// The pairs that it holds among those series, by their positions in the list.
    pub wanted: Block,
}

impl TileFolder {
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// The tiles that hold some pair of `series`, and the files whose headers are damaged.
    pub fn scan(&self, series: &HashMap<Digest, usize>) -> (Vec<Tile>, Vec<Damaged>) {
        let tiles = record::list(&self.path).into_par_iter().map(|path| {
            let opened = Opened::<Sides>::open(&path);
            let Some(opened) = opened.filter(|opened| opened.header.recipe == self.recipe) else {
                return Err(Damaged(path));
            };
            let wanted = opened.header.content.block(|side| {
                side.iter().filter_map(|content| series.get(content).copied()).collect()
            });
            Ok(Tile { path, digest: opened.digest, wanted })
        });
        let (mut tiles, damaged): (Vec<Tile>, _) = tiles.partition_map(|tile| match tile {
            Ok(tile) => rayon::iter::Either::Left(tile),
            Err(damaged) => rayon::iter::Either::Right(damaged),
        });
        tiles.retain(|tile| tile.wanted.pair_count() > 0);
        (tiles, damaged)
    }

    /// `contents` holds the digest of each series that `block` indexes.
    pub fn save(&self, contents: &[Digest], block: Block, values: Vec<Distance>) -> Result<Tile> {
        let side = |indices: &[usize]| indices.iter().map(|&i| contents[i]).collect::<Vec<_>>();
        let columns = matches!(block, Block::Rectangle { .. }).then(|| side(block.columns()));
        let sides = Sides { rows: side(block.rows()), columns };
        let record = Encoded::new(&self.recipe, &sides, values.into_iter().map(|d| d.0).collect());
        let digest = record.digest();
        let path = self.path.join(format!("{digest}.parquet"));
        record.write(&path, COLUMN)?;
        Ok(Tile { path, digest, wanted: block })
    }
}

impl Sides {
    fn block(&self, indices: impl Fn(&[Digest]) -> Vec<usize>) -> Block {
        match &self.columns {
            Some(columns) => {
                Block::Rectangle { rows: indices(&self.rows), columns: indices(columns) }
            }
            None => Block::Triangle(indices(&self.rows)),
        }
    }
}

impl Tile {
    /// The distances of the [`wanted`](Self::wanted) pairs, in that block's order.
    /// `series` is the list that the tile was scanned or saved for.
    pub fn read(&self, series: &HashMap<Digest, usize>) -> Result<Vec<Distance>, Damaged> {
        let opened =
            Opened::<Sides>::open(&self.path).filter(|opened| opened.digest == self.digest);
        let (header, values) =
            opened.and_then(Opened::read).ok_or_else(|| Damaged(self.path.clone()))?;
        if values.len() == self.wanted.pair_count() {
            return Ok(values.into_iter().map(Distance).collect());
        }
        const UNWANTED: usize = usize::MAX;
        let whole = header.content.block(|side| {
            side.iter().map(|content| series.get(content).copied().unwrap_or(UNWANTED)).collect()
        });
        let wanted = whole.pairs().zip(values).filter(|&((a, b), _)| a.max(b) != UNWANTED);
        Ok(wanted.map(|(_, value)| Distance(value)).collect())
    }
}
