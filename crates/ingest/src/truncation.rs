//! The error that all readers give for a file that has lost its end.

use nnksc_core::Error;

/// Says that a header declares more frames than follow it.
pub(crate) fn cut_short(declared: usize, held: usize) -> Error {
    Error::new(
        format!("the header declares {declared} frames, but the file holds only {held}"),
        "the file is cut short: copy or export it again, or correct its header",
    )
}
