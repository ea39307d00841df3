//! Distances from new samples to known ones, with no cache.

use ndarray::ArrayView2;
use nnksc_core::{Channel, DistanceRows, Silent};
use nnksc_dtw::{Level, Settings};
use nnksc_segment::Treatment;
use rayon::prelude::*;

/// The root of the weighted sum of the views' distances. The Gaussian then falls with that sum, not
/// with its square, so that no one view can push a pair apart. With no factors, the one view is
/// taken as it is. A view whose factor is 0 is not asked for, unless all are.
pub fn combine(factors: &[f64], of_view: impl Fn(usize) -> DistanceRows) -> DistanceRows {
    let used = factors.iter().enumerate().filter(|own| *own.1 > 0.0);
    let parts = used.map(|(view, &factor)| of_view(view).into_array() * factor);
    match parts.reduce(|sum, own| sum + own) {
        Some(sum) => DistanceRows::new(sum.mapv_into(f64::sqrt)),
        None => of_view(0),
    }
}

#[derive(Clone, Copy)]
pub struct Comparer<'a> {
    pub channels: &'a [Channel],
    pub views: &'a [(Treatment, Settings)],
    pub level: Level,
}

impl Comparer<'_> {
    /// For each view. They have the bits that the cache would hold.
    pub fn distances(
        self,
        rows: &[ArrayView2<f64>],
        columns: &[ArrayView2<f64>],
    ) -> Vec<DistanceRows> {
        let of_view = |&(treatment, settings): &(Treatment, Settings)| {
            let all = rows.iter().map(|own| own.view()).chain(columns.iter().map(|own| own.view()));
            let series: Vec<_> = all.map(|own| treatment.apply(own, self.channels)).collect();
            let series: Vec<_> = series.iter().map(|own| own.view()).collect();
            nnksc_dtw::matrix(&series, Some(rows.len()), settings, self.level, &Silent)
                .expect("nothing can stop it")
        };
        self.views.par_iter().with_max_len(1).map(of_view).collect()
    }
}
