//! Looks each pair up by its content, and computes the rest.

mod merge;
mod missing;
mod names;
mod read;
mod served;
mod view;
mod views;

pub(crate) use names::{family_of, part_in, usual_names};
pub(crate) use read::Matrix;
pub(crate) use view::{Named, View};
pub(crate) use views::Views;

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use ndarray::{CowArray, Ix2};
use nnksc_core::{Block, MatrixBuilder, Result};
use nnksc_store::{Digest, Numbering, Tile, TileFolder, Unusable};
use rayon::prelude::*;

use super::segment::Segment;
use crate::cache::Cache;
use crate::shard::Shard;
use crate::stage::{Stage, Status};
use crate::study::Study;
use served::Served;

/// The pairs that a view must have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// Among the anchors: the training recordings of a fixed split, or the landmarks.
    Training,
    /// Also from each other recording to those.
    Testing,
    All,
}

/// Of one view.
pub(crate) struct Distances<'a> {
    study: &'a Study<'a>,
    cache: &'a Cache<'a>,
    pub view: View,
    /// Among the study's views.
    position: usize,
    pub folder: TileFolder,
    need: Mutex<Need>,
    shard: Option<Shard>,
    /// How many of the first series are anchors.
    training: usize,
    /// The pairs that `Need::Testing` and then `Need::Training` can do without.
    spared: [Block; 2],
    /// The pairs computed so far: in this view, and in the study's view that has most.
    computed: (AtomicUsize, Arc<AtomicUsize>),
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
    fn scan(
        study: &'a Study,
        cache: &'a Cache,
        position: usize,
        (need, shard): (Need, Option<Shard>),
        most_computed: Arc<AtomicUsize>,
    ) -> Result<Self> {
        let (mut contents, mut series, mut numbers) =
            (Vec::new(), Vec::new(), Numbering::default());
        let (order, anchors) = study.anchors_first();
        let segments = || order.iter().filter_map(|&own| study.segments.get(own));
        for segment in segments() {
            numbers.entry(segment.content).or_insert_with(|| {
                contents.push(segment.content);
                series.push(segment);
                contents.len() - 1
            });
        }
        let recipe = study.views[position].recipe.clone().unwrap_or(View::default().recipe());
        let (view, folder) =
            (View::of_recipe(&recipe).unwrap_or_default(), cache.store.tiles(recipe));
        let training =
            segments().take(anchors).map(|own| numbers[&own.content] + 1).max().unwrap_or(0);
        let (columns, rows): (_, Vec<_>) =
            ((0..training).collect(), (training..series.len()).collect());
        let spared = [Block::Triangle(rows.clone()), Block::Rectangle { rows, columns }];
        let looks = !cache.is_forced(Stage::Distance) && !series.is_empty();
        let (tiles, flawed) = if looks { folder.scan(&numbers) } else { Default::default() };
        flawed.iter().try_for_each(|file| cache.report(file))?;
        let file = study.shared.as_ref().filter(|_| looks);
        let served =
            file.map(|file| Served::new(&file.members, &file.distances[position], &numbers));
        if served.as_ref().is_some_and(|served| served.block.pair_count() == 0) {
            let place = study.manifest.place_of(&["distance.import"]);
            cache.progress.warn(&format!("{place}: the file holds no pair of these recordings"));
        }
        let imported = study.imported.as_ref().map(|imported| Matrix {
            among_series: Cow::Borrowed(&imported.distances[position]),
            series_of: (0..study.len()).collect(),
        });
        Ok(Self {
            study,
            cache,
            view,
            position,
            folder,
            need: need.into(),
            shard,
            training,
            spared,
            computed: (0.into(), most_computed),
            contents,
            series,
            numbers,
            served,
            // The run that gathers the shards reads every tile.
            verified: (tiles.is_empty() || shard.is_some()).into(),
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
        self.study.imported.as_ref().map_or(self.series.len(), |imported| imported.members.len())
    }

    /// The most that are read into memory.
    pub fn held_pairs(&self) -> usize {
        if self.is_streamed() {
            return Block::pairs_among(self.training);
        }
        let width = if self.need() == Need::All || self.series.is_empty() {
            self.series_count()
        } else {
            self.training
        };
        MatrixBuilder::pairs(width, self.series_count())
    }

    fn need(&self) -> Need {
        *self.need.lock().expect("nothing panics under this lock")
    }

    fn widen(&self, need: Need) {
        let need = self.need().max(need);
        *self.need.lock().expect("nothing panics under this lock") = need;
    }

    pub fn run(&self) -> Result<()> {
        let flawed =
            std::mem::take(&mut *self.flawed.lock().expect("nothing panics under this lock"));
        flawed.iter().try_for_each(Unusable::set_aside)?;
        let found = self.tiles().len();
        // Only a study that grows is merged, so that one that is merely used keeps its files, and
        // stays in step with a remote.
        let has_grown =
            self.compute_missing()? > 0 && self.need() == Need::All && self.shard.is_none();
        if has_grown && found >= merge::LEAST_SAVING && flawed.is_empty() {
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
        let job = self.digest_with(self.shard.map(|own| own.index).as_slice());
        let turn = self.cache.store.turn(job, || {
            progress.warn("another run is computing the same distances; waiting for it");
        });
        if turn.as_ref().is_some_and(|turn| turn.waited) && !self.cache.is_forced(Stage::Distance) {
            let (tiles, flawed) = self.folder.scan(&self.numbers);
            self.discard(&flawed)?;
            *self.tiles() = tiles;
        }
        let missing = self.missing_tiles(&self.tiles());
        let pairs = missing.iter().map(Block::pair_count).sum();
        let tiles = self.compute(missing)?;
        // A pair counts once, in however many views it is computed.
        let own = self.computed.0.fetch_add(pairs, Ordering::Relaxed) + pairs;
        let new = own.saturating_sub(self.computed.1.fetch_max(own, Ordering::Relaxed));
        self.cache.account(Stage::Distance, |report| {
            report.pairs_computed += new;
            report.artifacts_computed += tiles.len();
            if pairs > 0 {
                report.status = Status::Computed;
            }
        });
        self.tiles().extend(tiles);
        Ok(pairs)
    }

    fn prepared(&self) -> Vec<CowArray<'_, f64, Ix2>> {
        let entries = &self.study.ingested.entries;
        self.series.par_iter().map(|one| one.series(entries, self.view.treatment)).collect()
    }

    fn compute(&self, blocks: Vec<Block>) -> Result<Vec<Tile>> {
        let (view, progress, prepared) = (self.view, self.cache.progress, self.prepared());
        let series: Vec<_> = prepared.iter().map(|one| one.view()).collect();
        let title = match self.study.views.len() {
            1 => "distance".to_owned(),
            views => format!("view {}/{views}", self.position + 1),
        };
        progress.start(&title, blocks.iter().map(|block| nnksc_dtw::work(&series, block)).sum());
        let (level, job) = (self.cache.options.simd, self.job());
        let tiles = blocks.into_par_iter().with_max_len(1).map(|block| {
            let values = nnksc_dtw::distances(&series, &block, view.dtw, level, progress)?;
            self.folder.save(&self.contents, block, values, job)
        });
        let tiles = tiles.collect();
        progress.finish();
        tiles
    }

    fn tiles(&self) -> std::sync::MutexGuard<'_, Vec<Tile>> {
        self.tiles.lock().expect("no thread panics while it holds the list")
    }
}
