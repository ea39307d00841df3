//! Hands each command to the library, and prints what comes back.

mod associate;
mod cache;
mod stream;
mod study;

use clap::CommandFactory;
use nnksc_commands::{Export, PredictRequest};
use nnksc_config::Override;
use nnksc_core::Result;

use crate::args::{Cli, Command, DataTask};
use crate::render;
use crate::session::Session;

pub fn execute(session: &Session, command: Command) -> Result<()> {
    let host = session.host;
    match command {
        Command::Run { job, until, sharing } => study::run(session, job, until.until, sharing),
        Command::Plan { job, until, shard } => study::plan(session, job, until.until, shard),
        Command::Sweep { job, out, writing, sharing } => {
            study::sweep(session, job, out.as_deref().map(|path| writing.to(path)), sharing)
        }
        Command::Export {
            mut job,
            what,
            out,
            split,
            atom,
            baseline,
            view,
            writing,
            with_recordings,
        } => {
            job.running.set.extend(view.iter().flat_map(|name| Override::one_view(name)));
            study::export(
                session,
                job,
                Export {
                    what,
                    out: writing.to(&out),
                    split: split.0,
                    atom,
                    baseline,
                    with_recordings,
                },
            )
        }
        Command::Count(arguments) => {
            let request = arguments.request();
            let counts = nnksc_commands::count(request, host)?;
            session.mention(request.out);
            session.show(&counts, render::counts)?;
            counts.failure().map_or(Ok(()), |error| host.fall_short(error))
        }
        Command::Compare(arguments) => study::compare(session, arguments),
        Command::Report { job, out, svg, writing } => {
            study::report(session, job, writing.to(&out), svg.as_deref())
        }
        Command::Predict { usage, files, stream: true, explain, refuse, .. } => {
            stream::follow(host, &usage, &files[0], refuse, explain)
        }
        Command::Predict {
            usage,
            files,
            explain,
            against,
            figure,
            refuse,
            out,
            timeline,
            writing,
            stream: false,
        } => {
            let request = PredictRequest {
                model: &usage.model,
                files: &files,
                overrides: &usage.set,
                refuse,
                with_paths: explain,
                against: against.as_deref(),
                figure: figure.as_deref().map(|path| writing.to(path)),
                timeline: timeline.as_deref().map(|path| writing.to(path)),
                out: out.as_deref().map(|path| writing.to(path)),
            };
            let predictions = nnksc_commands::predict(request, &usage.options(), host)?;
            session.mention(request.out);
            session.mention(request.timeline);
            session.mention(request.figure);
            session.show(&predictions, |predictions| render::predictions(predictions, explain))?;
            predictions.failure().map_or(Ok(()), |error| host.fall_short(error))
        }
        Command::Search(arguments) => {
            let search = nnksc_commands::search(arguments.request(), &arguments.options(), host)?;
            session.show(&search, render::search)?;
            search.failure().map_or(Ok(()), |error| host.fall_short(error))
        }
        Command::Inspect { files, set } => {
            session.show(&nnksc_commands::inspect(&files, &set, host)?, render::inspection)
        }
        Command::Init { path, out, writing, set } => session
            .show(&nnksc_commands::init(&path, writing.to(&out), &set, host)?, render::initialised),
        Command::Paper { folder, running } => {
            let comparison =
                nnksc_commands::paper(&folder, &running.set, &running.options(), host)?;
            session.show(&comparison, render::comparison)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "nnksc", &mut script);
            host.print(&String::from_utf8_lossy(&script))
        }
        Command::Associate(task) => associate::execute(session, task),
        Command::Cache { task, artifacts } => cache::execute(session, &artifacts, task),
        Command::Data(DataTask::Get { name, into, server }) => {
            let fetched = nnksc_fetch::get(&name, &into, server.as_deref(), host)?;
            session.show(&fetched, render::fetched)
        }
    }
}
