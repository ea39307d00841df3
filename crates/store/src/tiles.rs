//! Distances are filed under their DTW settings alone, in tiles that name the content of their
//! rows and columns. Any run can then use any pair that some run has computed.

use std::fs;
use std::path::PathBuf;

use nnksc_core::{Block, Digest, Distance, Result};
use rayon::iter::Either;
use rayon::prelude::*;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::artifacts::Store;
use crate::flaw::Unusable;
use crate::name::Name;
use crate::recipe::Recipe;
use crate::record::{self, Encoded};

/// The column holds d, not d².
const COLUMN: &str = "distance";

/// The position of each series in some list, by its content.
pub type Numbering = foldhash::HashMap<Digest, usize>;

#[derive(Serialize, Deserialize)]
struct Sides {
    rows: Vec<Digest>,
    /// This is `None` if the tile is the triangle among its rows.
    columns: Option<Vec<Digest>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    job: Option<Digest>,
}

pub struct TileFolder {
    store: Store,
    recipe: Recipe,
}

/// A stored tile, as far as it concerns some list of series.
#[derive(Clone)]
pub struct Tile {
    pub(crate) path: PathBuf,
    pub name: Name,
    /// The number of pairs that it holds, wanted or not.
    pub pair_count: usize,
    /// The pairs that it holds among the series, by their positions in the list.
    pub wanted: Block,
    /// If a shard computed the tile, the digest that all shards of that job have in common.
    pub job: Option<Digest>,
}

impl Store {
    /// Returns the tiles of distances under one recipe's settings.
    pub fn tiles(&self, recipe: Recipe) -> TileFolder {
        TileFolder { store: self.clone(), recipe }
    }
}

impl TileFolder {
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Finds the tiles that hold some pair of `series`, and the files whose headers cannot be used.
    pub fn scan(&self, series: &Numbering) -> (Vec<Tile>, Vec<Unusable>) {
        let folder = self.store.root().join(self.name());
        if !folder.is_dir() {
            return Default::default();
        }
        self.hold();
        let folder_name = Name::of(&self.recipe);
        let tiles = record::list(&folder).into_par_iter().filter_map(|path| {
            let tile = record::digest_in(path.file_name()?.to_str()?);
            let name = Name { tile, ..folder_name.clone() };
            let header = match name.open::<Sides>(&path) {
                Ok(opened) => opened.header,
                Err(flaw) => return Some(Either::Right(flaw.of(&path))),
            };
            let wanted = header.content.block(|side| {
                side.iter().filter_map(|content| series.get(content).copied()).collect()
            });
            (wanted.pair_count() > 0).then(|| {
                self.store.touch(&path);
                Either::Left(Tile {
                    path,
                    name,
                    pair_count: header.value_count,
                    wanted,
                    job: header.content.job,
                })
            })
        });
        tiles.partition_map(|tile| tile)
    }

    /// `contents` holds the digest of each series that `block` indexes.
    pub fn save(
        &self,
        contents: &[Digest],
        block: Block,
        values: Vec<Distance>,
        job: Option<Digest>,
    ) -> Result<Tile> {
        let side = |indices: &[usize]| indices.iter().map(|&i| contents[i]).collect::<Vec<_>>();
        let columns = matches!(block, Block::Rectangle { .. }).then(|| side(block.columns()));
        let sides = Sides { rows: side(block.rows()), columns, job };
        let values = values.into_iter().map(|distance| distance.0).collect();
        let record = Encoded::new(&self.recipe, &sides, values);
        let name = Name { tile: Some(record.digest()), ..Name::of(&self.recipe) };
        let path = self.store.path(&name);
        self.hold();
        record.write(&path, COLUMN)?;
        Ok(Tile { path, name, pair_count: block.pair_count(), wanted: block, job })
    }

    /// Keeps all its tiles, present and future, from being pruned.
    pub fn hold(&self) {
        self.store.hold(&self.name());
    }

    /// Tells whether no other run is using these tiles.
    pub fn is_free(&self) -> bool {
        self.store.standstill().is_ok_and(|standstill| !standstill.is_in_use(&self.name()))
    }

    /// Deletes tiles whose pairs `successors` hold, unless another run may be about to read them.
    pub fn retire(&self, tiles: &[Tile], successors: &[Tile]) {
        // After a power cut, one or the other must be on the disk.
        let sync = |tile: &Tile| fs::File::options().write(true).open(&tile.path)?.sync_all();
        if successors.iter().try_for_each(sync).is_ok()
            && let Ok(standstill) = self.store.standstill()
            && !standstill.is_in_use(&self.name())
        {
            let is_successor = |tile: &Tile| successors.iter().any(|new| new.name == tile.name);
            for tile in tiles.iter().filter(|tile| !is_successor(tile)) {
                fs::remove_file(&tile.path).ok();
            }
        }
    }

    fn name(&self) -> String {
        format!("{}/{}", self.recipe.stage(), self.recipe.key())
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
    pub fn check(&self) -> Result<(), Unusable> {
        self.name.load::<IgnoredAny>(&self.path).map(drop).map_err(|flaw| flaw.of(&self.path))
    }

    pub fn is_wanted_whole(&self) -> bool {
        self.pair_count == self.wanted.pair_count()
    }

    /// Reads the distances of the [`wanted`](Self::wanted) pairs, in that block's order.
    /// `series` is the list that the tile was scanned or saved for.
    pub fn read(&self, series: &Numbering) -> Result<Vec<Distance>, Unusable> {
        if self.is_wanted_whole() {
            let tile =
                self.name.read::<IgnoredAny>(&self.path).map_err(|flaw| flaw.of(&self.path))?;
            return Ok(tile.values.into_iter().map(Distance).collect());
        }
        let tile = self.name.read::<Sides>(&self.path).map_err(|flaw| flaw.of(&self.path))?;
        const UNWANTED: usize = usize::MAX;
        let whole = tile.content.block(|side| {
            side.iter().map(|content| series.get(content).copied().unwrap_or(UNWANTED)).collect()
        });
        let wanted = whole.pairs().zip(tile.values).filter(|&((a, b), _)| a.max(b) != UNWANTED);
        Ok(wanted.map(|(_, value)| Distance(value)).collect())
    }
}
