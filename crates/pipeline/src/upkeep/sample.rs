//! Holds a random sample of stored distances against the plain recurrence, which shares no code
//! with the kernel. The recordings are those that the cache itself has.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::SystemTime;

use ndarray::Array2;
use nnksc_core::{Progress, Seed};
use nnksc_dtw::oracle;
use nnksc_segment::Treatment;
use nnksc_store::{Name, Numbering, Store, Tile};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::cache::Stored;
use crate::stage::Stage;
use crate::stages::distance::View;
use crate::stages::ingest::Recordings;
use crate::stages::segment::{self, Segment};

pub(super) struct Sample {
    pub wrong: Vec<Name>,
    pub pairs: usize,
    /// Tiles with no pair whose recordings are at hand.
    pub unsampled: usize,
}

/// Where the values of each distinct segment are.
struct Library<'a> {
    numbers: Numbering,
    places: Vec<(&'a Name, Segment)>,
}

/// A stored distance, and the two series that it is between.
struct Probe<'a> {
    tile: &'a Name,
    view: View,
    series: [usize; 2],
    stored: f64,
}

/// `sound` are the files that have passed their digests. Each call draws other pairs.
pub(super) fn recompute(
    store: &Store,
    sound: &[Name],
    count: usize,
    progress: &dyn Progress,
) -> Sample {
    let library = Library::find(store, sound);
    let mut tiles = library.tiles(store, sound);
    let unsampled =
        sound.iter().filter(|name| name.tile.is_some()).count().saturating_sub(tiles.len());
    let mut random =
        Seed(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64).generator();
    tiles.shuffle(&mut random);
    tiles.truncate(count);

    let mut probes = Vec::new();
    for (position, (view, tile)) in tiles.iter().enumerate() {
        let Ok(values) = tile.read(&library.numbers) else { continue };
        let share = (count - probes.len()) / (tiles.len() - position);
        let mut left = share.min(values.len());
        for (passed, ((a, b), stored)) in tile.wanted.pairs().zip(&values).enumerate() {
            if random.random_range(passed..values.len()) < passed + left {
                probes.push(Probe {
                    tile: &tile.name,
                    view: *view,
                    series: [a, b],
                    stored: stored.0,
                });
                left -= 1;
            }
        }
    }
    let series = library.load(
        store,
        probes.iter().flat_map(|probe| probe.series.map(|own| (own, probe.view.treatment))),
    );
    progress.start("recompute", probes.len() as u64);
    let verdicts = probes.par_iter().filter_map(|Probe { tile, view, series: [a, b], stored }| {
        let [a, b] = [series.get(&(*a, view.treatment))?, series.get(&(*b, view.treatment))?];
        let exact = oracle::cost(a.view(), b.view(), view.dtw).distance().0;
        progress.advance(1);
        Some((*tile, (stored - exact).abs() <= view.dtw.precision.tolerance() * exact))
    });
    let verdicts: Vec<_> = verdicts.collect();
    progress.finish();
    let wrong: BTreeSet<_> =
        verdicts.iter().filter(|(_, agrees)| !agrees).map(|&(tile, _)| tile.clone()).collect();
    Sample { wrong: wrong.into_iter().collect(), pairs: verdicts.len(), unsampled }
}

impl<'a> Library<'a> {
    fn find(store: &Store, sound: &'a [Name]) -> Self {
        let of = |stage: Stage| sound.iter().filter(move |name| name.stage == stage.name());
        let mut library = Self { numbers: Numbering::default(), places: Vec::new() };
        let digest = |name: &Name| Some(name.summary(&store.path(name)).ok()?.digest);
        let files: HashMap<_, _> =
            of(Stage::Ingest).filter_map(|name| Some((digest(name)?, name))).collect();
        for name in of(Stage::Segment) {
            let Some(&recordings) =
                segment::recordings_of(store, name).and_then(|own| files.get(&own))
            else {
                continue;
            };
            let segments = store.load_named::<Vec<Segment>>(name);
            for segment in segments.into_iter().flat_map(|artifact| artifact.content) {
                library.numbers.entry(segment.content).or_insert_with(|| {
                    library.places.push((recordings, segment));
                    library.places.len() - 1
                });
            }
        }
        library
    }

    fn tiles(&self, store: &Store, sound: &[Name]) -> Vec<(View, Tile)> {
        let folders: BTreeMap<_, _> =
            sound.iter().filter(|name| name.tile.is_some()).map(|name| (name.key, name)).collect();
        let recipes =
            folders.values().filter_map(|name| Some(name.summary(&store.path(name)).ok()?.recipe));
        let is_sound: HashSet<_> = sound.iter().collect();
        let views = recipes.filter_map(|recipe| View::of_recipe(&recipe));
        let tiles = views.flat_map(|view| {
            store
                .tiles(view.recipe())
                .scan(&self.numbers)
                .0
                .into_iter()
                .map(move |tile| (view, tile))
        });
        tiles.filter(|(_, tile)| is_sound.contains(&tile.name)).collect()
    }

    /// One file of recordings is open at a time.
    fn load(
        &self,
        store: &Store,
        wanted: impl Iterator<Item = (usize, Treatment)>,
    ) -> HashMap<(usize, Treatment), Array2<f64>> {
        let mut by_file = BTreeMap::<_, HashSet<_>>::new();
        for series in wanted {
            by_file.entry(self.places[series.0].0).or_default().insert(series);
        }
        let mut loaded = HashMap::new();
        for (file, series) in by_file {
            let artifact = store.load_named(file).ok();
            if let Some(Recordings { entries, .. }) =
                artifact.and_then(|a| Recordings::decode(a.content, a.values))
            {
                let values = |own: (usize, Treatment)| {
                    self.places[own.0].1.series(&entries, own.1).into_owned()
                };
                loaded.extend(series.into_iter().map(|own| (own, values(own))));
            }
        }
        loaded
    }
}
