//! Progress bars and messages, on stderr. indicatif draws nothing when that is not a terminal.

use std::fmt;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, RwLock};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use nnksc_core::{Error, Progress, Result, Warnings};
use nnksc_forecast::Pace;

use crate::gauge::gauge;
use crate::host::{Host, printable};

const TEMPLATE: &str = "{prefix:>8} {gauge}";
/// The template for a download whose size the server does not give.
const OPEN_ENDED: &str = "{prefix:>8} {decimal_bytes}";
/// The bar is redrawn this often, since one eigendecomposition can take minutes without a step.
const TICK: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Terminal {
    bar: RwLock<Option<ProgressBar>>,
    /// That of the bar's task.
    pace: Arc<Mutex<Pace>>,
    warned: Warnings,
}

impl Host for Terminal {
    fn print(&self, text: &str) -> Result<()> {
        self.print_if_read(text).map(drop)
    }

    fn print_if_read(&self, text: &str) -> Result<bool> {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            Ok(()) => Ok(true),
            // A reader such as `head` has seen enough.
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(false),
            Err(cause) => Err(Error::unwritable("standard output".as_ref(), cause)),
        }
    }

    fn say(&self, message: &str) {
        // With stderr closed there is no one left to tell.
        let say = || drop(writeln!(io::stderr(), "{message}"));
        match self.bar() {
            Some(bar) => bar.suspend(say),
            None => say(),
        }
    }
}

impl Terminal {
    fn bar(&self) -> Option<ProgressBar> {
        self.bar.read().ok()?.clone()
    }

    fn change_pace(&self, change: impl FnOnce(&mut Pace)) {
        if let Ok(mut pace) = self.pace.lock() {
            change(&mut pace);
        }
    }

    fn replace_bar(&self, bar: Option<ProgressBar>) {
        if let Ok(mut slot) = self.bar.write()
            && let Some(old) = std::mem::replace(&mut *slot, bar)
        {
            old.finish_and_clear();
        }
    }
}

impl Progress for Terminal {
    fn start(&self, task: &str, total: u64) {
        let template = if total > 0 { TEMPLATE } else { OPEN_ENDED };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let pace = Arc::clone(&self.pace);
        let draw = move |state: &ProgressState, line: &mut dyn fmt::Write| {
            let seconds = state.elapsed().as_secs_f64();
            let outlook = pace.lock().ok().and_then(|mut pace| pace.outlook(state.pos(), seconds));
            line.write_str(&gauge(outlook, seconds)).ok();
        };
        let bar = ProgressBar::new(total)
            .with_style(style.with_key("gauge", draw))
            .with_prefix(task.to_owned());
        if !bar.is_hidden() {
            self.finish();
            self.change_pace(|pace| *pace = Pace::new(total));
            bar.enable_steady_tick(TICK);
            self.replace_bar(Some(bar));
        }
    }

    fn expect(&self, seconds: &dyn Fn() -> f64) {
        if self.bar().is_some() {
            let seconds = seconds();
            self.change_pace(|pace| pace.expected = Some(seconds));
        }
    }

    fn advance(&self, units: u64) {
        if let Some(bar) = self.bar() {
            bar.inc(units);
        }
    }

    fn finish(&self) {
        self.replace_bar(None);
    }

    fn warn(&self, message: &str) {
        if self.warned.add(message) {
            self.say(&format!("warning: {}", printable(message)));
        }
    }

    fn warnings(&self) -> Vec<String> {
        self.warned.warnings()
    }
}
