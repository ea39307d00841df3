//! How one recording departs from a class: where, by how much, and how unusual that is.
//!
//! A [`Norm`] is made of the class's recordings alone. They come in *units*, such as people, and all
//! that is called usual is measured on a unit that is held out from the others.
//!
//! ```
//! use ndarray::Array2;
//! use nnksc_conformity::Norm;
//!
//! let bend = |depth: f64| Array2::from_shape_fn((50, 1), |(frame, _)| depth * (frame as f64 / 15.6).sin());
//! let usual = [88.0, 89.0, 90.0, 91.0, 92.0].map(bend);
//! let channels = [nnksc_core::Channel::new("knee", "deg")];
//! let norm = Norm::fit(&usual.each_ref().map(|values| values.view()), &[0, 1, 2, 3, 4], &channels).unwrap();
//!
//! let shallow = norm.judge(bend(72.0).view());
//! assert!(shallow.conformity < 0.05);
//! assert!((shallow.deviations[0].difference + 18.0).abs() < 1.0);
//! ```

mod band;
mod calibration;
mod neighbours;
mod norm;
mod scales;
mod statistics;

pub use norm::{Departure, Deviation, MIN_RECORDINGS, Norm, Overlay};

#[cfg(test)]
mod tests;
