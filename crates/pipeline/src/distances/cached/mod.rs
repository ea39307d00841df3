//! The distances of one view, as tiles in the cache.

mod compute;
mod merge;
mod missing;
mod read;

use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use nnksc_config::Key;
use nnksc_core::Result;
use nnksc_estimator::View;
use nnksc_remote::Shard;
use nnksc_store::{Recipe, Tile, TileFolder, Unusable};
use nnksc_study::{Anchors, CutRecordings, Samples, view_recipe};

use super::matrix::Matrix;
use super::need::Need;
use super::series::DistinctSeries;
use super::served::Served;
use crate::cache::Cache;
use crate::stage::Stage;

pub(super) struct CachedView<'a> {
    cache: &'a Cache<'a>,
    shard: Option<Shard>,
    pub series: Arc<DistinctSeries<'a>>,
    view: View,
    /// The title of the progress bar.
    title: String,
    /// With landmarks, all the views together would not fit in memory, so none is kept there.
    is_streamed: bool,
    need: Mutex<Need>,
    served: Option<Served<'a>>,
    folder: TileFolder,
    tiles: Mutex<Vec<Tile>>,
    /// The files that the scan found unusable, and that are still in their places.
    flawed: Mutex<Vec<Unusable>>,
    is_verified: AtomicBool,
    matrix: OnceLock<Matrix<'static>>,
    pairs_computed: AtomicUsize,
    /// The most pairs that any of the study's views has computed.
    most_pairs_computed: Arc<AtomicUsize>,
}

impl<'a> CachedView<'a> {
    /// Finds what is stored of each view. Nothing is computed or written.
    pub fn scan_all(
        samples: &Samples,
        cut: &'a CutRecordings<'a>,
        anchors: &Anchors,
        cache: &'a Cache<'a>,
        need: Need,
        shard: Option<Shard>,
    ) -> Result<Vec<Self>> {
        let series = Arc::new(DistinctSeries::new(cut, anchors));
        let most_pairs_computed = Arc::default();
        let is_forced = cache.is_forced(Stage::Distance);
        let shared_file = cut.shared.as_ref().filter(|_| !is_forced);

        let scan = |(position, &view): (usize, &View)| {
            let folder = cache.store.tiles(view_recipe(view));
            let (tiles, flawed) =
                if is_forced { Default::default() } else { folder.scan(&series.numbering) };
            flawed.iter().try_for_each(|file| cache.report(file))?;
            let served = shared_file.map(|file| {
                Served::new(&file.members, &file.distances[position], &series.numbering)
            });
            if served.as_ref().is_some_and(|served| served.block.pair_count() == 0) {
                let place = samples.manifest.place_of(&[Key::IMPORT]);
                let warning = format!("{place}: the file holds no pair of these recordings");
                cache.progress.warn(&warning);
            }
            Ok(Self {
                cache,
                shard,
                series: Arc::clone(&series),
                view,
                title: title(position, samples.views.settings.len()),
                is_streamed: anchors.are_landmarks,
                need: need.into(),
                served,
                folder,
                // The run that gathers the shards reads every tile.
                is_verified: (tiles.is_empty() || shard.is_some()).into(),
                tiles: tiles.into(),
                flawed: flawed.into(),
                matrix: OnceLock::new(),
                pairs_computed: AtomicUsize::new(0),
                most_pairs_computed: Arc::clone(&most_pairs_computed),
            })
        };
        samples.views.settings.iter().enumerate().map(scan).collect()
    }

    pub fn recipe(&self) -> &Recipe {
        self.folder.recipe()
    }

    /// From now on, at least the pairs of `wider` are needed.
    pub fn widen(&self, wider: Need) {
        let mut need = lock(&self.need);
        *need = wider.max(*need);
    }

    fn need(&self) -> Need {
        *lock(&self.need)
    }

    fn tiles(&self) -> MutexGuard<'_, Vec<Tile>> {
        lock(&self.tiles)
    }

    fn discard(&self, flawed: &[Unusable]) -> Result<()> {
        for file in flawed {
            self.cache.report(file)?;
            file.set_aside()?;
        }
        Ok(())
    }
}

fn title(position: usize, view_count: usize) -> String {
    match view_count {
        1 => Stage::Distance.name().to_owned(),
        _ => format!("view {}/{view_count}", position + 1),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics while it holds the lock")
}
