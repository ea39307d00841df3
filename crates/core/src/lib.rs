//! The types that the nnksc crates share. A type enters when two crates need it.
//!
//! ```
//! use nnksc_core::{Cost, Distance, Labels};
//!
//! assert_eq!(Cost(25.0).distance(), Distance(5.0));
//! assert_eq!(Labels::new(["walk", "run", "walk"]).members(), [vec![1], vec![0, 2]]);
//! ```

mod block;
mod channel;
mod digest;
mod distance;
mod error;
mod labels;
mod names;
mod pattern;
mod progress;
mod random;
mod recording;
mod selection;
mod simd;
mod skeleton;
mod span;
mod timing;
mod unit;

pub use block::Block;
pub use channel::{Channel, Kind, right_twin, vectors};
pub use digest::{Digest, Hasher};
pub use distance::{Cost, Distance, DistanceMatrix, DistanceRows, MatrixBuilder};
pub use error::{Error, OutOfRange, Result, count_of, some_of};
pub use labels::Labels;
pub use names::{name_of, named};
pub use pattern::Pattern;
pub use progress::{Progress, Silent, Warnings};
pub use random::{Generator, Seed};
pub use recording::Recording;
pub use selection::Selection;
pub use simd::vectorized;
pub use skeleton::{Joint, Skeleton};
pub use span::Span;
pub use timing::{Duration, Timing};
pub use unit::{Quantity, Unit};
