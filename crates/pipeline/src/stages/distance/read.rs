//! Reads the tiles back. One that fails its digest is set aside, and its pairs are computed again.

use std::borrow::Cow;
use std::sync::atomic::Ordering;

use nnksc_core::{
    Distance, DistanceMatrix, DistanceRows, Error, MatrixBuilder, Result, Selection, Silent,
};
use nnksc_store::{Tile, Unusable};
use rayon::iter::Either;
use rayon::prelude::*;

use super::{Distances, Need};

/// The distances among a study's samples.
#[derive(Clone)]
pub(crate) struct Matrix<'a> {
    pub(super) among_series: Cow<'a, DistanceMatrix>,
    pub(super) series_of: Vec<usize>,
}

impl Matrix<'_> {
    pub fn select(&self, rows: &[usize], columns: &[usize]) -> DistanceRows {
        let series = |side: &[usize]| side.iter().map(|&s| self.series_of[s]).collect::<Vec<_>>();
        self.among_series.select(&series(rows), &series(columns))
    }
}

impl<'a> Distances<'a> {
    /// Reads the tiles, the first time that a stage needs them. Not for use inside parallel work.
    pub fn matrix(&self) -> Result<&Matrix<'a>> {
        if let Some(matrix) = self.matrix.get() {
            return Ok(matrix);
        }
        let matrix = self.read(self.need())?;
        Ok(self.matrix.get_or_init(|| matrix))
    }

    /// As [`Self::matrix`], but not kept while the test recordings' pairs are still to come.
    pub fn for_training(&self) -> Result<Cow<'_, Matrix<'a>>> {
        match self.matrix.get().is_none() && (self.need() == Need::Training || self.is_streamed()) {
            true => self.read(Need::Training).map(Cow::Owned),
            false => self.matrix().map(Cow::Borrowed),
        }
    }

    /// With landmarks, all the views together would not fit in memory, so none is kept there.
    pub(super) fn is_streamed(&self) -> bool {
        self.study.landmarks.is_some() && self.study.imported.is_none()
    }

    /// Readies it for [`Self::select`]. Not for use inside parallel work.
    pub(super) fn load(&self) -> Result<()> {
        if self.is_streamed() { self.verify() } else { self.matrix().map(drop) }
    }

    pub(super) fn select(&self, rows: &[usize], columns: &[usize]) -> DistanceRows {
        if let Some(matrix) = self.matrix.get() {
            return matrix.select(rows, columns);
        }
        let series = |side: &[usize]| {
            Vec::from_iter(side.iter().map(|&own| self.numbers[&self.study.segments[own].content]))
        };
        let selection = Selection::new(&series(rows), &series(columns), self.series.len());
        if let Some(served) = &self.served {
            let members = served.block.rows();
            selection
                .set_block(&served.block, |row, column| served.get(members[row], members[column]));
        }
        let tiles: Vec<_> =
            self.tiles().iter().filter(|tile| selection.wants(&tile.wanted)).cloned().collect();
        tiles.par_iter().for_each(|tile| {
            let (block, values) =
                (&tile.wanted, tile.read(&self.numbers).unwrap_or_else(|_| self.recompute(tile)));
            selection.set_block(block, |row, column| values[block.row_start(row) + column]);
        });
        selection.finish()
    }

    /// For a tile that was sound a moment ago.
    fn recompute(&self, tile: &Tile) -> Vec<Distance> {
        let prepared = self.prepared();
        let series: Vec<_> = prepared.iter().map(|one| one.view()).collect();
        nnksc_dtw::distances(&series, &tile.wanted, self.view.dtw, self.cache.options.simd, &Silent)
            .expect("nothing can stop it")
    }

    fn read(&self, need: Need) -> Result<Matrix<'a>> {
        let builder = match need {
            Need::Training => MatrixBuilder::new(self.training),
            Need::Testing => MatrixBuilder::against_first(self.training, self.series.len()),
            Need::All => MatrixBuilder::new(self.series.len()),
        };
        if let Some(served) = &self.served {
            served.block.pairs().for_each(|(a, b)| builder.set(a, b, served.get(a, b)));
        }
        self.read_all(|tile| {
            tile.read(&self.numbers).map(|values| builder.set_block(&tile.wanted, &values))
        })?;
        let series_of = self.study.segments.iter().map(|s| self.numbers[&s.content]).collect();
        Ok(Matrix { among_series: Cow::Owned(builder.finish()), series_of })
    }

    /// A run that ends well vouches for its distances, also when no stage had to read them.
    pub fn verify(&self) -> Result<()> {
        if self.verified.load(Ordering::Relaxed) { Ok(()) } else { self.read_all(Tile::check) }
    }

    fn read_all(&self, read: impl Fn(&Tile) -> Result<(), Unusable> + Sync) -> Result<()> {
        let flawed = self.read_tiles(&read);
        if !flawed.is_empty() {
            self.discard(&flawed)?;
            self.compute_missing()?;
            if let Some(file) = self.read_tiles(&read).first() {
                let remedy = "check the disk, or choose another folder with --artifacts";
                return Err(
                    Error::new("it does not read back as written", remedy).in_file(&file.path)
                );
            }
        }
        self.verified.store(true, Ordering::Relaxed);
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
