//! The Sakoe-Chiba band, widened for series of different lengths.

use std::ops::Range;

use crate::settings::Radius;

/// The cells that a path may visit: `-behind <= column - row <= ahead`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Band {
    pub behind: usize,
    pub ahead: usize,
}

impl Band {
    pub fn new(rows: usize, columns: usize, radius: Option<Radius>) -> Self {
        let longer = rows.max(columns);
        let radius = radius.map_or(longer, |radius| radius.frames(longer).min(longer));
        Self { behind: radius + longer - columns, ahead: radius + longer - rows }
    }

    /// The columns that `row` may visit, out of `columns`.
    pub fn columns(self, row: usize, columns: usize) -> Range<usize> {
        row.saturating_sub(self.behind).min(columns)..(row + self.ahead + 1).min(columns)
    }

    pub fn union(self, other: Self) -> Self {
        Self { behind: self.behind.max(other.behind), ahead: self.ahead.max(other.ahead) }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { behind: self.behind.min(other.behind), ahead: self.ahead.min(other.ahead) }
    }
}
