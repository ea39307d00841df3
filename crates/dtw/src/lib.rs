//! Exact dynamic time warping, between whole series or from a query to a part of one.
//!
//! Aligning two frames costs their squared Euclidean distance. With steps right, down and
//! diagonal, `C[i][j] = cost(i, j) + min(C[i-1][j], C[i][j-1], C[i-1][j-1])`, and the distance is
//! the square root of the last cell: `[0, 0]` against `[3, 4]` gives 5.
//!
//! A distance depends on its two series and the [`Settings`] alone. It has the same bits in
//! either order, in any block and at any SIMD [`Level`], which is what lets caches be shared.
//!
//! It is slower where a block has few and short columns, which leaves lanes idle, and where series
//! lie so far from 0 that a pair has to be computed twice to keep its digits.
//!
//! ```
//! use ndarray::array;
//! use nnksc_dtw::{Level, Settings, matrix};
//!
//! let a = array![[0.0], [0.0]];
//! let b = array![[3.0], [4.0]];
//! let series = [a.view(), b.view()];
//! let distances = matrix(&series, None, Settings::default(), Level::fastest(), &nnksc_core::Silent)?;
//! assert_eq!(distances.view(), array![[0.0, 5.0], [5.0, 0.0]]);
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod band;
mod batch;
mod blocks;
mod form;
mod kernel;
mod level;
mod matrix;
mod narrow;
pub mod oracle;
mod pairwise;
mod path;
mod real;
mod series;
mod settings;
mod subsequence;
mod task;
mod wavefront;

pub use blocks::{distances, is_quick, work};
pub use level::Level;
pub use matrix::matrix;
pub use path::{Barycentre, path};
pub use settings::{Precision, Radius, Settings, Warping};
pub use subsequence::{Occurrence, occurrences};

#[cfg(test)]
mod tests;
