//! Runs a long call on threads of its own, while Python's thread waits without the GIL and looks out for Ctrl-C.

use std::ffi::CString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use nnksc_core::{Progress, Result};
use nnksc_pipeline::Override;
use pyo3::create_exception;
use pyo3::exceptions::{PyRuntimeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;

const PATIENCE: Duration = Duration::from_millis(50);

create_exception!(
    nnksc,
    Error,
    PyValueError,
    "Bad input or a failed run. The message says where, and what to do."
);
create_exception!(nnksc, NNKSCWarning, PyUserWarning, "What the command would print as a warning.");

pub fn raised(error: nnksc_core::Error) -> PyErr {
    Error::new_err(format!("{error}\n  hint: {}", error.remedy))
}

/// Each is `KEY=VALUE`.
pub fn overrides(settings: &[String]) -> PyResult<Vec<Override>> {
    settings.iter().map(|own| own.parse().map_err(Error::new_err)).collect()
}

#[derive(Default)]
pub struct Watcher {
    is_abandoned: AtomicBool,
    warnings: Mutex<Vec<String>>,
    pub printed: Mutex<String>,
}

impl Progress for Watcher {
    fn warn(&self, message: &str) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if warnings.iter().all(|own| own != message) {
            warnings.push(message.to_owned());
        }
    }

    fn check(&self) -> Result<()> {
        match self.is_abandoned.load(Ordering::Relaxed) {
            true => Err(nnksc_core::Error::new("it was interrupted", "run it again")),
            false => Ok(()),
        }
    }
}

/// After Ctrl-C this returns at once, and the work ends by itself at its next step. Each call has its
/// own pool, as a shared one would be dead in a forked process.
pub fn detached<T: Send + 'static>(
    py: Python,
    threads: Option<usize>,
    work: impl FnOnce(&Watcher) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .panic_handler(|_| {})
        .build();
    let pool = pool.map_err(|cause| {
        PyRuntimeError::new_err(format!("the threads cannot be started: {cause}"))
    })?;
    let (watcher, (sender, mut receiver)) = (Arc::<Watcher>::default(), mpsc::channel());
    let own = Arc::clone(&watcher);
    pool.spawn(move || drop(sender.send(work(&own))));
    let result = loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(PATIENCE)) {
            Ok(result) => break result,
            Err(RecvTimeoutError::Timeout) => py
                .check_signals()
                .inspect_err(|_| watcher.is_abandoned.store(true, Ordering::Relaxed))?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err(
                    "nnksc has a bug, which is worth reporting: it panicked",
                ));
            }
        }
    };
    for warning in watcher.warnings.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
        PyErr::warn(
            py,
            &py.get_type::<NNKSCWarning>(),
            &CString::new(warning.replace('\0', ""))?,
            3,
        )?;
    }
    result.map_err(raised)
}
