//! One warping path, and the average of several series along theirs.

use std::array;
use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis, s};
use nnksc_core::vectorized;

use crate::band::Band;
use crate::settings::Radius;

/// The barycentre is realigned at most so many times, in case its paths never settle.
const MAX_ROUNDS: usize = 10;
/// So many cells are computed together. Those of one antidiagonal do not wait for each other.
const BLOCK: usize = 16;
/// A cell is reached from the one before it in the first series, in the second, or in both.
const FROM_ABOVE: u8 = 1;
const FROM_LEFT: u8 = 2;
const FROM_BOTH: u8 = FROM_ABOVE | FROM_LEFT;

/// The pairs of frames on the cheapest path within the band. It holds a byte for each cell.
pub fn path(a: ArrayView2<f64>, b: ArrayView2<f64>, radius: Option<Radius>) -> Vec<(usize, usize)> {
    let moves = vectorized(
        #[inline(always)]
        || Moves::new(a, b, Band::new(a.nrows(), b.nrows(), radius)),
    );
    let before = |&(row, column): &(usize, usize)| match (row, column) {
        (0, _) => Some((0, column.checked_sub(1)?)),
        (_, 0) => Some((row - 1, 0)),
        _ => {
            let from = moves.at(row, column);
            Some((row - usize::from(from != FROM_LEFT), column - usize::from(from != FROM_ABOVE)))
        }
    };
    let last = (a.nrows() - 1, b.nrows() - 1);
    let mut steps: Vec<_> = std::iter::successors(Some(last), before).collect();
    steps.reverse();
    steps
}

/// From where each cell is best reached.
struct Moves {
    antidiagonals: Vec<Antidiagonal>,
    moves: Vec<u8>,
}

struct Antidiagonal {
    /// The rows of its cells that lie in the band.
    rows: Range<usize>,
    /// Where their moves begin.
    offset: usize,
}

impl Moves {
    #[inline(always)]
    fn new(a: ArrayView2<f64>, b: ArrayView2<f64>, band: Band) -> Self {
        let (height, width) = (a.nrows(), b.nrows());
        // With the second series reversed, both run forwards along an antidiagonal.
        let (a, b) = (padded_channels(a), padded_channels(b.slice(s![..;-1, ..])));
        // Each has a total for the row above the first, so that no cell is a special case.
        let [mut older, mut old, mut new] =
            array::from_fn(|_| vec![f64::INFINITY; height + BLOCK + 1]);
        older[0] = 0.0;
        let (mut antidiagonals, mut moves, mut rows) = (Vec::new(), Vec::new(), 0..0);
        for sum in 0..height + width - 1 {
            let columns = |row: usize| band.columns(row, width);
            rows.start += usize::from(rows.start + columns(rows.start).end <= sum);
            rows.end += usize::from(rows.end < height && rows.end + columns(rows.end).start <= sum);
            antidiagonals.push(Antidiagonal { rows: rows.clone(), offset: moves.len() });
            for row in rows.clone().step_by(BLOCK) {
                let mut totals = [0.0; BLOCK];
                for (a, b) in a.chunks_exact(height + BLOCK).zip(b.chunks_exact(width + BLOCK)) {
                    let (a, b) = (block(a, row), block(b, row + width - 1 - sum));
                    for cell in 0..BLOCK {
                        totals[cell] += (a[cell] - b[cell]).powi(2);
                    }
                }
                let (both, above, left) =
                    (block(&older, row), block(&old, row), block(&old, row + 1));
                let mut from = [FROM_BOTH; BLOCK];
                for cell in 0..BLOCK {
                    let is_left = left[cell] < above[cell];
                    let side = if is_left { left[cell] } else { above[cell] };
                    let is_side = side < both[cell];
                    totals[cell] += if is_side { side } else { both[cell] };
                    let from_side = if is_left { FROM_LEFT } else { FROM_ABOVE };
                    from[cell] = if is_side { from_side } else { FROM_BOTH };
                }
                new[row + 1..][..BLOCK].copy_from_slice(&totals);
                moves.extend_from_slice(&from);
            }
            // The next two antidiagonals look at most one row beyond this one's.
            new[rows.start] = f64::INFINITY;
            new[rows.end + 1] = f64::INFINITY;
            (older, old, new) = (old, new, older);
        }
        Self { antidiagonals, moves }
    }

    /// Only costs that overflow can lead a path out of the band.
    fn at(&self, row: usize, column: usize) -> u8 {
        let Antidiagonal { rows, offset } = &self.antidiagonals[row + column];
        if rows.contains(&row) { self.moves[offset + row - rows.start] } else { FROM_BOTH }
    }
}

/// One channel after another, each with room for a last block.
fn padded_channels(series: ArrayView2<f64>) -> Vec<f64> {
    let mut channels = Array2::zeros((series.ncols(), series.nrows() + BLOCK));
    channels.slice_mut(s![.., ..series.nrows()]).assign(&series.t());
    let (values, _) = channels.into_raw_vec_and_offset();
    values
}

#[inline(always)]
fn block(values: &[f64], start: usize) -> &[f64; BLOCK] {
    values[start..].first_chunk().expect("there is room for a last block")
}

/// How some weighted series line up with their DTW barycentre (Petitjean, Ketterlin and Gançarski,
/// 2011). It has as many frames as the first of them.
pub struct Barycentre {
    /// For each series, its weight and its path from the barycentre's frames to the series'.
    paths: Vec<(f64, Vec<(usize, usize)>)>,
    frames: usize,
}

impl Barycentre {
    /// Aligns the series. There must be at least one, and the weights must be above 0.
    pub fn new(series: &[ArrayView2<f64>], weights: &[f64]) -> Self {
        let mut barycentre = Self { paths: Vec::new(), frames: series[0].nrows() };
        let mut centre = series[0].to_owned();
        for _ in 0..MAX_ROUNDS {
            let paths = series.iter().map(|member| path(centre.view(), *member, None));
            let paths = weights.iter().copied().zip(paths).collect();
            let before = std::mem::replace(&mut barycentre.paths, paths);
            if series.len() == 1 || before == barycentre.paths {
                break;
            }
            centre = barycentre.of(series);
        }
        barycentre
    }

    /// The average of series with the same frames as those that were aligned, but with any channels.
    pub fn of(&self, series: &[ArrayView2<f64>]) -> Array2<f64> {
        let mut sums = Array2::zeros((self.frames, series[0].ncols()));
        let mut weights = Array2::<f64>::zeros((self.frames, 1));
        for (member, (weight, path)) in series.iter().zip(&self.paths) {
            for &(frame, matched) in path {
                sums.index_axis_mut(Axis(0), frame).scaled_add(*weight, &member.row(matched));
                weights[[frame, 0]] += weight;
            }
        }
        sums / weights
    }
}

#[cfg(test)]
mod tests {
    use nnksc_core::{Seed, Silent};
    use rand::RngExt;

    use super::*;
    use crate::{Level, Settings, matrix, oracle};

    fn walks(seed: u64) -> Vec<Array2<f64>> {
        let mut random = Seed(seed).generator();
        let mut walk = |_| {
            let mut steps = Array2::from_shape_simple_fn((random.random_range(1..50), 2), || {
                random.random_range(-1.0..1.0)
            });
            steps.accumulate_axis_inplace(Axis(0), |before, value| *value += before);
            steps
        };
        (0..3).map(&mut walk).collect()
    }

    #[test]
    fn the_path_costs_what_the_matrix_holds_in_any_band() {
        let radii = [None, Some(Radius::Frames(0)), Some(Radius::Percent(20))];
        for (series, radius) in (0..90).map(walks).zip(radii.into_iter().cycle()) {
            let (a, b) = (series[0].view(), series[1].view());
            let settings = Settings { radius, ..Settings::default() };
            let cost: f64 =
                path(a, b, radius).iter().map(|&(i, j)| (&a.row(i) - &b.row(j)).pow2().sum()).sum();
            assert!((cost - oracle::cost(a, b, settings).0).abs() < 1e-9);
            let stored = matrix(&[a, b], None, settings, Level::fastest(), &Silent).unwrap();
            assert!((cost.sqrt() - stored.view()[[0, 1]]).abs() < 1e-9);
        }
    }

    #[test]
    fn the_barycentre_is_nearer_to_all_than_its_start_and_follows_the_weights() {
        for series in (0..50).map(walks) {
            let views: Vec<_> = series.iter().map(|walk| walk.view()).collect();
            let weights = [0.5, 0.3, 0.2];
            let cost = |centre: ArrayView2<f64>| {
                views
                    .iter()
                    .zip(weights)
                    .map(|(walk, weight)| {
                        weight * oracle::cost(centre, *walk, Settings::default()).0
                    })
                    .sum::<f64>()
            };
            assert!(cost(Barycentre::new(&views, &weights).of(&views).view()) < cost(views[0]));
        }
        let [low, high] = [0.0, 4.0].map(|value| Array2::from_elem((3, 1), value));
        let views = [low.view(), high.view()];
        assert_eq!(
            Barycentre::new(&views, &[0.75, 0.25]).of(&views),
            Array2::from_elem((3, 1), 1.0)
        );
    }
}
