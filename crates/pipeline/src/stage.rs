//! The stages, and the account of what each did.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

/// The stages, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Stage {
    Ingest,
    Segment,
    Distance,
    Split,
    Gram,
    Train,
    Evaluate,
}

impl Stage {
    pub const ALL: [Self; 7] = [
        Self::Ingest,
        Self::Segment,
        Self::Distance,
        Self::Split,
        Self::Gram,
        Self::Train,
        Self::Evaluate,
    ];

    /// The names of the cache's folders, in the order of [`Self::ALL`].
    pub const NAMES: [&str; 7] =
        ["ingest", "segment", "distance", "split", "gram", "train", "evaluate"];

    pub fn name(self) -> &'static str {
        let mut stages = Self::ALL.into_iter().zip(Self::NAMES);
        let (_, name) = stages.find(|&(stage, _)| stage == self).expect("every stage is listed");
        name
    }

    /// Whether its artifacts hold recordings, or a model that is made of them.
    pub fn is_personal(self) -> bool {
        match self {
            Self::Ingest | Self::Train => true,
            Self::Segment | Self::Distance | Self::Split | Self::Gram | Self::Evaluate => false,
        }
    }
}

impl From<Stage> for &str {
    fn from(stage: Stage) -> Self {
        stage.name()
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Cached,
    /// Some part of the stage was computed.
    Computed,
    /// Only a plan has this status.
    WouldRun,
}

#[derive(Clone, Debug, Serialize)]
pub struct StageReport {
    pub name: Stage,
    pub status: Status,
    pub seconds: f64,
    pub pairs_computed: usize,
    /// The artifacts of `train` are trainings, and those of `distance` are tiles.
    pub artifacts_computed: usize,
    /// Each baseline's own share of `evaluate`, summed over the threads.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub baseline_seconds: BTreeMap<&'static str, f64>,
}

impl StageReport {
    pub(crate) fn new(name: Stage) -> Self {
        Self {
            name,
            status: Status::Cached,
            seconds: 0.0,
            pairs_computed: 0,
            artifacts_computed: 0,
            baseline_seconds: BTreeMap::new(),
        }
    }
}
