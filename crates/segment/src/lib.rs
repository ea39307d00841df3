//! Turns recordings into the series that DTW compares: prepares them, cuts them, and scales each
//! segment.
//!
//! No value of one recording enters another's. That is why a distance can be shared between
//! splits, and between studies. A study as a whole settles only which channels it has, their
//! units, its rate and its vertical axis.

mod cut;
mod normalize;
mod prepare;
mod series;

pub use cut::{Cutting, Method};
pub use normalize::Normalize;
pub use prepare::{Body, Bone, Fault, Figure, Pose, Preparation, Report, Standard};
pub use series::{Treatment, recentred, thinned};
