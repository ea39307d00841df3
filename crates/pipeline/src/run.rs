use nnksc_config::Manifest;
use nnksc_core::{Progress, Result};

use crate::cache::Cache;
use crate::options::Options;
use crate::outcome::Outcome;
use crate::stage::Stage;
use crate::stages::{FindEvents, walk};

/// Runs the stages up to `until`, as far as they are not cached.
pub fn run(
    manifest: &Manifest,
    until: Stage,
    options: &Options,
    find_events: FindEvents,
    progress: &dyn Progress,
) -> Result<Outcome> {
    Ok(walk(manifest, until, &Cache::new(options, progress), find_events)?.outcome)
}
