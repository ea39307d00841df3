//! Which pairs a view must have.

/// Each need includes those before it. The anchors are the landmarks, or else the training side of
/// a fixed split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The pairs among the anchors.
    Training,
    /// Those, and the pairs of each other sample with the anchors.
    Testing,
    All,
}

impl Need {
    /// Stands for the need in the digest that a shard's tiles carry, so the numbers must not change.
    pub(super) fn code(self) -> usize {
        match self {
            Self::Training => 0,
            Self::Testing => 1,
            Self::All => 2,
        }
    }
}
