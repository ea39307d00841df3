use std::ops::Range;

/// A stretch of a recording that a table, a pair of events or a label column marks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    /// The recording's position among those that were read.
    pub recording: usize,
    /// The frames in the recording's file, counted from 0.
    pub frames: Range<usize>,
    pub label: Option<String>,
}
