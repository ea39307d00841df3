//! Exact dynamic time warping, vectorised across pairs.
//!
//! Aligning two frames costs their squared Euclidean distance. With steps right, down and
//! diagonal, `C[i][j] = cost(i, j) + min(C[i-1][j], C[i][j-1], C[i-1][j-1])`, and the distance is
//! the square root of the last cell: `[0, 0]` against `[3, 4]` gives 5.
//!
//! A distance depends on its two series and the [`Settings`] alone. It has the same bits in
//! either order, in any block and at any SIMD [`Level`], which is what lets caches be shared.
//!
//! It is slower where a block has fewer than eight columns, which leaves lanes idle, and where
//! series lie so far from 0 that a pair has to be computed twice to keep its digits.
//!
//! ```
//! use ndarray::array;
//! use nnksc_dtw::{Level, Settings, matrix};
//!
//! let (a, b) = (array![[0.0], [0.0]], array![[3.0], [4.0]]);
//! let series = [a.view(), b.view()];
//! let distances = matrix(&series, None, Settings::default(), Level::fastest(), &nnksc_core::Silent)?;
//! assert_eq!(distances.view(), array![[0.0, 5.0], [5.0, 0.0]]);
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod band;
mod batch;
mod blocks;
mod kernel;
mod level;
mod matrix;
pub mod oracle;
mod path;
mod real;
mod series;
mod task;

pub use blocks::{distances, is_quick, work};
pub use level::Level;
pub use matrix::matrix;
pub use path::{Barycentre, path};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Warping {
    /// One path for all channels.
    #[default]
    Dependent,
    /// Each channel takes its own path, and the costs add up.
    Independent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    #[default]
    F64,
    /// About twice as fast. A pair whose values would lose too many digits is still computed in f64.
    F32,
}

impl Precision {
    /// The share by which a distance may differ from the [`oracle`]'s.
    pub fn tolerance(self) -> f64 {
        if self == Self::F64 { 1e-9 } else { 2e-3 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub precision: Precision,
    pub warping: Warping,
    /// Keeps paths within `|i - j| <= radius`, widened on the longer series' side by the
    /// difference in lengths, so that a path always exists.
    pub radius: Option<Radius>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Radius {
    Frames(usize),
    /// Of the pair's longer series, rounded to the nearest frame.
    Percent(u8),
}

impl Radius {
    /// From "20" or "10%".
    pub fn parse(text: &str) -> Option<Self> {
        match text.strip_suffix('%') {
            Some(share) => share.trim().parse().ok().filter(|&own| own <= 100).map(Self::Percent),
            None => text.parse().ok().map(Self::Frames),
        }
    }

    pub fn frames(self, longer: usize) -> usize {
        match self {
            Self::Frames(frames) => frames,
            Self::Percent(share) => (longer * usize::from(share) + 50) / 100,
        }
    }
}

impl std::fmt::Display for Radius {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Frames(frames) => write!(f, "{frames}"),
            Self::Percent(share) => write!(f, "{share}%"),
        }
    }
}

#[cfg(test)]
mod tests;
