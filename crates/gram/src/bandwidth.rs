//! The choice of the Gaussian's width.

use ndarray::ArrayView2;
use nnksc_core::{DistanceRows, Error, OutOfRange, Result};

/// Below this kernel value to its nearest neighbour, a sample resembles nothing.
const ISOLATED_BELOW: f64 = 1e-6;

/// How the σ of `exp(-d²/σ)` is chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bandwidth {
    /// A fixed σ, in place of 2 · (mean training distance)².
    pub sigma: Option<f64>,
    /// A factor on σ, whether that is fixed or not.
    pub sigma_scale: f64,
}

impl Default for Bandwidth {
    fn default() -> Self {
        Self { sigma: None, sigma_scale: 1.0 }
    }
}

impl Bandwidth {
    pub fn check(self) -> Result<(), OutOfRange> {
        let positive = |value: f64| value > 0.0 && value.is_finite();
        OutOfRange::check(&[
            ("sigma", self.sigma.is_none_or(positive), "a number above 0"),
            ("sigma_scale", positive(self.sigma_scale), "a number above 0"),
        ])
    }

    /// Refuses a σ that would leave the kernel with nothing to tell samples apart by.
    pub(crate) fn sigma(self, train: &DistanceRows) -> Result<f64> {
        let distances = train.view();
        let count = distances.nrows();
        let mean = mean_between_pairs(distances);
        if count < 2 || mean * mean == 0.0 {
            return Err(Error::new(
                "the training recordings are all at distance 0 from each other",
                "check that they differ; z-scores turn every constant channel into 0",
            ));
        }
        let usual = 2.0 * mean * mean;
        let sigma = self.sigma.unwrap_or(usual) * self.sigma_scale;

        let nearest = distances.rows().into_iter().enumerate().map(|(row, distances)| {
            let others = distances.iter().enumerate().filter(|&(column, _)| column != row);
            others.fold(f64::INFINITY, |nearest, (_, &distance)| nearest.min(distance))
        });
        let isolated = nearest.filter(|distance| {
            sigma == 0.0 || (-distance * distance / sigma).exp() < ISOLATED_BELOW
        });
        let fault = if 2 * isolated.count() > count {
            "so small that the kernel is the identity"
        } else if usual / sigma < ISOLATED_BELOW {
            "so large that the kernel is constant"
        } else {
            return Ok(sigma);
        };
        Err(Error::new(
            format!("σ = {} is {fault}: the typical distance is {}", short(sigma), short(mean)),
            format!("leave out gram.sigma and gram.sigma_scale to get σ = {}", short(usual)),
        ))
    }
}

/// The mean over the pairs of a square matrix, whose diagonal is 0.
pub fn mean_between_pairs(square: ArrayView2<f64>) -> f64 {
    let count = square.nrows();
    square.sum() / (count * count.saturating_sub(1)) as f64
}

/// Writes a number with four significant digits.
fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    format!("{rounded:?}").trim_end_matches(".0").to_owned()
}
