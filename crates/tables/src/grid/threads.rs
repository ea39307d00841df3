//! polars starts its threads once, and a forked process would wait for them for ever.

use std::sync::OnceLock;

use nnksc_core::{Error, Result};

/// Refuses to go on in a forked process. Call it before polars reads or writes.
pub fn check_table_threads() -> Result<()> {
    static STARTED_IN: OnceLock<u32> = OnceLock::new();
    if *STARTED_IN.get_or_init(std::process::id) == std::process::id() {
        return Ok(());
    }
    Err(Error::new(
        "this process was forked from one that had used tables, so it cannot read or write any",
        "start it with multiprocessing.get_context(\"spawn\"), or use threads",
    ))
}
