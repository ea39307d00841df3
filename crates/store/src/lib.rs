//! The artifact cache: keys, digests, Parquet files and atomic writes.
//!
//! It knows nothing of what the stages compute. A file either appears whole or not at all, and is
//! checked against its digest when read, so a damaged one is a miss and never a wrong answer.

mod artifacts;
mod atomic;
mod digest;
mod recipe;
mod record;
mod tiles;

pub use artifacts::{Artifact, Draft, Store};
pub use atomic::write_atomically;
pub use digest::{Digest, Hasher};
pub use recipe::Recipe;
pub use record::Damaged;
pub use tiles::{Tile, TileFolder};

#[cfg(test)]
mod tests;
