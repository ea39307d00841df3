//! Ctrl-C ends the program at once, as it would anyway, but takes half-written files with it.

use std::sync::{Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// What the next signal does in place of ending the program.
static REPRIEVE: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

pub fn watch() {
    // Without this the signals act as they usually do, and the next run tidies up.
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGXFSZ]) else { return };
    std::thread::spawn(move || {
        // Past a limit on file sizes, the write that fails gives the better message.
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            if let Some(reprieve) = REPRIEVE.lock().unwrap_or_else(PoisonError::into_inner).take() {
                std::thread::spawn(reprieve);
            } else {
                nnksc_store::abandon_writes();
                emulate_default_handler(signal).ok();
            }
        }
    });
}

/// Lets a command end in its own way at the first signal. A second one ends the program.
pub fn instead_of_ending(reprieve: impl FnOnce() + Send + 'static) {
    *REPRIEVE.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(reprieve));
}
