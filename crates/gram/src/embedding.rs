//! Coordinates for samples that are known by their DTW distances to some landmarks.

use ndarray::{Array1, Array2, Axis};
use nnksc_core::DistanceRows;

use crate::bandwidth::mean_between_pairs;
use crate::dense;

/// An eigenvalue below this share of the largest may be the rounding of distances in f32.
const KEPT_ABOVE: f64 = 1e-6;

/// Nyström's map under the kernel `exp(-Σ factor · d)`, summed over the views.
#[derive(Clone, Debug, PartialEq)]
pub struct Embedding {
    pub factors: Vec<f64>,
    /// Coordinates × landmarks.
    pub axes: Array2<f64>,
}

impl Embedding {
    /// `among` has each view's distances among the landmarks.
    pub fn fit(among: &[DistanceRows]) -> Self {
        let factor = |distances: &DistanceRows| {
            let factor = 1.0 / (among.len() as f64 * mean_between_pairs(distances.view()));
            if factor.is_normal() { factor } else { 0.0 }
        };
        let factors = among.iter().map(factor).collect();
        let landmarks = among[0].view().ncols();
        let mut embedding = Self { factors, axes: Array2::zeros((0, landmarks)) };
        // DTW is no metric. The most negative eigenvalue tells how large such noise gets, and
        // whitening would blow the positive half of it up.
        let kept = |negated: &Array1<f64>| {
            let noise = negated[landmarks - 1].max(-KEPT_ABOVE * negated[0]);
            negated.iter().take_while(|&&value| -value > noise).count()
        };
        let eigenpairs = (landmarks > 1).then(|| dense::eigen(-embedding.kernel(among), kept));
        if let Some((negated, mut vectors)) = eigenpairs.flatten() {
            dense::fix_signs(&mut vectors);
            for (mut vector, value) in vectors.axis_iter_mut(Axis(0)).zip(negated) {
                vector /= (-value).sqrt();
            }
            embedding.axes = vectors;
        }
        embedding
    }

    /// Samples × coordinates, from each view's distances to the landmarks.
    pub fn coordinates(&self, to_landmarks: &[DistanceRows]) -> Array2<f64> {
        dense::product(self.kernel(to_landmarks).view(), self.axes.t())
    }

    fn kernel(&self, views: &[DistanceRows]) -> Array2<f64> {
        let mut exponents = Array2::zeros(views[0].view().dim());
        for (distances, factor) in views.iter().zip(&self.factors) {
            exponents.scaled_add(-factor, &distances.view());
        }
        exponents.mapv_into(f64::exp)
    }
}
