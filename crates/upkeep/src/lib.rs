//! Looks after a cache as a whole: what is in it, whether that is sound, and where it goes.

mod exchange;
mod existing;
mod list;
mod prune;
mod spot_check;
mod verify;

pub use exchange::{Pushed, pull, push, through_remote};
pub use list::{Listing, Shelf, list};
pub use nnksc_remote::Transfer;
pub use prune::{Limits, Pruned, prune};
pub use verify::{Verification, verify};
