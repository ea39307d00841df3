//! From distances to a positive semi-definite Gaussian kernel, and its principal components.
//!
//! DTW is not a metric, so `K = exp(-d²/σ)` can have negative eigenvalues. A [`GramMap`] holds σ
//! and the eigenvectors that are clipped away. It is fitted on training rows alone, and gives
//! both their matrix `K₊` and the rows of new samples.
//!
//! ```
//! use nnksc_core::DistanceRows;
//! use nnksc_gram::{Bandwidth, GramMap};
//!
//! // Among [0], [1] and [1, 1, 1, 1], which break the triangle inequality.
//! let distances = DistanceRows::new(ndarray::array![[0., 1., 2.], [1., 0., 0.], [2., 0., 0.]]);
//! let map = GramMap::fit(&distances, Bandwidth { sigma: Some(1.0), sigma_scale: 1.0 })?;
//! assert_eq!(map.negative_count(), 1);
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod bandwidth;
pub mod dense;
mod embedding;
mod leading;
mod map;
mod once;
mod pca;
mod power;
mod tridiagonal;
mod whitening;

pub use bandwidth::{Bandwidth, mean_between_pairs};
pub use embedding::Embedding;
pub use map::GramMap;
pub use once::computed_once;
pub use pca::{KernelPca, Solver};
pub use whitening::{Scatter, Span, Whitening};

#[cfg(test)]
mod tests;
