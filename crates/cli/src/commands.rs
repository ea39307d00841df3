//! Hands each command to the library, and prints what comes back.

use std::path::Path;

use clap::CommandFactory;
use nnksc_core::{Error, Progress, Result, count_of};
use nnksc_pipeline::upkeep::{self, Limits, Transfer};
use nnksc_pipeline::{
    Asking, Export, Exportable, Exported, Grid, Manifest, Options, Override, Stage,
};
use serde::Serialize;

use crate::args::{Cli, Command, Data, Sharing, Upkeep};
use crate::render;
use crate::terminal::printable;

/// Whoever gets a command's output.
pub trait Host: Progress {
    /// Its result.
    fn print(&self, text: &str) -> Result<()>;

    /// A remark beside it.
    fn say(&self, _message: &str) {}

    fn wrote(&self, path: &Path) {
        self.say(&format!("wrote {}", printable(&path.to_string_lossy())));
    }
}

pub struct Session<'a> {
    pub json: bool,
    pub terminal: &'a dyn Host,
}

impl Session<'_> {
    pub fn execute(&self, command: Command) -> Result<()> {
        let terminal = self.terminal;
        match command {
            Command::Run { job, until, sharing } => {
                let (manifest, options) = job.resolve()?;
                self.shared(sharing, options, |options| self.run(&manifest, until.until, options))
            }
            Command::Plan { job, until, shard } => {
                let (manifest, options) = job.resolve()?;
                let options = Options { shard, ..options };
                if manifest.is_experiment() {
                    return self.show(
                        &nnksc_pipeline::plan_experiment(&manifest, &options, terminal)?,
                        render::experiment,
                    );
                }
                self.show(
                    &nnksc_pipeline::plan(&manifest, until.until, &options, terminal)?,
                    render::plan,
                )
            }
            Command::Sweep { job, out, sharing } => {
                let grid = Grid::load(&job.manifest, &job.how.set)?;
                match sharing.shard.into_iter().try_fold(grid, Grid::share) {
                    Some(grid) => self.shared(sharing, job.how.options(), |options| {
                        self.sweep(&grid, out.as_deref(), options)
                    }),
                    None => self.show(&serde_json::json!({"stages": [], "results": []}), |_| {
                        "The grid has no point for this shard.\n".to_owned()
                    }),
                }
            }
            Command::Export { mut job, what, out, split, atom, baseline, view } => {
                job.how.set.extend(view.iter().flat_map(|name| Override::one_view(name)));
                let (manifest, options) = job.resolve()?;
                if manifest.is_experiment() && what == Exportable::Results {
                    let outcome = nnksc_pipeline::experiment(
                        &manifest,
                        Stage::Evaluate,
                        Some(&out),
                        &options,
                        terminal,
                    )?;
                    return self.announce(&Exported {
                        outcome,
                        files: vec![out],
                        notes: Vec::new(),
                    });
                }
                let request = Export { what, out: &out, split: split.0, atom, baseline };
                self.announce(&nnksc_pipeline::export(&manifest, request, &options, terminal)?)
            }
            Command::Predict { usage, files, explain, refuse, out } => {
                let asking = Asking {
                    model: &usage.model,
                    files: &files,
                    overrides: &usage.set,
                    refuse,
                    with_paths: explain,
                    out: out.as_deref(),
                };
                let predictions = nnksc_pipeline::predict(asking, &usage.options(), terminal)?;
                out.inspect(|out| terminal.wrote(out));
                self.show(&predictions, |own| render::predictions(own, explain))
            }
            Command::Search { usage, query, within, top } => self.show(
                &nnksc_pipeline::search(
                    &usage.model,
                    [&[query], &within],
                    top as usize,
                    &usage.set,
                    &usage.options(),
                    terminal,
                )?,
                render::search,
            ),
            Command::Report { job, out, svg } => self.announce(&nnksc_pipeline::report(
                &job.manifest,
                &job.how.set,
                &out,
                svg.as_deref(),
                &job.how.options(),
                terminal,
            )?),
            Command::Inspect { files, set } => {
                self.show(&nnksc_pipeline::inspect(&files, &set, terminal)?, render::inspection)
            }
            Command::Init { path, out, set } => {
                self.show(&nnksc_pipeline::init(&path, &out, &set, terminal)?, render::initialised)
            }
            Command::Paper { folder, how } => self.show(
                &nnksc_pipeline::paper(&folder, &how.set, &how.options(), terminal)?,
                render::comparison,
            ),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "nnksc", &mut script);
                terminal.print(&String::from_utf8_lossy(&script))
            }
            Command::Associate(task) => self.associate(task),
            Command::Cache { task, artifacts } => self.look_after(&artifacts, task),
            Command::Data(Data::Get { name, into, server }) => self.show(
                &nnksc_fetch::get(&name, &into, server.as_deref(), terminal)?,
                render::fetched,
            ),
        }
    }

    fn shared(
        &self,
        Sharing { shard, remote }: Sharing,
        options: Options,
        work: impl FnOnce(&Options) -> Result<()>,
    ) -> Result<()> {
        let options = Options { shard, ..options };
        match remote {
            Some(remote) => {
                upkeep::through_remote(&options.artifacts, &remote, self.terminal, || {
                    work(&options)
                })
            }
            None => work(&options),
        }
    }

    fn run(&self, manifest: &Manifest, until: Stage, options: &Options) -> Result<()> {
        if manifest.is_experiment() {
            return self.show(
                &nnksc_pipeline::experiment(manifest, until, None, options, self.terminal)?,
                render::experiment,
            );
        }
        self.show(&nnksc_pipeline::run(manifest, until, options, self.terminal)?, render::outcome)
    }

    fn sweep(&self, grid: &Grid, out: Option<&Path>, options: &Options) -> Result<()> {
        match grid.is_experiment() {
            true => self.show(
                &nnksc_pipeline::sweep_experiment(grid, out, options, self.terminal)?,
                render::experiment,
            )?,
            false => self
                .show(&nnksc_pipeline::sweep(grid, out, options, self.terminal)?, render::sweep)?,
        }
        out.inspect(|out| self.terminal.wrote(out));
        Ok(())
    }

    /// A report is printed also when what it tells of is a failure.
    fn look_after(&self, artifacts: &Path, task: Upkeep) -> Result<()> {
        let terminal = self.terminal;
        match task {
            Upkeep::List => self.show(&upkeep::list(artifacts), render::listing),
            Upkeep::Verify { pairs, repair } => {
                let verification = upkeep::verify(artifacts, pairs, repair, terminal)?;
                self.show(&verification, render::verification)?;
                verification.failure().map_or(Ok(()), Err)
            }
            Upkeep::Prune { older_than, max_size, dry_run } => {
                let limits = Limits { age: older_than, bytes: max_size.map(|size| size.as_u64()) };
                self.show(&upkeep::prune(artifacts, limits, dry_run, terminal)?, render::pruned)
            }
            Upkeep::Push { remote, with_recordings, check } => {
                let pushed = upkeep::push(artifacts, &remote, with_recordings, check, terminal)?;
                self.show(&pushed, render::pushed)?;
                check_whole(
                    &pushed.transfer,
                    "`nnksc cache verify --repair` sets damaged files aside",
                )
            }
            Upkeep::Pull { remote } => {
                let pulled = upkeep::pull(artifacts, &remote, terminal)?;
                self.show(&pulled, render::pulled)?;
                check_whole(
                    &pulled,
                    "a run computes damaged files again, and `nnksc cache push --check` replaces them there",
                )
            }
        }
    }

    fn announce(&self, exported: &Exported<impl Serialize>) -> Result<()> {
        exported.files.iter().for_each(|file| self.terminal.wrote(file));
        exported.notes.iter().for_each(|note| self.terminal.say(note));
        self.show(exported, |_| String::new())
    }

    pub fn show<T: Serialize>(&self, value: &T, render: impl Fn(&T) -> String) -> Result<()> {
        let text = match self.json {
            true => serde_json::to_string_pretty(value).expect("results have text keys") + "\n",
            false => render(value),
        };
        self.terminal.print(&text)
    }
}

fn check_whole(transfer: &Transfer, remedy: &str) -> Result<()> {
    let Some(first) = transfer.refused.first() else { return Ok(()) };
    let problem =
        format!("{} did not travel, such as {first}", count_of(transfer.refused.len(), "file"));
    Err(Error::new(problem, format!("{remedy}; a newer format needs a newer nnksc")))
}
