//! Ctrl-C ends the program at once, as it would anyway, but takes half-written files with it.

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

pub fn watch() {
    // Without this the signals act as they usually do, and the next run tidies up.
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGXFSZ]) else { return };
    std::thread::spawn(move || {
        // Past a limit on file sizes, the write that fails gives the better message.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            nnksc_store::abandon_writes();
            emulate_default_handler(signal).ok();
        }
    });
}
