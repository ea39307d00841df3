//! The labelled rows of a take.

use std::ops::Range;

use serde::Serialize;

/// One occurrence of a class. The frames between a take's events have no label.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Event {
    pub frames: Range<usize>,
    pub label: String,
}

/// A take that one split held out. Both lists of events are in order, and without overlap.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TestedTake {
    pub recording: String,
    /// Its position among the study's recordings.
    pub position: usize,
    /// The split's number, counted from 1.
    pub split: usize,
    pub frames: usize,
    pub rate: Option<f64>,
    /// What the user marked.
    pub truth: Vec<Event>,
    /// What the split's model found.
    pub found: Vec<Event>,
}
