//! Times DTW on a few of a study's own pairs, and scales that up to all that are missing.

use std::time::Instant;

use ndarray::{CowArray, Ix2, s};
use nnksc_core::{Block, Silent};
use nnksc_dtw::{Level, Settings};

use crate::work::{Work, least_seconds, threads_for};

/// The trial has about so many cells × channels, which take some milliseconds.
const TRIAL_WORK: f64 = 3e7;
/// Each side of the trial has enough series to fill the widest vectors, and more if they are short.
const MIN_TRIAL_SIDE: usize = 16;
const MAX_TRIAL_SIDE: usize = 128;
/// In fewer frames, the edges of the cost matrix would take most of the time.
const MIN_TRIAL_FRAMES: usize = 64;
/// Beside its channels, a cell takes about as long as this many more.
const RECURRENCE_CHANNELS: usize = 2;
/// The lengths on a block's side are summed up in so many means.
const LENGTH_CLASSES: usize = 32;
/// One thread computes about so many pairs together.
const PAIRS_PER_TASK: usize = 16;

/// A view's series, as far as their number of operations depends on them.
pub struct DtwForecast {
    /// The frames that DTW sees of each series. There are at least two series.
    pub lengths: Vec<usize>,
    pub channels: usize,
    pub settings: Settings,
    pub level: Level,
}

impl DtwForecast {
    /// The time to treat all series, and to compute and store these blocks. `treated` gives one
    /// series as DTW sees it.
    pub fn seconds<'a>(
        &self,
        blocks: &[Block],
        treated: impl Fn(usize) -> CowArray<'a, f64, Ix2>,
    ) -> f64 {
        let tried = self.typical_series();
        let start = Instant::now();
        let series: Vec<_> = tried.iter().map(|&series| treated(series)).collect();
        let treating =
            start.elapsed().as_secs_f64() * self.lengths.len() as f64 / tried.len() as f64;

        let cells: f64 = blocks.iter().map(|block| self.cells_in(block, &self.lengths)).sum();
        let pairs: usize = blocks.iter().map(Block::pair_count).sum();
        let storing = Work::of_storing(blocks.len(), pairs as u64).seconds();
        let in_one_thread = treating + cells * self.seconds_per_cell(&series) + storing;
        in_one_thread / threads_for(pairs / PAIRS_PER_TASK) as f64
    }

    /// The series whose lengths are nearest to the median, the shortest first.
    fn typical_series(&self) -> Vec<usize> {
        let mut by_length = Vec::from_iter(0..self.lengths.len());
        by_length.sort_by_key(|&series| self.lengths[series]);
        let median = self.lengths[by_length[by_length.len() / 2]] as f64;
        let side = (self.trial_cells() / self.cells_of_pair(median, median)).sqrt() as usize;
        let side = side.clamp(MIN_TRIAL_SIDE, MAX_TRIAL_SIDE).next_multiple_of(MIN_TRIAL_SIDE);
        let count = by_length.len().min(2 * side);
        by_length[(by_length.len() - count) / 2..][..count].to_vec()
    }

    fn trial_cells(&self) -> f64 {
        TRIAL_WORK / (self.channels + RECURRENCE_CHANNELS) as f64
    }

    /// Compares one half of the series with the other, on one thread. Long ones are cut short.
    fn seconds_per_cell(&self, series: &[CowArray<f64, Ix2>]) -> f64 {
        let half = |first: usize| (first..series.len()).step_by(2).collect();
        let block = Block::Rectangle { rows: half(1), columns: half(0) };
        let frames = (self.trial_cells() / block.pair_count() as f64).sqrt() as usize;
        let frames = frames.max(MIN_TRIAL_FRAMES);
        let cut_short =
            series.iter().map(|values| values.slice(s![..frames.min(values.nrows()), ..]));
        let series: Vec<_> = cut_short.collect();

        let compare = || nnksc_dtw::distances(&series, &block, self.settings, self.level, &Silent);
        let time = || least_seconds(2, compare);
        let seconds = match rayon::ThreadPoolBuilder::new().num_threads(1).build() {
            Ok(one_thread) => one_thread.install(time),
            Err(_) => time(),
        };
        seconds / self.cells_in(&block, &Vec::from_iter(series.iter().map(|values| values.nrows())))
    }

    fn cells_in(&self, block: &Block, lengths: &[usize]) -> f64 {
        let [rows, columns] = [block.rows(), block.columns()].map(|side| {
            let mut lengths: Vec<_> = side.iter().map(|&series| lengths[series]).collect();
            lengths.sort_unstable();
            let class = |members: &[usize]| LengthClass {
                frames: members.iter().sum::<usize>() as f64 / members.len() as f64,
                share: members.len() as f64 / side.len() as f64,
            };
            Vec::from_iter(lengths.chunks(side.len().div_ceil(LENGTH_CLASSES).max(1)).map(class))
        });
        let of_row = |row: &LengthClass| -> f64 {
            let against = |column: &LengthClass| {
                row.share * column.share * self.cells_of_pair(row.frames, column.frames)
            };
            columns.iter().map(against).sum()
        };
        block.pair_count() as f64 * rows.iter().map(of_row).sum::<f64>()
    }

    /// The cells within the band, and a few more in each row for its edges. Unequal lengths widen
    /// the band, and count twice because the pairs in one vector then have different bands.
    fn cells_of_pair(&self, frames: f64, other_frames: f64) -> f64 {
        const EDGE: f64 = 8.0;
        let (shorter, longer) = (frames.min(other_frames), frames.max(other_frames));
        let band = self.settings.radius.map_or(longer, |radius| {
            2.0 * radius.frames(longer as usize) as f64 + 1.0 + 2.0 * (longer - shorter)
        });
        shorter * (band.min(longer) + EDGE)
    }
}

/// Series of about one length.
struct LengthClass {
    frames: f64,
    share: f64,
}

#[cfg(test)]
mod tests {
    use nnksc_dtw::Radius;

    use super::*;

    #[test]
    fn the_count_of_cells_follows_the_band_and_a_rare_long_series() {
        let lengths = [vec![100; 999], vec![100_000]].concat();
        let cells = |radius, block: &Block| {
            let settings = Settings { radius, ..Settings::default() };
            let level = Level::fastest();
            DtwForecast { lengths: Vec::new(), channels: 1, settings, level }
                .cells_in(block, &lengths)
        };
        let with_all = Block::Rectangle { rows: (0..1000).collect(), columns: vec![0] };
        assert!((cells(None, &with_all) / 2e7 - 1.0).abs() < 0.1);
        let short = Block::Triangle((0..10).collect());
        assert!((cells(Some(Radius::Frames(5)), &short) - 45.0 * 100.0 * 19.0).abs() < 1.0);
    }
}
