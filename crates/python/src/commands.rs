//! The command itself: as this process, or as a call.

use std::ffi::OsString;
use std::sync::PoisonError;

use nnksc_cli::Host;
use nnksc_core::{Error, Result};
use pyo3::prelude::*;

use crate::work::{Watcher, detached};

impl Host for Watcher {
    fn print(&self, text: &str) -> Result<()> {
        self.printed.lock().unwrap_or_else(PoisonError::into_inner).push_str(text);
        Ok(())
    }

    /// An exception would lose the result. It says what failed, and so do the warnings.
    fn fall_short(&self, _error: Error) -> Result<()> {
        Ok(())
    }
}

#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| nnksc_cli::main(arguments))
}

/// Gives what the command would print.
#[pyfunction]
pub fn execute(py: Python, arguments: Vec<OsString>, threads: Option<usize>) -> PyResult<String> {
    detached(py, threads, |watcher| {
        nnksc_cli::execute(arguments, watcher)?;
        Ok(std::mem::take(&mut *watcher.printed.lock().unwrap_or_else(PoisonError::into_inner)))
    })
}
