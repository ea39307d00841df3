//! Standardises each feature, and weighs it by how well it alone tells the classes apart.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

/// A feature is held within so many deviations, so that one that hardly varied cannot take over.
const MAX_DEVIATIONS: f32 = 3.0;
/// A feature with a smaller deviation varies by rounding alone.
const MIN_DEVIATION: f32 = 1e-5;
/// This share of the variance is added to that within classes, which bounds a weight.
const WITHIN_FLOOR: f32 = 0.05;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Weighting {
    means: Vec<f32>,
    /// One over each deviation, or 0 for a feature that does not vary.
    factors: Vec<f32>,
    weights: Vec<f32>,
}

impl Weighting {
    /// `features` has a row for each training recording.
    pub fn fit(features: ArrayView2<f32>, classes: Option<&[usize]>) -> Self {
        let count = features.nrows() as f32;
        // Measured from the first row, a constant feature is exactly 0.
        let origin = features.row(0);
        let class_count =
            classes.and_then(|classes| classes.iter().max()).map_or(1, |last| last + 1);
        let mut sizes = vec![0.0_f32; class_count];
        let mut sums = Array2::zeros((class_count, features.ncols()));
        let mut squares = Array1::<f32>::zeros(features.ncols());
        for (recording, row) in features.rows().into_iter().enumerate() {
            let class = classes.map_or(0, |classes| classes[recording]);
            sizes[class] += 1.0;
            ndarray::azip!((sum in sums.row_mut(class), square in &mut squares, value in row, origin in origin) {
                *sum += value - origin;
                *square += (value - origin).powi(2);
            });
        }
        let means: Array1<f32> = sums.sum_axis(Axis(0)) / count;
        let variances = squares / count - means.pow2();
        let factor = |variance: &f32| {
            if *variance > MIN_DEVIATION.powi(2) { variance.sqrt().recip() } else { 0.0 }
        };
        let factors = variances.map(factor);

        let mut between = Array1::<f32>::zeros(features.ncols());
        for (sum, &size) in sums.rows().into_iter().zip(&sizes).filter(|&(_, &size)| size > 0.0) {
            between.scaled_add(size / count, &((&sum / size - &means) * &factors).pow2());
        }
        let weight = |&between: &f32| match class_count {
            1 => 1.0,
            _ => (between / ((1.0 - between).max(0.0) + WITHIN_FLOOR)).sqrt(),
        };
        Self {
            means: (means + origin).to_vec(),
            factors: factors.to_vec(),
            weights: between.iter().map(weight).collect(),
        }
    }

    pub fn apply(&self, features: &mut [f32]) {
        let settings = self.means.iter().zip(&self.factors).zip(&self.weights);
        for (feature, ((mean, factor), weight)) in features.iter_mut().zip(settings) {
            *feature = weight * ((*feature - mean) * factor).clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS);
        }
    }

    pub fn fits(&self, width: usize) -> bool {
        [&self.means, &self.factors, &self.weights].iter().all(|list| list.len() == width)
    }
}
