//! A reader that panics on a damaged file gets that turned into an ordinary error. So a panic is
//! shown only if nothing catches it.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Does the work. If it panics, the error says where and why.
pub fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::set_hook(Box::new(|panic| {
        if let Ok(mut last) = LAST_PANIC.lock() {
            *last = panic.to_string();
        }
    }));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    drop(panic::take_hook());
    result.map_err(|_| LAST_PANIC.lock().map(|last| last.clone()).unwrap_or_default())
}
