//! Reads the tiles back. One that fails its digest is set aside, and its pairs are computed again.

use std::borrow::Cow;
use std::sync::atomic::Ordering;

use nnksc_core::{Block, DistanceRows, Error, MatrixBuilder, Result, Selection};
use nnksc_store::{Tile, Unusable};
use rayon::iter::Either;
use rayon::prelude::*;

use super::CachedView;
use crate::distances::matrix::Matrix;
use crate::distances::need::Need;

impl CachedView<'_> {
    /// The most pairs that are read into memory.
    pub fn held_pairs(&self) -> usize {
        let series = &self.series;
        if self.is_streamed {
            return Block::pairs_among(series.anchor_count);
        }
        let width = if self.need() == Need::All { series.count() } else { series.anchor_count };
        MatrixBuilder::pairs(width, series.count())
    }

    /// Reads the tiles the first time that it is called. It must not be called in parallel work.
    pub fn matrix(&self) -> Result<&Matrix<'static>> {
        if let Some(matrix) = self.matrix.get() {
            return Ok(matrix);
        }
        let matrix = self.read(self.need())?;
        Ok(self.matrix.get_or_init(|| matrix))
    }

    /// Like [`Self::matrix`], but keeps nothing while the test recordings' pairs are still to come.
    pub fn for_training<'a>(&self) -> Result<Cow<'_, Matrix<'a>>> {
        if self.matrix.get().is_none() && (self.need() == Need::Training || self.is_streamed) {
            Ok(Cow::Owned(self.read(Need::Training)?))
        } else {
            Ok(Cow::Borrowed(self.matrix()?))
        }
    }

    /// Readies the view for [`Self::select`]. It must not be called in parallel work.
    pub fn load(&self) -> Result<()> {
        if self.is_streamed { self.verify() } else { self.matrix().map(drop) }
    }

    /// The distances between some samples and some others.
    pub fn select(&self, rows: &[usize], columns: &[usize]) -> DistanceRows {
        match self.matrix.get() {
            Some(matrix) => matrix.select(rows, columns),
            None => self.select_from_tiles(rows, columns),
        }
    }

    /// A run that ends well vouches for its distances, also when no stage had to read them.
    pub fn verify(&self) -> Result<()> {
        if self.is_verified.load(Ordering::Relaxed) { Ok(()) } else { self.read_all(Tile::check) }
    }

    fn select_from_tiles(&self, rows: &[usize], columns: &[usize]) -> DistanceRows {
        let series = &self.series;
        let selection =
            Selection::new(&series.of_samples(rows), &series.of_samples(columns), series.count());
        if let Some(served) = &self.served {
            let members = served.block.rows();
            selection
                .set_block(&served.block, |row, column| served.get(members[row], members[column]));
        }
        let tiles: Vec<_> =
            self.tiles().iter().filter(|tile| selection.wants(&tile.wanted)).cloned().collect();
        tiles.par_iter().for_each(|tile| {
            let block = &tile.wanted;
            // The tile was sound a moment ago, and there is no way to fail from here.
            let values =
                tile.read(&series.numbering).unwrap_or_else(|_| self.compute_quietly(block));
            selection.set_block(block, |row, column| values[block.row_start(row) + column]);
        });
        selection.finish()
    }

    fn read(&self, need: Need) -> Result<Matrix<'static>> {
        let builder = self.series.matrix_for(need);
        if let Some(served) = &self.served {
            served.block.pairs().for_each(|(a, b)| builder.set(a, b, served.get(a, b)));
        }
        self.read_all(|tile| {
            tile.read(&self.series.numbering).map(|values| builder.set_block(&tile.wanted, &values))
        })?;
        let series_of = self.series.of_sample.clone();
        Ok(Matrix { among_series: Cow::Owned(builder.finish()), series_of })
    }

    fn read_all(&self, read: impl Fn(&Tile) -> Result<(), Unusable> + Sync) -> Result<()> {
        let flawed = self.read_tiles(&read);
        if !flawed.is_empty() {
            self.discard(&flawed)?;
            self.compute_missing()?;
            if let Some(file) = self.read_tiles(&read).first() {
                let remedy = "check the disk, or choose another folder with --artifacts";
                let error = Error::new("it does not read back as written", remedy);
                return Err(error.in_file(&file.path));
            }
        }
        self.is_verified.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Returns the tiles that cannot be used, and forgets them.
    fn read_tiles(&self, read: &(impl Fn(&Tile) -> Result<(), Unusable> + Sync)) -> Vec<Unusable> {
        let tiles = std::mem::take(&mut *self.tiles());
        let (sound, flawed) = tiles.into_par_iter().partition_map(|tile| match read(&tile) {
            Ok(()) => Either::Left(tile),
            Err(file) => Either::Right(file),
        });
        *self.tiles() = sound;
        flawed
    }
}
