//! What a run would compute, and what that would take.

use nnksc_core::count_of;
use nnksc_pipeline::{Plan, Status, format_bytes};

use super::cells::table;
use super::data::data_summary;
use super::run::status;

pub fn plan(plan: &Plan) -> String {
    let bytes = |bytes: u64| if bytes == 0 { String::new() } else { format_bytes(bytes) };
    let stages = plan.stages.iter().map(|stage| {
        vec![
            stage.name.to_string(),
            status(stage.status).to_owned(),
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
            "{} to compute; about {memory} of memory and {disk} of disk.",
            count_of(plan.pairs, "pair")
        )
    };
    let stages = table(&["stage", "status", "memory", "disk", "why"], &[2, 3], stages);
    format!("{}\n\n{stages}\n\n{total}\n", data_summary(&plan.data))
}
