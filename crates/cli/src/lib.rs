//! The `nnksc` command, for its own binary and for the Python package.
//!
//! Results go to stdout; progress and messages go to stderr. [`execute`] hands both to a [`Host`].
//!
//! ```
//! struct Listener(std::sync::Mutex<String>);
//!
//! impl nnksc_core::Progress for Listener {}
//! impl nnksc_cli::Host for Listener {
//!     fn print(&self, text: &str) -> nnksc_core::Result<()> {
//!         Ok(self.0.lock().unwrap().push_str(text))
//!     }
//! }
//!
//! let listener = Listener(Default::default());
//! nnksc_cli::execute(["nnksc", "plan", "../../pipelines/basic-motions.toml"].map(Into::into), &listener)?;
//! assert!(listener.0.lock().unwrap().starts_with("80 recordings"));
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod args;
mod commands;
mod gauge;
mod host;
mod panics;
mod render;
mod session;
#[cfg(unix)]
mod signals;
mod terminal;

pub use host::Host;

use std::ffi::OsString;

use nnksc_core::{Error, Progress, Result};

use args::Cli;
use host::printable;
use session::Session;
use terminal::Terminal;

const EXIT_ON_ERROR: u8 = 1;
/// Rust gives this code to any program that panics.
const EXIT_ON_PANIC: u8 = 101;

/// Takes over a process that has started no thread, and gives its exit code. The first argument is its name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = Cli::from_arguments(arguments).unwrap_or_else(|error| error.exit());
    let terminal = Terminal::default();
    let result = panics::caught(|| {
        set_threads(cli.threads)?;
        #[cfg(unix)]
        signals::watch();
        Session::run(&terminal, cli.json, |session| commands::execute(session, cli.command))
    });
    terminal.finish();
    match result {
        Ok(Ok(())) => 0,
        Ok(Err(error)) => {
            terminal.say(&format!("error: {}", printable(&error.to_string())));
            terminal.say(&format!("  hint: {}", printable(&error.remedy)));
            EXIT_ON_ERROR
        }
        Err(panic) => {
            terminal.say(&format!("nnksc has a bug, which is worth reporting: it {panic}"));
            EXIT_ON_PANIC
        }
    }
}

/// Runs one command on the caller's threads.
pub fn execute(arguments: impl IntoIterator<Item = OsString>, host: &dyn Host) -> Result<()> {
    let cli = Cli::from_arguments(arguments).map_err(|error| {
        let text = error.to_string();
        let first_paragraph = text.split("\n\n").next().unwrap_or_default();
        Error::new(first_paragraph.trim_start_matches("error: "), "`nnksc help` lists the options")
    })?;
    Session::run(host, cli.json, |session| commands::execute(session, cli.command))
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
