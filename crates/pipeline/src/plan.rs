//! Says what a run would do, and why. It is a run on a cache that computes and writes nothing.

use nnksc_config::Manifest;
use nnksc_core::{Progress, Result};
use nnksc_study::DataSummary;
use serde::Serialize;

use crate::cache::{Cache, Foreseen, Pending};
use crate::options::Options;
use crate::stage::{Stage, Status};
use crate::stages::{Walked, walk};

#[derive(Clone, Debug, Serialize)]
pub struct Plan {
    pub data: DataSummary,
    pub stages: Vec<PlannedStage>,
    /// The time of the whole run.
    pub seconds: f64,
    /// The pairs, the peak memory and the new files of the stages that would run.
    pub pairs: usize,
    pub memory_bytes: u64,
    pub disk_bytes: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct PlannedStage {
    pub name: Stage,
    pub status: Status,
    /// Why it would run.
    pub reason: Option<String>,
    /// An estimate for this machine and this number of threads. A cached stage is only checked.
    pub seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairs: Option<usize>,
    pub memory_bytes: u64,
    pub disk_bytes: u64,
}

pub fn plan(
    manifest: &Manifest,
    until: Stage,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Plan> {
    let cache = Cache::for_looking(options, progress);
    let Walked { outcome, resources, halted_at } =
        walk(manifest, until, &cache, |_, _, _, _| unreachable!("a plan computes nothing"))?;

    let mut stages = Vec::<PlannedStage>::new();
    for name in Stage::ALL.into_iter().filter(|&stage| stage <= until) {
        // Keys hold the digests of earlier outputs, so a plan cannot tell a hit below a miss.
        let is_below_miss = halted_at.is_some_and(|missed| name > missed);
        let pending = match stages.last().filter(|_| is_below_miss) {
            Some(previous) => {
                Some(Pending::new(resources.folds(), format!("follows {}", previous.name)))
            }
            None => cache.pending(name),
        };
        let pairs = pending.as_ref().map_or(0, |pending| pending.pairs);
        let Foreseen { seconds, spared, memory_growth } = cache.foreseen(name);
        let spent = outcome.stages.iter().find(|report| report.name == name);
        let (to_come, memory_bytes) = match pending {
            Some(_) => (
                (seconds - spared.seconds()).max(0.0) + resources.storing_work(name).seconds(),
                resources.memory_after_growth(name, memory_growth),
            ),
            None => (0.0, 0),
        };
        stages.push(PlannedStage {
            name,
            seconds: spent.map_or(0.0, |report| report.seconds) + to_come,
            status: if pending.is_some() { Status::WouldRun } else { Status::Cached },
            pairs: (name == Stage::Distance).then_some(pairs),
            memory_bytes,
            disk_bytes: pending.as_ref().map_or(0, |pending| resources.disk(name, pending.parts)),
            reason: pending.map(|pending| pending.reason),
        });
    }
    Ok(Plan {
        data: outcome.data,
        seconds: stages.iter().map(|stage| stage.seconds).sum(),
        pairs: stages.iter().filter_map(|stage| stage.pairs).sum(),
        memory_bytes: stages.iter().map(|stage| stage.memory_bytes).max().unwrap_or(0),
        disk_bytes: stages.iter().map(|stage| stage.disk_bytes).sum(),
        stages,
    })
}
