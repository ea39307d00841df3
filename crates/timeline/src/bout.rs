//! What a labeller learns from, and what it finds.

use std::ops::Range;

use ndarray::ArrayView2;

/// Frames in which one thing happens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bout {
    pub frames: Range<usize>,
    /// There is none where nothing known happens.
    pub class: Option<usize>,
}

/// What the bouts without a class are, in training.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gaps {
    /// Nothing known happens in them.
    Idle,
    /// Nobody has looked at them, so a class wins wherever they resemble it.
    Unexamined,
}

/// A prepared take, and what is known of it.
#[derive(Clone)]
pub struct MarkedTake<'a> {
    /// It is frames × channels.
    pub values: ArrayView2<'a, f64>,
    /// They lie in the take, have a frame each, and come in the order of their starts. Nothing is
    /// learned from a frame that is in none of them.
    pub bouts: Vec<Bout>,
}
