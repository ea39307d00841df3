//! Looks each pair up by its content, and computes the rest.

mod merge;
mod read;
mod served;
mod view;

pub(crate) use read::Matrix;
pub(crate) use view::View;

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock};

use nnksc_core::{Block, Result};
use nnksc_store::{Digest, Numbering, Tile, TileFolder, Unusable};
use rayon::prelude::*;

use super::segment::Segment;
use crate::cache::Cache;
use crate::coverage;
use crate::stage::{Stage, Status};
use crate::study::Study;
use served::Served;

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
    numbers: Numbering,
    served: Option<Served<'a>>,
    tiles: Mutex<Vec<Tile>>,
    /// Found by the scan, and still in their places.
    flawed: Mutex<Vec<Unusable>>,
    verified: AtomicBool,
    matrix: OnceLock<Matrix<'a>>,
}

impl<'a> Distances<'a> {
    /// Finds what is stored. Nothing is computed or written.
    pub fn scan(study: &'a Study, cache: &'a Cache) -> Result<Self> {
        let (mut contents, mut series, mut numbers) =
            (Vec::new(), Vec::new(), Numbering::default());
        for segment in &study.segments {
            numbers.entry(segment.content).or_insert_with(|| {
                contents.push(segment.content);
                series.push(segment);
                contents.len() - 1
            });
        }
        let folder = cache.store.tiles(study.view.recipe());
        let looks = !cache.is_forced(Stage::Distance) && !series.is_empty();
        let (tiles, flawed) = if looks { folder.scan(&numbers) } else { Default::default() };
        flawed.iter().try_for_each(|file| cache.report(file))?;
        let served =
            study.shared.as_ref().filter(|_| looks).map(|file| Served::new(file, &numbers));
        if served.as_ref().is_some_and(|served| served.block.pair_count() == 0) {
            let place = study.manifest.place_of(&["distance.import"]);
            cache.progress.warn(&format!("{place}: the file holds no pair of these recordings"));
        }
        let imported = study.imported.as_ref().map(|imported| Matrix {
            among_series: Cow::Borrowed(&imported.matrix.distances),
            series_of: (0..study.len()).collect(),
        });
        Ok(Self {
            study,
            cache,
            folder,
            contents,
            series,
            numbers,
            served,
            verified: tiles.is_empty().into(),
            tiles: tiles.into(),
            flawed: flawed.into(),
            matrix: imported.map_or(OnceLock::new(), OnceLock::from),
        })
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
        for block in self.blocks(&self.tiles()) {
            block.rows().iter().chain(block.columns()).for_each(|&s| is_new[s] = false);
        }
        is_new.into_iter().filter(|&is_new| is_new).count()
    }

    pub fn missing_pairs(&self) -> usize {
        self.missing_from(&self.tiles()).iter().map(Block::pair_count).sum()
    }

    fn missing_from(&self, tiles: &[Tile]) -> Vec<Block> {
        coverage::missing(self.series.len(), &self.blocks(tiles))
    }

    fn blocks<'t>(&'t self, tiles: &'t [Tile]) -> Vec<&'t Block> {
        tiles
            .iter()
            .map(|tile| &tile.wanted)
            .chain(self.served.iter().map(|file| &file.block))
            .collect()
    }

    pub fn run(&self) -> Result<()> {
        let flawed =
            std::mem::take(&mut *self.flawed.lock().expect("nothing panics under this lock"));
        flawed.iter().try_for_each(Unusable::set_aside)?;
        let found = self.tiles().len();
        // Only a study that grows is merged, so that one that is merely used keeps its files, and
        // stays in step with a remote.
        if self.compute_missing()? > 0 && found >= merge::LEAST_SAVING && flawed.is_empty() {
            self.merge_small_tiles();
        }
        Ok(())
    }

    fn discard(&self, flawed: &[Unusable]) -> Result<()> {
        flawed.iter().try_for_each(|file| self.cache.report(file).and_then(|()| file.set_aside()))
    }

    /// Returns the number of pairs.
    fn compute_missing(&self) -> Result<usize> {
        if self.missing_pairs() == 0 {
            return Ok(0);
        }
        self.folder.hold();
        let progress = self.cache.progress;
        let job =
            Digest::of_digests(self.contents.iter().copied().chain([self.folder.recipe().key()]));
        let turn = self.cache.store.turn(job, || {
            progress.warn("another run is computing the same distances; waiting for it");
        });
        if turn.as_ref().is_some_and(|turn| turn.waited) && !self.cache.is_forced(Stage::Distance) {
            let (tiles, flawed) = self.folder.scan(&self.numbers);
            self.discard(&flawed)?;
            *self.tiles() = tiles;
        }
        let missing = self.missing_from(&self.tiles());
        let tiles = self.compute(&missing)?;
        let pairs = missing.iter().map(Block::pair_count).sum();
        self.cache.account(Stage::Distance, |report| {
            report.pairs_computed += pairs;
            report.artifacts_computed += tiles.len();
            if pairs > 0 {
                report.status = Status::Computed;
            }
        });
        self.tiles().extend(tiles);
        Ok(pairs)
    }

    fn compute(&self, missing: &[Block]) -> Result<Vec<Tile>> {
        let (view, progress) = (self.study.view, self.cache.progress);
        let prepared: Vec<_> = self
            .series
            .par_iter()
            .map(|one| one.series(&self.study.ingested.entries, view.normalize))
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
            let values = nnksc_dtw::distances(&series, &block, view.dtw, level, progress);
            self.folder.save(&self.contents, block, values)
        });
        let tiles = tiles.collect();
        progress.finish();
        tiles
    }

    fn tile_side(&self) -> usize {
        let frames = self.series.iter().map(|one| one.end - one.start).sum::<usize>() as f64;
        let length = frames / self.series.len() as f64;
        let pair_work = length * length * (self.study.series_width() + 1) as f64;
        let (step, largest) = TILE_SIDES;
        ((TILE_WORK / pair_work).sqrt() as usize).clamp(step, largest).next_multiple_of(step)
    }

    fn tiles(&self) -> std::sync::MutexGuard<'_, Vec<Tile>> {
        self.tiles.lock().expect("no thread panics while it holds the list")
    }
}
