//! The versions of the file formats that this nnksc writes, which are the latest that it reads.

/// That of a record, be it in the cache or a model. It is part of every key.
pub(crate) const FORMAT: u32 = 1;
/// That of a shared matrix. A reader of version 1 would miss which samples share frames.
pub(crate) const MATRIX_FORMAT: u32 = 2;
