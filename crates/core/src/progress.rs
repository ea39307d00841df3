use std::sync::{Mutex, MutexGuard, PoisonError};

/// A receiver for the reports of long work. The caller decides what, if anything, is shown.
pub trait Progress: Sync {
    /// A task of `total` units of work begins. A total of 0 means an unknown number of bytes.
    fn start(&self, _task: &str, _total: u64) {}
    /// The task that has just begun should take so many seconds. A task of a few long steps says
    /// so. The estimate takes a moment, so it is made only for a receiver that shows it.
    fn expect(&self, _seconds: &dyn Fn() -> f64) {}
    fn advance(&self, _units: u64) {}
    fn finish(&self) {}
    /// Reports something that the user should know, and that does not stop the work.
    fn warn(&self, _message: &str) {}
    /// Each warning so far, once and in order, for a result that has to carry them.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
    /// An error here ends the work at its next step.
    fn check(&self) -> crate::Result<()> {
        Ok(())
    }
}

/// Keeps each warning once. The points of a sweep would each give the same one.
#[derive(Default)]
pub struct Warnings(Mutex<Vec<String>>);

impl Warnings {
    /// Returns whether the warning is new.
    pub fn add(&self, message: &str) -> bool {
        let mut warnings = self.locked();
        let is_new = warnings.iter().all(|warning| warning != message);
        if is_new {
            warnings.push(message.to_owned());
        }
        is_new
    }

    fn locked(&self) -> MutexGuard<'_, Vec<String>> {
        let Self(warnings) = self;
        warnings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for Warnings {
    fn warn(&self, message: &str) {
        self.add(message);
    }

    fn warnings(&self) -> Vec<String> {
        self.locked().clone()
    }
}

/// Shows nothing.
pub struct Silent;

impl Progress for Silent {}
