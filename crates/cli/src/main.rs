//! The `nnksc` command. Results go to stdout; progress and messages go to stderr.

mod args;
mod associate;
mod commands;
mod panics;
mod render;
#[cfg(unix)]
mod signals;
mod terminal;

use std::process::ExitCode;

use nnksc_core::{Error, Progress, Result};

use args::Cli;
use commands::Session;
use terminal::{Terminal, printable};

/// It keeps freed pages for reuse, where the system's allocator faults each large array in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = Cli::from_arguments();
    let terminal = Terminal::default();
    let result = panics::caught(|| {
        set_threads(cli.threads)?;
        #[cfg(unix)]
        signals::watch();
        Session { json: cli.json, terminal: &terminal }.execute(cli.command)
    });
    terminal.finish();
    match result {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            terminal.say(&format!("error: {}", printable(&error.to_string())));
            terminal.say(&format!("  hint: {}", printable(&error.remedy)));
            ExitCode::FAILURE
        }
        Err(panic) => {
            terminal.say(&format!("nnksc has a bug, which is worth reporting: it {panic}"));
            ExitCode::from(101)
        }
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
