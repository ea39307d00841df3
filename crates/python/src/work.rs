//! Runs a long call on threads of its own, while Python's thread waits without the GIL and looks out for Ctrl-C.

use std::ffi::CString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use nnksc_core::{Progress, Result, Warnings};
use pyo3::create_exception;
use pyo3::exceptions::{PyRuntimeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;

/// Ctrl-C is looked for this often, which feels immediate.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// A warning names the user's line, which is usually two calls above the native one.
const WARNING_STACK_LEVEL: i32 = 3;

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

pub fn warn(py: Python, message: &str) -> PyResult<()> {
    let message = CString::new(message.replace('\0', ""))?;
    PyErr::warn(py, &py.get_type::<NNKSCWarning>(), &message, WARNING_STACK_LEVEL)
}

/// Gathers a call's warnings and output, and tells it when Python has stopped waiting.
#[derive(Default)]
pub struct Watcher {
    is_abandoned: AtomicBool,
    warnings: Warnings,
    pub printed: Mutex<String>,
}

impl Progress for Watcher {
    fn warn(&self, message: &str) {
        self.warnings.warn(message);
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.warnings()
    }

    fn check(&self) -> Result<()> {
        match self.is_abandoned.load(Ordering::Relaxed) {
            true => Err(nnksc_core::Error::new("it was interrupted", "run it again")),
            false => Ok(()),
        }
    }
}

/// After Ctrl-C this returns at once, and the work ends by itself at its next step.
pub fn detached<T: Send + 'static>(
    py: Python,
    threads: Option<usize>,
    work: impl FnOnce(&Watcher) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let watcher = Arc::<Watcher>::default();
    let progress = Arc::clone(&watcher);
    let (sender, receiver) = mpsc::channel();
    let pool = pool_of(threads)?;
    pool.spawn(move || drop(sender.send(work(&progress))));
    awaited(py, receiver, &watcher)
}

/// Each call has its own pool, as a shared one would be dead in a forked process.
pub fn pool_of(threads: Option<usize>) -> PyResult<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .panic_handler(|_| {})
        .build();
    pool.map_err(|cause| PyRuntimeError::new_err(format!("the threads cannot be started: {cause}")))
}

/// Waits for the result of some work, and passes on its warnings.
pub fn awaited<T: Send>(
    py: Python,
    mut receiver: Receiver<Result<T>>,
    watcher: &Watcher,
) -> PyResult<T> {
    let result = loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(SIGNAL_INTERVAL)) {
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
    for warning in watcher.warnings() {
        warn(py, &warning)?;
    }
    result.map_err(raised)
}
