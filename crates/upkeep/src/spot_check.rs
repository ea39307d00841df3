//! Holds a random sample of stored distances against the plain recurrence, which shares no code
//! with the kernel. The recordings are those that the cache itself has.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::SystemTime;

use ndarray::Array2;
use nnksc_core::{Distance, Progress, Seed};
use nnksc_dtw::oracle;
use nnksc_estimator::{Segment, View};
use nnksc_pipeline::{SampleList, Stage, Stored, recordings_of};
use nnksc_segment::Treatment;
use nnksc_store::{Name, Numbering, Store, Tile};
use nnksc_study::{Prepared, Sample, view_of_recipe, view_recipe};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use rayon::prelude::*;

pub(super) struct SpotCheck {
    /// The tiles that hold a distance that DTW does not give.
    pub wrong: Vec<Name>,
    pub pairs_recomputed: usize,
    /// The number of tiles with no pair whose recordings are at hand.
    pub tiles_without_recordings: usize,
}

/// Computes up to `pair_count` distances again, and other ones at each call. `sound` are the files
/// that have passed their digests.
pub(super) fn spot_check(
    store: &Store,
    sound: &[Name],
    pair_count: usize,
    progress: &dyn Progress,
) -> SpotCheck {
    let library = Library::find(store, sound);
    let mut tiles = library.tiles(sound);
    let tile_count = sound.iter().filter(|name| name.tile.is_some()).count();
    let tiles_without_recordings = tile_count.saturating_sub(tiles.len());

    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let mut random = Seed(now.as_nanos() as u64).generator();
    tiles.shuffle(&mut random);
    tiles.truncate(pair_count);
    let probes = draw_probes(&tiles, &library.numbering, pair_count, &mut random);
    let values = library.load(probes.iter().flat_map(Probe::treated_series));

    progress.start("recompute", probes.len() as u64);
    let outcomes = probes.par_iter().filter_map(|probe| {
        let agrees = probe.agrees(&values)?;
        progress.advance(1);
        Some((probe.tile, agrees))
    });
    let outcomes: Vec<_> = outcomes.collect();
    progress.finish();

    let wrong: BTreeSet<_> =
        outcomes.iter().filter(|(_, agrees)| !agrees).map(|&(tile, _)| tile).collect();
    SpotCheck {
        wrong: wrong.into_iter().cloned().collect(),
        pairs_recomputed: outcomes.len(),
        tiles_without_recordings,
    }
}

/// A series of the library, as one view sees it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TreatedSeries {
    series: usize,
    treatment: Treatment,
}

/// A stored distance, and the two series that it is between.
struct Probe<'a> {
    tile: &'a Name,
    view: View,
    pair: [usize; 2],
    stored: f64,
}

impl Probe<'_> {
    fn treated_series(&self) -> [TreatedSeries; 2] {
        self.pair.map(|series| TreatedSeries { series, treatment: self.view.treatment })
    }

    /// Whether the recurrence gives the stored distance. There is no answer without both series.
    fn agrees(&self, values: &HashMap<TreatedSeries, Array2<f64>>) -> Option<bool> {
        let [a, b] = self.treated_series().map(|series| values.get(&series));
        let Distance(exact) = oracle::cost(a?.view(), b?.view(), self.view.dtw).distance();
        Some((self.stored - exact).abs() <= self.view.dtw.precision.tolerance() * exact)
    }
}

/// Draws up to `count` pairs, as evenly from the tiles as their sizes allow.
fn draw_probes<'a>(
    tiles: &'a [(View, Tile)],
    numbering: &Numbering,
    count: usize,
    random: &mut impl Rng,
) -> Vec<Probe<'a>> {
    let mut probes = Vec::new();
    for (position, &(view, ref tile)) in tiles.iter().enumerate() {
        let Ok(values) = tile.read(numbering) else { continue };
        let share = (count - probes.len()) / (tiles.len() - position);
        let mut to_draw = share.min(values.len());
        for (passed, ((a, b), &Distance(stored))) in tile.wanted.pairs().zip(&values).enumerate() {
            if random.random_range(0..values.len() - passed) < to_draw {
                probes.push(Probe { tile: &tile.name, view, pair: [a, b], stored });
                to_draw -= 1;
            }
        }
    }
    probes
}

/// The distinct series whose values the cache has.
struct Library<'a> {
    store: &'a Store,
    numbering: Numbering,
    /// For each series, a file of recordings and its place in them.
    places: Vec<(&'a Name, Segment)>,
}

impl<'a> Library<'a> {
    fn find(store: &'a Store, sound: &'a [Name]) -> Self {
        let files_of = |stage: Stage| sound.iter().filter(move |name| name.stage == stage.name());
        let with_digest =
            |name: &'a Name| Some((name.summary(&store.path(name)).ok()?.digest, name));
        let recording_files: HashMap<_, _> =
            files_of(Stage::Ingest).filter_map(with_digest).collect();

        let mut numbering = Numbering::default();
        let mut places = Vec::new();
        for name in files_of(Stage::Segment) {
            let Some(digest) = recordings_of(store, name) else { continue };
            let Some(&recordings) = recording_files.get(&digest) else { continue };
            let Some(SampleList(samples)) = load(store, name) else { continue };
            for Sample { segment, content } in samples {
                numbering.entry(content).or_insert_with(|| {
                    places.push((recordings, segment));
                    places.len() - 1
                });
            }
        }
        Self { store, numbering, places }
    }

    /// The sound tiles that hold some pair of the series, in views that this version can compute.
    fn tiles(&self, sound: &[Name]) -> Vec<(View, Tile)> {
        let one_tile_per_folder: BTreeMap<_, _> =
            sound.iter().filter(|name| name.tile.is_some()).map(|name| (name.key, name)).collect();
        let views = one_tile_per_folder
            .into_values()
            .filter_map(|name| view_of_recipe(&name.summary(&self.store.path(name)).ok()?.recipe));
        let tiles = views.flat_map(|view| {
            let (tiles, _flawed) = self.store.tiles(view_recipe(view)).scan(&self.numbering);
            tiles.into_iter().map(move |tile| (view, tile))
        });
        let sound: HashSet<_> = sound.iter().collect();
        tiles.filter(|(_, tile)| sound.contains(&tile.name)).collect()
    }

    /// Only one file of recordings is in memory at a time.
    fn load(
        &self,
        wanted: impl Iterator<Item = TreatedSeries>,
    ) -> HashMap<TreatedSeries, Array2<f64>> {
        let mut by_file = BTreeMap::<_, HashMap<_, _>>::new();
        for treated in wanted {
            let (file, segment) = &self.places[treated.series];
            by_file.entry(file).or_default().insert(treated, segment);
        }
        let mut loaded = HashMap::new();
        for (file, segments) in by_file {
            let Some(Prepared { entries, .. }) = load(self.store, file) else { continue };
            for (treated, segment) in segments {
                let recording = &entries[segment.recording].recording;
                let values =
                    treated.treatment.apply(segment.values(recording), &recording.channels);
                loaded.insert(treated, values.into_owned());
            }
        }
        loaded
    }
}

fn load<T: Stored>(store: &Store, name: &Name) -> Option<T> {
    let artifact = store.load_named(name).ok()?;
    T::decode(artifact.content, artifact.values)
}
