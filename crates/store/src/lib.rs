//! The artifact cache: keys, digests, Parquet files, atomic writes and leases. Also the files in
//! which a distance matrix and a model are shared.
//!
//! It knows nothing of what the stages compute. A file either appears whole or not at all, and is
//! checked against its digest when read, so a damaged one is a miss and never a wrong answer.
//!
//! ```
//! use nnksc_store::{Recipe, Store};
//!
//! let folder = tempfile::tempdir().unwrap();
//! let store = Store::for_use(folder.path());
//! let recipe = Recipe::new("gram", 1).setting("sigma", 2);
//! store.draft(&recipe, &"a header", vec![0.5]).commit()?;
//! assert!(store.load::<String>(&recipe).is_ok_and(|found| found.values == [0.5]));
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod artifacts;
mod atomic;
mod checksum;
mod destination;
mod envelope;
mod flaw;
mod format;
mod inventory;
mod lease;
mod name;
mod portable;
mod provenance;
mod recipe;
mod record;
mod shared;
mod tiles;

pub use artifacts::{Draft, Store};
pub use atomic::{Partial, abandon_writes, write_atomically};
pub use destination::Destination;
pub use flaw::{Flaw, Unusable};
pub use inventory::{Entry, Kind};
pub use lease::{Standstill, Turn};
pub use name::{Name, Summary};
pub use nnksc_core::{Digest, Hasher};
pub use portable::Portable;
pub use provenance::{is_cache_file, is_signed, is_torn};
pub use recipe::Recipe;
pub use record::Artifact;
pub use shared::{About, FrameSource, Frames, Member, SharedMatrix};
pub use tiles::{Numbering, Tile, TileFolder};

#[cfg(test)]
mod tests;
