//! Where movements differ: in which channel, in which phase, and by how much.
//!
//! A *phase* is a moment of the movement, from its start to its end. A [`Template`] puts every
//! recording on the same [`PHASES`] phases, and is made without labels. [`compare`] then tests two
//! classes against each other, by permuting the labels of whole people.
//!
//! ```
//! use ndarray::Array2;
//! use nnksc_compare::{Member, Settings, compare};
//! use nnksc_core::{Channel, Silent};
//!
//! let knee = |take: usize| Array2::from_elem((50, 1), (take / 2 + 10 * (take % 2)) as f64);
//! let takes: Vec<_> = (0..16).map(knee).collect();
//! let member = |take: usize| Member { values: takes[take].view(), class: take % 2, unit: take / 2, rate: None };
//! let members: Vec<_> = (0..16).map(member).collect();
//! let comparison = compare(&members, &[Channel::new("knee", "deg")], Settings::default(), &Silent)?;
//! assert_eq!(comparison.size.differences[0].difference.round(), 10.0);
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod angles;
mod classes;
mod comparison;
mod correction;
mod curves;
mod design;
mod measure;
mod shape;
mod statistic;
mod stretch;
mod template;
mod units;
mod warp;
mod words;

pub use angles::{bring_near, unit_of, unwrap_near};
pub use classes::{Member, Settings, USUAL_PERMUTATIONS, compare};
pub use comparison::{
    Comparison, Curves, Difference, DurationDifference, Findings, PermutationTest,
};
pub use correction::LEVEL;
pub use curves::{PHASES, share_of};
pub use design::Design;
pub use shape::Shape;
pub use stretch::{Stretch, stretches};
pub use template::{Aligned, Alignment, Template};
pub use words::amount;

#[cfg(test)]
mod tests;
