//! Distances between recordings' features.

use ndarray::{Array2, ArrayView2, Axis, CowArray, Ix2};
use nnksc_core::{Channel, DistanceRows};
use nnksc_features::{FeatureMap, Training};
use nnksc_gram::dense::{single_gram_matrix, single_row_products};
use nnksc_segment::recentred;
use rayon::prelude::*;

use crate::space::squared_lengths;

/// One task's share of the samples. Their vectors stay in the processor's cache.
const SAMPLES_PER_TASK: usize = 192;
/// The rows of a product are made up to a multiple of this. Fewer would take another way through
/// faer, and a sample's last bits would then depend on its batch.
const ROW_STEP: usize = 16;

/// A feature map with the vectors of the references.
#[derive(Clone, Copy)]
pub struct FeatureComparer<'a> {
    pub channels: &'a [Channel],
    pub map: &'a FeatureMap,
    pub references: ArrayView2<'a, f32>,
}

/// Gives the map and the references' vectors. `order` and `classes` are as [`Training`] has them.
pub fn fit_features(
    channels: &[Channel],
    references: &[ArrayView2<f64>],
    order: &[usize],
    classes: Option<&[usize]>,
) -> (FeatureMap, Array2<f32>) {
    let turns: Vec<_> = channels.iter().map(|channel| channel.kind.turn()).collect();
    let moved = all_recentred(references, channels);
    let recordings: Vec<_> = moved.iter().map(|values| values.view()).collect();
    FeatureMap::fit(Training { recordings: &recordings, order, turns: &turns, classes })
}

/// Each sample's vector in a row. Rows of zeros follow, up to `rows`.
pub fn feature_vectors(
    map: &FeatureMap,
    channels: &[Channel],
    samples: &[ArrayView2<f64>],
    rows: usize,
) -> Array2<f32> {
    let moved = all_recentred(samples, channels);
    map.vectors(&Vec::from_iter(moved.iter().map(|values| values.view())), rows)
}

fn all_recentred<'a>(
    samples: &[ArrayView2<'a, f64>],
    channels: &[Channel],
) -> Vec<CowArray<'a, f64, Ix2>> {
    samples.par_iter().map(|&values| recentred(values, channels)).collect()
}

impl FeatureComparer<'_> {
    /// They have the bits that [`Self::distances`] gives, so the diagonal is 0 only up to rounding.
    pub fn among_references(self) -> DistanceRows {
        let products = single_gram_matrix(self.references);
        let squares = squared_lengths(self.references);
        DistanceRows::new(Array2::from_shape_fn(products.dim(), |(a, b)| {
            distance(squares[a] + squares[b], products[[a, b]])
        }))
    }

    /// The distances from samples to the references.
    pub fn distances(self, samples: &[ArrayView2<f64>]) -> DistanceRows {
        let reference_squares = squared_lengths(self.references);
        let mut distances = Array2::zeros((samples.len(), self.references.nrows()));
        let shares: Vec<_> = distances.axis_chunks_iter_mut(Axis(0), SAMPLES_PER_TASK).collect();
        let tasks = shares.into_par_iter().zip(samples.par_chunks(SAMPLES_PER_TASK));
        tasks.with_max_len(1).for_each(|(mut distances, samples)| {
            let rows = samples.len().next_multiple_of(ROW_STEP);
            let vectors = feature_vectors(self.map, self.channels, samples, rows);
            let products = single_row_products(vectors.view(), self.references);
            let rows = distances.rows_mut().into_iter().zip(products.rows());
            for ((row, products), square) in rows.zip(squared_lengths(vectors.view())) {
                ndarray::azip!((cell in row, &product in products, other in &reference_squares) {
                    *cell = distance(square + other, product);
                });
            }
        });
        DistanceRows::new(distances)
    }
}

fn distance(squares: f32, product: f32) -> f64 {
    f64::from((squares - 2.0 * product).max(0.0).sqrt())
}
