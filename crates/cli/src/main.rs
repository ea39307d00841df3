//! The `nnksc` command. Results go to stdout; progress and messages go to stderr.

mod args;
mod panics;
mod render;
mod terminal;

use std::io::{self, Write};
use std::process::ExitCode;

use nnksc_core::{Error, Progress, Result};
use nnksc_pipeline::{Export, Grid};
use serde::Serialize;

use args::{Cli, Command, Data};
use terminal::{Terminal, printable};

/// It keeps freed pages for reuse, where the system's allocator faults each large array in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = Cli::from_arguments();
    let terminal = Terminal::default();
    let result = panics::caught(|| {
        set_threads(cli.threads).and_then(|()| execute(cli.command, cli.json, &terminal))
    });
    terminal.finish();
    let result = match result {
        Ok(result) => result,
        Err(panic) => {
            terminal.say(&format!("nnksc has a bug, which is worth reporting: it {panic}"));
            return ExitCode::from(101);
        }
    };
    match result.and_then(|output| print(&output)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal.say(&format!("error: {}", printable(&error.to_string())));
            terminal.say(&format!("  hint: {}", printable(&error.remedy)));
            ExitCode::FAILURE
        }
    }
}

/// Returns what goes to stdout.
fn execute(command: Command, json: bool, terminal: &Terminal) -> Result<String> {
    Ok(match command {
        Command::Run { job, until } => {
            let (manifest, options) = job.resolve()?;
            let outcome = nnksc_pipeline::run(&manifest, until.until, &options, terminal)?;
            show(&outcome, json, render::outcome)
        }
        Command::Plan { job, until } => {
            let (manifest, options) = job.resolve()?;
            show(
                &nnksc_pipeline::plan(&manifest, until.until, &options, terminal)?,
                json,
                render::plan,
            )
        }
        Command::Sweep { job, out } => {
            let grid = Grid::load(&job.manifest, &job.how.set)?;
            let sweep = nnksc_pipeline::sweep(&grid, out.as_deref(), &job.how.options(), terminal)?;
            out.inspect(|out| terminal.wrote(out));
            show(&sweep, json, render::sweep)
        }
        Command::Export { job, what, out, split, baseline } => {
            let (manifest, options) = job.resolve()?;
            let request = Export { what, out: &out, split: split as usize, baseline };
            let outcome = nnksc_pipeline::export(&manifest, request, &options, terminal)?;
            terminal.wrote(&out);
            show(&outcome, json, |_| String::new())
        }
        Command::Inspect { files } => {
            show(&nnksc_pipeline::inspect(&files)?, json, render::inspection)
        }
        Command::Paper { folder, how } => {
            let comparison = nnksc_pipeline::paper(&folder, &how.set, &how.options(), terminal)?;
            show(&comparison, json, render::comparison)
        }
        Command::Data(Data::Get { name, into, server }) => {
            let fetched = nnksc_fetch::get(&name, &into, server.as_deref(), terminal)?;
            show(&fetched, json, render::fetched)
        }
    })
}

fn show<T: Serialize>(value: &T, json: bool, render: fn(&T) -> String) -> String {
    if json {
        serde_json::to_string_pretty(value).expect("results have text keys") + "\n"
    } else {
        render(value)
    }
}

fn print(output: &str) -> Result<()> {
    match io::stdout().lock().write_all(output.as_bytes()) {
        // A reader such as `head` has seen enough.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::unwritable("standard output".as_ref(), cause))
        }
        _ => Ok(()),
    }
}

#[expect(unsafe_code, reason = "polars takes the size of its own pool from the environment alone")]
fn set_threads(threads: Option<u16>) -> Result<()> {
    if let Some(threads) = threads {
        // SAFETY: no other thread has been started yet.
        unsafe { std::env::set_var("POLARS_MAX_THREADS", threads.to_string()) };
    }
    // With the main thread in the pool, short parallel loops need not wake another.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0).into());
    pool.use_current_thread().build_global().map_err(|cause| {
        Error::new(format!("the threads cannot be started: {cause}"), "lower --threads")
    })
}
