//! What whole-series DTW cannot see: textures, short shapes wherever they occur, and duration.
//!
//! A [`FeatureMap`] is fitted on training recordings, and turns a recording of any length into one
//! vector. Its convolutions follow MiniRocket and Hydra (Dempster et al. 2021 and 2023), and its
//! shapelets the random dilated ones of Guillaume et al. (2022).
//!
//! ```
//! use ndarray::Array2;
//! use nnksc_features::{FeatureMap, Training};
//!
//! let wave = |pace: f64| Array2::from_shape_fn((60, 1), |(frame, _)| (pace * frame as f64).sin());
//! let waves = [0.20, 0.21, 0.9, 0.91].map(wave);
//! let recordings = waves.each_ref().map(|values| values.view());
//! let training = Training { recordings: &recordings, order: &[0, 1, 2, 3], turns: &[None], classes: None };
//! let (_, vectors) = FeatureMap::fit(training);
//! let likeness = |other| vectors.row(0).dot(&vectors.row(other));
//! assert!(likeness(1) > likeness(2));
//! ```

mod bands;
mod bank;
mod draw;
mod duration;
mod lanes;
mod map;
mod pool;
mod reliance;
mod respond;
mod signal;
mod weighting;

pub use bands::{Band, Spectra, telling_band};
pub use map::{FeatureMap, Training};
pub use reliance::{FeatureShares, Piece};

#[cfg(test)]
mod tests;
