//! Turns recordings into the series that DTW compares.
//!
//! Every step here looks at one segment alone. That is why a distance can be shared between
//! splits, and between studies, without leaking anything.

mod normalize;

pub use normalize::Normalize;

use std::ops::Range;

/// A stretch of one recording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub recording: usize,
    pub frames: Range<usize>,
}

/// One span for each recording, from its first frame to its last.
pub fn whole(lengths: impl IntoIterator<Item = usize>) -> Vec<Span> {
    let span = |(recording, length)| Span { recording, frames: 0..length };
    lengths.into_iter().enumerate().map(span).collect()
}
