//! Finds each repetition of a movement.
//!
//! Several stretches are guessed to be one cycle: from the lags at which the movement comes back to
//! itself, and from its excursions out of rest. Each becomes a template, which the whole movement is
//! matched to at any pace, and with any pauses. The shortest template that explains the movement
//! gives the cycles. Where no template fits, as for a single repetition, each clear excursion is one.
//!
//! ```
//! let knee = |frame: usize| 1.0 - (frame as f64 * std::f64::consts::TAU / 50.0).cos();
//! let values = ndarray::Array2::from_shape_fn((500, 1), |(frame, _)| knee(frame));
//! assert_eq!(nnksc_cycles::find(values.view(), &[0], None).cycles.len(), 10);
//! ```

mod attempts;
mod bounds;
mod excursions;
mod fit;
mod frames;
mod pose;
mod rhythm;
mod ripple;
mod search;
mod template;
mod turns;

pub use attempts::find;
pub use bounds::{Cycle, Found};

#[cfg(test)]
mod tests;
