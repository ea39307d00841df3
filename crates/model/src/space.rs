//! The default model's distance: one Euclidean space of shape, texture, shapelets and duration.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use nnksc_core::DistanceRows;
use nnksc_gram::dense::product;
use nnksc_gram::{Embedding, mean_between_pairs};

/// The shapes' share of the mean squared distance between references. The features have the rest.
const SHAPE_SHARE: f64 = 0.22;

/// A smaller mean squared distance may be the rounding of features in f32.
const ALIKE_BELOW: f64 = 1e-5;

#[derive(Clone, Debug, PartialEq)]
pub struct Space {
    /// The references that DTW compares with, by their positions among all references.
    pub landmarks: Vec<usize>,
    pub embedding: Embedding,
    /// References × the coordinates of their shapes.
    pub shapes: Array2<f64>,
    /// The factor on the squared distances between features.
    pub feature_factor: f64,
}

impl Space {
    /// `to_landmarks` has each DTW view's distances from the references, and `features` the
    /// distances among the references' features.
    pub fn fit(
        landmarks: Vec<usize>,
        to_landmarks: &[DistanceRows],
        features: &DistanceRows,
    ) -> Self {
        let among_landmarks =
            |view: &DistanceRows| DistanceRows::new(view.view().select(Axis(0), &landmarks));
        let mut embedding =
            Embedding::fit(&Vec::from_iter(to_landmarks.iter().map(among_landmarks)));
        let mut shapes = embedding.coordinates(to_landmarks);
        // A part in which the references do not differ has no say.
        let factor = |share: f64, mean_square: f64| {
            if mean_square > ALIKE_BELOW { share / mean_square } else { 0.0 }
        };
        let scale = factor(SHAPE_SHARE, 2.0 * shapes.var_axis(Axis(0), 1.0).sum()).sqrt();
        embedding.axes *= scale;
        shapes *= scale;
        let mean_square = mean_between_pairs(features.view().pow2().view());
        let feature_factor = factor(1.0 - SHAPE_SHARE, mean_square);
        Self { landmarks, embedding, shapes, feature_factor }
    }

    /// The distances from samples to the references. They are rounded to f32, as the cache holds them.
    pub fn distances(&self, to_landmarks: &[DistanceRows], features: DistanceRows) -> DistanceRows {
        let shapes = self.embedding.coordinates(to_landmarks);
        let products = product(shapes.view(), self.shapes.t());
        let reference_squares = squared_lengths(self.shapes.view());
        let mut distances = features.into_array();
        let rows = distances.rows_mut().into_iter().zip(products.rows());
        for ((row, products), square) in rows.zip(squared_lengths(shapes.view())) {
            ndarray::azip!((distance in row, product in products, other in &reference_squares) {
                let of_shapes = (square + other - 2.0 * product).max(0.0);
                let of_features = self.feature_factor * *distance * *distance;
                *distance = f64::from(((of_shapes + of_features) as f32).sqrt());
            });
        }
        DistanceRows::new(distances)
    }
}

pub(crate) fn squared_lengths<T: ndarray::LinalgScalar>(rows: ArrayView2<T>) -> Array1<T> {
    rows.rows().into_iter().map(|row| row.dot(&row)).collect()
}
