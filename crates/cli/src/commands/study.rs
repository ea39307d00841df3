//! The commands on a manifest, which describes either a study or an experiment in association.

use std::path::Path;

use nnksc_commands::{Export, Exportable, Exported, find_events};
use nnksc_config::Grid;
use nnksc_core::{Result, Seed};
use nnksc_pipeline::{Options, Shard, Stage};
use nnksc_store::Destination;
use serde::Serialize;

use crate::args::{CompareArguments, Job, Sharing};
use crate::render;
use crate::session::Session;

pub fn run(session: &Session, job: Job, until: Stage, sharing: Sharing) -> Result<()> {
    let (manifest, options) = job.resolve()?;
    let host = session.host;
    with_sharing(session, sharing, options, |options| {
        if manifest.is_experiment() {
            let experiment = nnksc_association::experiment(&manifest, until, None, options, host)?;
            return session.show(&experiment, render::experiment);
        }
        let outcome = nnksc_pipeline::run(&manifest, until, options, find_events, host)?;
        session.show(&outcome, render::outcome)
    })
}

pub fn plan(session: &Session, job: Job, until: Stage, shard: Option<Shard>) -> Result<()> {
    let (manifest, options) = job.resolve()?;
    let options = Options { shard, ..options };
    if manifest.is_experiment() {
        let experiment = nnksc_association::plan_experiment(&manifest, &options, session.host)?;
        return session.show(&experiment, render::experiment);
    }
    session.show(&nnksc_pipeline::plan(&manifest, until, &options, session.host)?, render::plan)
}

pub fn sweep(
    session: &Session,
    job: Job,
    out: Option<Destination>,
    sharing: Sharing,
) -> Result<()> {
    let mut grid = Grid::load(&job.manifest, &job.running.set)?;
    if let Some(shard) = sharing.shard {
        grid.points = shard.points_of(grid.points);
    }
    if grid.points.is_empty() {
        let nothing = serde_json::json!({"stages": [], "results": []});
        return session.show(&nothing, |_| "The grid has no point for this shard.\n".to_owned());
    }
    let host = session.host;
    with_sharing(session, sharing, job.running.options(), |options| {
        if grid.is_experiment() {
            let experiment = nnksc_association::sweep_experiment(&grid, out, options, host)?;
            session.show(&experiment, render::experiment)?;
        } else {
            session.show(&nnksc_commands::sweep(&grid, out, options, host)?, render::sweep)?;
        }
        session.mention(out);
        Ok(())
    })
}

pub fn export(session: &Session, job: Job, request: Export) -> Result<()> {
    let (manifest, options) = job.resolve()?;
    let host = session.host;
    if manifest.is_experiment() && request.what == Exportable::Results {
        let out = request.out;
        let outcome =
            nnksc_association::experiment(&manifest, Stage::Evaluate, Some(out), &options, host)?;
        let exported = Exported { outcome, files: vec![out.path.to_owned()], notes: Vec::new() };
        return announce(session, &exported);
    }
    announce(session, &nnksc_commands::export(&manifest, request, &options, host)?)
}

pub fn report(session: &Session, job: Job, out: Destination, svg: Option<&Path>) -> Result<()> {
    let Job { manifest, running } = job;
    let options = running.options();
    let exported =
        nnksc_reporting::report(&manifest, &running.set, out, svg, &options, session.host)?;
    announce(session, &exported)
}

pub fn compare(session: &Session, arguments: CompareArguments) -> Result<()> {
    let CompareArguments { job, first, second, align, permutations } = arguments;
    let (manifest, options) = job.resolve()?;
    let settings = nnksc_compare::Settings {
        alignment: align,
        permutations: permutations as usize,
        seed: Seed(manifest.protocol.seed),
    };
    let compared =
        nnksc_commands::compare(&manifest, [&first, &second], settings, &options, session.host)?;
    session.show(&compared, render::class_comparison)
}

/// Does the work as one shard, and between a pull and a push, if the user asked for those.
fn with_sharing(
    session: &Session,
    Sharing { shard, remote }: Sharing,
    options: Options,
    work: impl FnOnce(&Options) -> Result<()>,
) -> Result<()> {
    let options = Options { shard, ..options };
    match remote {
        Some(remote) => {
            nnksc_upkeep::through_remote(&options.artifacts, &remote, session.host, || {
                work(&options)
            })
        }
        None => work(&options),
    }
}

fn announce(session: &Session, exported: &Exported<impl Serialize>) -> Result<()> {
    exported.files.iter().for_each(|file| session.host.wrote(file));
    exported.notes.iter().for_each(|note| session.host.say(note));
    session.show(exported, |_| String::new())
}
