//! The stages in their order. Each has a file that states its settings, its inputs, its computation
//! and its stored form.
//!
//! Each has a `REVISION`, which must be raised when a change alters the stage's output. The pinned
//! tests in `tests/cli` fail until it is.

mod baselines;
mod blend;
mod context;
mod distance;
mod evaluate;
mod forecast;
mod gram;
mod ingest;
mod memory;
mod permutations;
mod segment;
mod space;
mod split;
mod suspects;
mod timelines;
mod train;

pub use context::{Halt, Pipeline, Trained, Trial};
pub use distance::{DistanceStage, store_samples};
pub use split::digest_of_labels;
pub use suspects::suspects;
pub use timelines::FindEvents;

use nnksc_config::{Chosen, Manifest};
use nnksc_core::Result;
use nnksc_scores::ResultRow;
use nnksc_study::{Ingested, Samples, Study};

use crate::cache::Cache;
use crate::outcome::Outcome;
use crate::resources::Resources;
use crate::stage::Stage;

pub(crate) struct Walked {
    pub outcome: Outcome,
    pub resources: Resources,
    /// The stage at which a plan met a missing artifact, and could see no further.
    pub halted_at: Option<Stage>,
}

/// Goes through the stages up to `until`. The cache decides whether that is a run or a plan.
///
/// The splits are dealt before any distance is computed, so that bad labels cost no time.
pub(crate) fn walk(
    manifest: &Manifest,
    until: Stage,
    cache: &Cache,
    find_events: FindEvents,
) -> Result<Walked> {
    let stop = |summary, resources| Walked {
        outcome: Outcome::new(summary, cache, until),
        resources,
        halted_at: None,
    };

    let ingested = ingest::run(manifest, cache)?;
    if until == Stage::Ingest {
        let resources = Resources::of_ingested(&ingested.value);
        distance::store_prepared(manifest, cache, &resources, until, 0)?;
        return Ok(stop(ingested.value.summary(), resources));
    }

    let mut samples = segment::run(manifest, ingested, cache)?;
    if until == Stage::Segment {
        store_samples(&samples, cache)?;
        return Ok(stop(samples.summary(), Resources::of_samples(&samples)));
    }

    let design = match until {
        Stage::Distance => split::look_ahead(&mut samples, cache),
        _ => Some(split::run(&mut samples, cache)?),
    };
    let Some(design) = design else {
        let distances = DistanceStage::of_samples(&samples, cache)?;
        distances.run()?;
        distances.finish()?;
        return Ok(stop(samples.summary(), distances.resources));
    };

    let study = Study::new(samples, design);
    let pipeline = Pipeline::new(&study, cache, until)?;
    let ((chosen, results), halted_at) = match learn(&pipeline, until, find_events) {
        Ok(learned) => (learned, None),
        Err(Halt::Missing(stage)) => (Default::default(), Some(stage)),
        Err(Halt::Failed(error)) => return Err(error),
    };
    pipeline.finish()?;
    if cache.is_dry {
        pipeline.foresee(until);
    }
    let sensor_weights = study.samples.sensor_weights(&chosen);
    let outcome =
        Outcome { chosen, results, sensor_weights, ..Outcome::new(study.summary(), cache, until) };
    Ok(Walked { outcome, resources: pipeline.distances.resources, halted_at })
}

/// The stages from the distances on.
fn learn(
    pipeline: &Pipeline,
    until: Stage,
    find_events: FindEvents,
) -> Result<(Vec<Chosen>, Vec<ResultRow>), Halt> {
    let study = pipeline.study;
    if until < Stage::Gram {
        pipeline.distances.run()?;
        return Ok(Default::default());
    }
    let trials = pipeline.gram(&[study.manifest()], &study.folds)?;
    if until < Stage::Train {
        return Ok(Default::default());
    }
    let trained = pipeline.train(trials)?;
    let chosen = pipeline.chosen(&trained);
    if until < Stage::Evaluate {
        return Ok((chosen, Vec::new()));
    }
    Ok((chosen, pipeline.results(&pipeline.evaluate(&trained)?[0], &trained, find_events)?))
}

/// Reads and prepares the recordings. Like the next two, it writes nothing yet.
pub fn prepare_ingested(manifest: &Manifest, cache: &Cache) -> Result<Ingested> {
    Ok(ingest::run(manifest, cache)?.value)
}

/// Also cuts them. That needs neither labels nor classes large enough to split.
pub fn prepare_samples<'a>(manifest: &'a Manifest, cache: &Cache) -> Result<Samples<'a>> {
    segment::run(manifest, ingest::run(manifest, cache)?, cache)
}

/// Also labels and splits the samples.
pub fn prepare_study<'a>(manifest: &'a Manifest, cache: &Cache) -> Result<Study<'a>> {
    let mut samples = prepare_samples(manifest, cache)?;
    let design = split::run(&mut samples, cache)?;
    Ok(Study::new(samples, design))
}
