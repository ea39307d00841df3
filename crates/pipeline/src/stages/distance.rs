//! Looks each pair up by its content, and computes the rest.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use nnksc_core::{Block, DistanceMatrix, DistanceRows, Error, Result};
use nnksc_store::{Damaged, Digest, Recipe, Tile, TileFolder};
use rayon::prelude::*;

use super::segment::Segment;
use crate::cache::Cache;
use crate::coverage;
use crate::manifest::keys::{NORMALIZE, WARPING, name_of};
use crate::stage::{Stage, Status};
use crate::study::Study;

const REVISION: u32 = 1;
/// Cells × channels in a tile: about a second, which is all that a killed run loses.
const TILE_WORK: f64 = 2e10;
/// Multiples of the widest SIMD batch. At the largest side, the names in a tile's header add
/// under 2% to its size.
const TILE_SIDES: (usize, usize) = (16, 512);

pub(crate) struct Distances<'a> {
    study: &'a Study<'a>,
    cache: &'a Cache<'a>,
    pub folder: TileFolder,
    /// The distinct series: segments with the same content are one.
    contents: Vec<Digest>,
    series: Vec<&'a Segment>,
    numbers: HashMap<Digest, usize>,
    tiles: Mutex<Vec<Tile>>,
    damaged: Vec<Damaged>,
    matrix: OnceLock<Matrix<'a>>,
}

/// The distances among a study's segments.
pub(crate) struct Matrix<'a> {
    among_series: Cow<'a, DistanceMatrix>,
    series_of: Vec<usize>,
}

impl Matrix<'_> {
    pub fn select(&self, rows: &[usize], columns: &[usize]) -> DistanceRows {
        let series = |side: &[usize]| side.iter().map(|&s| self.series_of[s]).collect::<Vec<_>>();
        self.among_series.select(&series(rows), &series(columns))
    }
}

impl<'a> Distances<'a> {
    /// Finds what is stored. Nothing is computed or written.
    pub fn scan(study: &'a Study, cache: &'a Cache) -> Self {
        let nnksc_dtw::Settings { warping, radius } = study.manifest.dtw;
        let recipe = Recipe::new(Stage::Distance, REVISION)
            .setting("distance.normalize", name_of(&NORMALIZE, study.manifest.normalize))
            .setting("distance.warping", name_of(&WARPING, warping))
            .optional("distance.radius", radius);
        let (mut contents, mut series, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
        for segment in &study.segments {
            numbers.entry(segment.content).or_insert_with(|| {
                contents.push(segment.content);
                series.push(segment);
                contents.len() - 1
            });
        }
        let folder = cache.store.tiles(recipe);
        let (tiles, damaged) = if cache.is_forced(Stage::Distance) || series.is_empty() {
            Default::default()
        } else {
            folder.scan(&numbers)
        };
        damaged.iter().for_each(|file| cache.report_damage(file));
        let imported = study.imported.as_ref().map(|imported| Matrix {
            among_series: Cow::Borrowed(&imported.matrix.distances),
            series_of: (0..study.len()).collect(),
        });
        let (tiles, matrix) = (Mutex::new(tiles), imported.map_or(OnceLock::new(), OnceLock::from));
        Self { study, cache, folder, contents, series, numbers, tiles, damaged, matrix }
    }

    /// Stands for the distances among `segments` in a later stage's key. The settings and the
    /// contents fix every bit of them, on any processor, so they need not be read.
    pub fn fingerprint(&self, segments: &[usize]) -> Digest {
        if let Some(imported) = &self.study.imported {
            return Digest::of_digests([imported.digest, Digest::of_counts(segments)]);
        }
        let contents = segments.iter().map(|&segment| self.study.segments[segment].content);
        Digest::of_digests([self.folder.recipe().key()].into_iter().chain(contents))
    }

    pub fn series_count(&self) -> usize {
        self.study.imported.as_ref().map_or(self.series.len(), |imported| imported.matrix.size)
    }

    /// How many series are in no stored tile.
    pub fn new_series_count(&self) -> usize {
        let mut is_new = vec![true; self.series.len()];
        for tile in self.tiles().iter() {
            tile.wanted.rows().iter().chain(tile.wanted.columns()).for_each(|&s| is_new[s] = false);
        }
        is_new.into_iter().filter(|&is_new| is_new).count()
    }

    pub fn missing(&self) -> Vec<Block> {
        let tiles = self.tiles();
        coverage::missing(
            self.series.len(),
            &tiles.iter().map(|tile| &tile.wanted).collect::<Vec<_>>(),
        )
    }

    pub fn run(&self) -> Result<()> {
        self.damaged.iter().try_for_each(Damaged::set_aside)?;
        self.compute_missing()
    }

    fn compute_missing(&self) -> Result<()> {
        let missing = self.missing();
        let pairs: usize = missing.iter().map(Block::pair_count).sum();
        self.cache.account(Stage::Distance, |report| {
            report.pairs_computed += pairs;
            if pairs > 0 {
                report.status = Status::Computed;
            }
        });
        if pairs == 0 {
            return Ok(());
        }
        let (manifest, progress) = (self.study.manifest, self.cache.progress);
        let prepared: Vec<_> = self
            .series
            .par_iter()
            .map(|one| manifest.normalize.apply(one.values(&self.study.ingested.entries)))
            .collect();
        let series: Vec<_> = prepared.iter().map(|one| one.view()).collect();
        let side = self.tile_side();
        let blocks =
            missing.iter().flat_map(|block| coverage::cut(block, side, |s| series[s].nrows()));
        let blocks: Vec<_> = blocks.collect();

        progress
            .start("distance", blocks.iter().map(|block| nnksc_dtw::work(&series, block)).sum());
        let level = self.cache.options.simd;
        let tiles = blocks.into_par_iter().with_max_len(1).map(|block| {
            let values = nnksc_dtw::distances(&series, &block, manifest.dtw, level, progress);
            self.folder.save(&self.contents, block, values)
        });
        let tiles: Result<Vec<_>> = tiles.collect();
        progress.finish();
        let tiles = tiles?;
        self.cache.account(Stage::Distance, |report| report.artifacts_computed += tiles.len());
        self.tiles().extend(tiles);
        Ok(())
    }

    fn tile_side(&self) -> usize {
        let frames = self.series.iter().map(|one| one.end - one.start).sum::<usize>() as f64;
        let length = frames / self.series.len() as f64;
        let pair_work = length * length * (self.study.channel_count() + 1) as f64;
        let (step, largest) = TILE_SIDES;
        ((TILE_WORK / pair_work).sqrt() as usize).clamp(step, largest).next_multiple_of(step)
    }

    /// Reads the tiles, the first time that a stage needs them. Not for use inside parallel work.
    pub fn matrix(&self) -> Result<&Matrix<'a>> {
        if let Some(matrix) = self.matrix.get() {
            return Ok(matrix);
        }
        let mut among_series = DistanceMatrix::zeros(self.series.len());
        let damaged = self.read_tiles(&mut among_series);
        if !damaged.is_empty() {
            damaged.iter().for_each(|file| self.cache.report_damage(file));
            damaged.iter().try_for_each(Damaged::set_aside)?;
            self.compute_missing()?;
            if let Some(Damaged(path)) = self.read_tiles(&mut among_series).first() {
                let remedy = "check the disk, or choose another folder with --artifacts";
                return Err(Error::new("it does not read back as written", remedy).in_file(path));
            }
        }
        let series_of = self.study.segments.iter().map(|s| self.numbers[&s.content]).collect();
        Ok(self.matrix.get_or_init(|| Matrix { among_series: Cow::Owned(among_series), series_of }))
    }

    /// Returns the tiles that turned out damaged, and forgets them.
    fn read_tiles(&self, matrix: &mut DistanceMatrix) -> Vec<Damaged> {
        let matrix = Mutex::new(matrix);
        let tiles = std::mem::take(&mut *self.tiles());
        let (sound, damaged) =
            tiles.into_par_iter().partition_map(|tile| match tile.read(&self.numbers) {
                Ok(values) => {
                    let mut matrix = matrix.lock().expect("filling the matrix does not panic");
                    tile.wanted.pairs().zip(values).for_each(|((a, b), d)| matrix.set(a, b, d));
                    rayon::iter::Either::Left(tile)
                }
                Err(file) => rayon::iter::Either::Right(file),
            });
        *self.tiles() = sound;
        damaged
    }

    fn tiles(&self) -> std::sync::MutexGuard<'_, Vec<Tile>> {
        self.tiles.lock().expect("no thread panics while it holds the list")
    }
}
