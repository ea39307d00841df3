//! Distances from new samples to known ones, with no cache.

use ndarray::{Array2, ArrayView2};
use nnksc_core::{Channel, DistanceRows, Silent};
use nnksc_dtw::{Level, Settings};
use nnksc_segment::Treatment;
use rayon::prelude::*;

/// Fewer samples than this would not repay handing them to another thread.
const SAMPLES_PER_TASK: usize = 32;

/// The root of the weighted sum of the views' distances. The Gaussian then falls with that sum, not
/// with its square, so that no one view can push a pair apart. With no factors, the one view is
/// taken as it is. A view whose factor is 0 is not asked for, unless all are.
pub fn combine(factors: &[f64], of_view: impl Fn(usize) -> DistanceRows) -> DistanceRows {
    let used = factors.iter().enumerate().filter(|&(_, &factor)| factor > 0.0);
    let parts = used.map(|(view, &factor)| of_view(view).into_array() * factor);
    match parts.reduce(|sum, part| sum + part) {
        Some(sum) => DistanceRows::new(sum.mapv_into(f64::sqrt)),
        None => of_view(0),
    }
}

/// Computes DTW distances in each of a model's views.
#[derive(Clone, Copy)]
pub struct Comparer<'a> {
    pub channels: &'a [Channel],
    pub views: &'a [(Treatment, Settings)],
    pub level: Level,
}

impl Comparer<'_> {
    /// For each view, the samples as it sees them.
    pub fn treated(self, samples: &[ArrayView2<f64>]) -> Vec<Vec<Array2<f64>>> {
        let of_view = |(treatment, _): &(Treatment, Settings)| {
            samples
                .par_iter()
                .with_min_len(SAMPLES_PER_TASK)
                .map(|sample| treatment.apply(sample.view(), self.channels).into_owned())
                .collect()
        };
        self.views.par_iter().with_max_len(1).map(of_view).collect()
    }

    /// For each view, the distances from `rows` to `columns`, which are already treated. They have
    /// the bits that the cache would hold.
    pub fn distances(
        self,
        rows: &[ArrayView2<f64>],
        columns: &[Vec<Array2<f64>>],
    ) -> Vec<DistanceRows> {
        let views = self.views.par_iter().zip(self.treated(rows)).zip(columns).with_max_len(1);
        let distances = views.map(|((&(_, settings), rows), columns)| {
            let series: Vec<_> = rows.iter().chain(columns).map(|series| series.view()).collect();
            nnksc_dtw::matrix(&series, Some(rows.len()), settings, self.level, &Silent)
                .expect("nothing can stop it")
        });
        distances.collect()
    }
}
