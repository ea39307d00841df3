//! Pattern association after Hoffmann, "Unsupervised Learning of Visuomotor Associations" (2005).
//!
//! A potential is low where the training patterns lie. It scores how unusual a pattern is, and its
//! minimum over some components completes the pattern from the others. Patterns are the rows of a
//! matrix, and NaN marks a component to complete.
//!
//! ```
//! use ndarray::array;
//! use nnksc_associate::{Kernel, Planar, Potential, Solver, Start, Width, sine};
//! use nnksc_core::Seed;
//!
//! let patterns = Planar::Sine.generate(850, Seed(0));
//! let kernel = Kernel::Gaussian(Width(0.3));
//! let potential = Potential::fit(patterns.view(), kernel, 15, Solver::Lanczos, Seed(0))?;
//! let recalled = potential.recall(array![[1.5, f64::NAN]].view(), patterns.view(), Start::Near);
//! assert!((recalled[[0, 1]] - sine(1.5)).abs() < 0.1);
//! # Ok::<(), nnksc_core::Error>(())
//! ```

pub mod arm;
mod arrays;
mod associator;
mod choose;
mod cylinder;
mod descent;
mod expansion;
mod kernel;
mod kmeans;
mod landmarks;
mod ngpca;
mod planar;
mod potential;
mod recall;
mod reduce;
mod scaling;

pub use associator::{Associator, Fitted};
pub use choose::{Choice, choose};
pub use cylinder::Cylinder;
pub use kernel::{Kernel, Width};
pub use ngpca::{Mixture, Schedule, Unit};
pub use nnksc_gram::Solver;
pub use planar::{Planar, Region, sine};
pub use potential::Potential;
pub use recall::{Start, copy_nearest};
pub use reduce::Placement;
pub use scaling::Scaling;

#[cfg(test)]
mod tests;
