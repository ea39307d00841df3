//! The types that the nnksc crates share. A type enters when two crates need it.

mod block;
mod distance;
mod error;
mod labels;
mod progress;
mod random;
mod recording;

pub use block::Block;
pub use distance::{Cost, Distance, DistanceMatrix, DistanceRows, MatrixBuilder};
pub use error::{Error, OutOfRange, Result, count_of, some_of};
pub use labels::Labels;
pub use progress::{Progress, Silent};
pub use random::{Generator, Seed};
pub use recording::Recording;
