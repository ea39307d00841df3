//! A run's scores over all its splits.

mod figures;

pub use figures::{Figures, ResultRow, Series};
