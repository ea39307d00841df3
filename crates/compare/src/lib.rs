//! Where movements differ: in which channel, in which phase, and by how much.
//!
//! A *phase* is a moment of the movement, from its start to its end. A [`Template`] puts every
//! recording on the same [`PHASES`] phases, and is made without labels.

mod angles;
mod curves;
mod shape;
mod stretch;
mod template;
mod warp;
mod words;

pub use angles::{bring_near, unit_of};
pub use curves::{PHASES, share_of};
pub use shape::Shape;
pub use stretch::{Stretch, stretches};
pub use template::{Aligned, Alignment, Template};
pub use words::amount;
