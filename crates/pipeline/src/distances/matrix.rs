//! One view's distances in memory.

use std::borrow::Cow;

use nnksc_core::{DistanceMatrix, DistanceRows};

/// The distances among a study's samples. Copies of a sample share one row.
#[derive(Clone)]
pub struct Matrix<'a> {
    pub(super) among_series: Cow<'a, DistanceMatrix>,
    /// The row of each sample.
    pub(super) series_of: Vec<usize>,
}

impl Matrix<'_> {
    pub fn select(&self, rows: &[usize], columns: &[usize]) -> DistanceRows {
        let series_of = |samples: &[usize]| -> Vec<_> {
            samples.iter().map(|&sample| self.series_of[sample]).collect()
        };
        self.among_series.select(&series_of(rows), &series_of(columns))
    }
}
