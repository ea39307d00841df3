//! Features whose products fall as two recordings' lengths part.

use serde::{Deserialize, Serialize};

/// So many bells lie side by side over the logarithms of the lengths.
pub(crate) const BELLS: usize = 12;
/// The bells' centres are so many widths apart.
const SPACING: f64 = 0.7;
/// Lengths that differ by much less than this share are alike, however little training's vary.
const MIN_WIDTH: f64 = 0.1;

/// The logarithms of the training lengths.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Durations {
    mean: f64,
    width: f64,
}

impl Durations {
    pub fn fit(lengths: &[usize]) -> Self {
        let logarithms = || lengths.iter().map(|&frames| (frames as f64).ln());
        let count = lengths.len() as f64;
        let mean = logarithms().sum::<f64>() / count;
        let variance = logarithms().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
        Self { mean, width: variance.sqrt().max(MIN_WIDTH) }
    }

    /// A length beyond the outer bells counts as theirs.
    pub fn features(self, frames: usize) -> [f32; BELLS] {
        let outermost = SPACING * (BELLS - 1) as f64 / 2.0;
        let place = (((frames as f64).ln() - self.mean) / self.width).clamp(-outermost, outermost);
        let height = |bell: usize| (-(place + outermost - SPACING * bell as f64).powi(2)).exp();
        std::array::from_fn(|bell| height(bell) as f32)
    }
}
