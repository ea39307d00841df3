use std::collections::BTreeMap;

use nnksc_config::Chosen;
use nnksc_scores::ResultRow;
use nnksc_study::DataSummary;
use serde::Serialize;

use crate::cache::Cache;
use crate::stage::{Stage, StageReport};

/// What a run tells of itself.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub data: DataSummary,
    pub stages: Vec<StageReport>,
    /// There are none when the run stopped before `evaluate`.
    pub results: Vec<ResultRow>,
    /// Each split's choices. There are none where the manifest leaves nothing to choose.
    pub chosen: Vec<Chosen>,
    /// How much each sensor counts, where that was learned. The shares add up to 1.
    pub sensor_weights: BTreeMap<String, f64>,
}

impl Outcome {
    /// Has the account of the stages up to `until`, and as yet no results.
    pub fn new(data: DataSummary, cache: &Cache, until: Stage) -> Self {
        let mut stages = cache.reports();
        stages.retain(|stage| stage.name <= until);
        Self {
            data,
            stages,
            results: Vec::new(),
            chosen: Vec::new(),
            sensor_weights: BTreeMap::new(),
        }
    }
}
