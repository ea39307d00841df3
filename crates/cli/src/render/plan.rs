//! What a run would compute, and what that would take.

use nnksc_core::count_of;
use nnksc_pipeline::{Plan, Status, format_bytes};

use super::cells::table;
use super::data::data_summary;
use super::run::status;
use crate::gauge::duration;

pub fn plan(plan: &Plan) -> String {
    let bytes = |bytes: u64| if bytes == 0 { String::new() } else { format_bytes(bytes) };
    let stages = plan.stages.iter().map(|stage| {
        vec![
            stage.name.to_string(),
            status(stage.status).to_owned(),
            if stage.status == Status::Cached { String::new() } else { seconds(stage.seconds) },
            bytes(stage.memory_bytes),
            bytes(stage.disk_bytes),
            stage.reason.clone().unwrap_or_default(),
        ]
    });
    let total = if plan.stages.iter().all(|stage| stage.status == Status::Cached) {
        "Nothing to compute.".to_owned()
    } else {
        let memory = format_bytes(plan.memory_bytes);
        let disk = format_bytes(plan.disk_bytes);
        format!(
            "{} to compute; about {}, {memory} of memory and {disk} of disk.",
            count_of(plan.pairs, "pair"),
            duration(plan.seconds.ceil())
        )
    };
    let stages =
        table(&["stage", "status", "seconds", "memory", "disk", "why"], &[2, 3, 4], stages);
    format!("{}\n\n{stages}\n\n{total}\n", data_summary(&plan.data))
}

/// An estimate is worth no more digits than these.
fn seconds(seconds: f64) -> String {
    let decimals = if seconds < 1.0 { 2 } else { usize::from(seconds < 10.0) };
    format!("{seconds:.decimals$}")
}
