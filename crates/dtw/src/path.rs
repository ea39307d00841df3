//! One warping path, and the average of several series along theirs.

use ndarray::{Array2, ArrayView2, Axis};

use crate::band::Band;
use crate::settings::Radius;

/// The barycentre is realigned at most so many times, in case its paths never settle.
const MAX_ROUNDS: usize = 10;

/// The pairs of frames on the cheapest path within the band. It holds the whole cost matrix.
pub fn path(a: ArrayView2<f64>, b: ArrayView2<f64>, radius: Option<Radius>) -> Vec<(usize, usize)> {
    let band = Band::new(a.nrows(), b.nrows(), radius);
    let by_channel = b.t().as_standard_layout().into_owned();
    // The totals have a border above and to the left, so that no cell is a special case.
    let width = b.nrows() + 1;
    let mut totals = vec![f64::INFINITY; (a.nrows() + 1) * width];
    totals[0] = 0.0;
    for (row, frame) in a.rows().into_iter().enumerate() {
        let (above, current) = totals[row * width..][..2 * width].split_at_mut(width);
        let columns = band.columns(row, b.nrows());
        current[1..][columns.clone()].fill(0.0);
        for (value, others) in frame.iter().zip(by_channel.rows()) {
            let others = others.to_slice().expect("it is row-major");
            current[1..]
                .iter_mut()
                .zip(others)
                .for_each(|(cost, other)| *cost += (value - other).powi(2));
        }
        for column in columns.start + 1..=columns.end {
            let before = above[column - 1].min(above[column]);
            current[column] +=
                if current[column - 1] < before { current[column - 1] } else { before };
        }
    }
    let steps = std::iter::successors(Some((a.nrows() - 1, b.nrows() - 1)), |&(i, j)| {
        let moves = [(1, 1), (1, 0), (0, 1)].into_iter().filter(|&(up, left)| up <= i && left <= j);
        let total = |&(i, j): &(usize, usize)| totals[(i + 1) * width + j + 1];
        moves.map(|(up, left)| (i - up, j - left)).min_by(|a, b| total(a).total_cmp(&total(b)))
    });
    let mut steps: Vec<_> = steps.collect();
    steps.reverse();
    steps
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
            let mut steps = Array2::from_shape_simple_fn((random.random_range(1..20), 2), || {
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
