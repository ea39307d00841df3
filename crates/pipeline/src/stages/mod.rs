//! One adapter for each stage: its recipe, its stored form, and its call into a numeric crate.
//!
//! Each has a `REVISION`, which must be raised when a change alters the stage's output. The
//! golden test in `tests/` fails until it is.

pub(crate) mod baselines;
pub(crate) mod blend;
pub(crate) mod distance;
pub(crate) mod evaluate;
pub(crate) mod gram;
pub(crate) mod import;
pub(crate) mod ingest;
pub(crate) mod segment;
pub(crate) mod split;
pub(crate) mod train;
