//! The version of the file format.

/// The version that this nnksc writes, and the latest that it reads. It is part of every key.
pub(crate) const FORMAT: u32 = 1;
