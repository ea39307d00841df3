//! Pattern association after Hoffmann, "Unsupervised Learning of Visuomotor Associations" (2005).
//!
//! A potential is low where the training patterns lie. It scores how unusual a pattern is, and its
//! minimum over some components completes the pattern from the others. Patterns are the rows of a
//! matrix, and NaN marks a component to complete.

pub mod arm;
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
