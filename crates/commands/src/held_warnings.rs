//! Keeps the warnings of some work for the caller to place.

use nnksc_core::{Progress, Result, Warnings};

/// Keeps the warnings, and passes on the other reports.
pub struct HeldWarnings<'a> {
    warnings: Warnings,
    others: &'a dyn Progress,
}

impl<'a> HeldWarnings<'a> {
    pub fn new(others: &'a dyn Progress) -> Self {
        Self { warnings: Warnings::default(), others }
    }
}

impl Progress for HeldWarnings<'_> {
    fn start(&self, task: &str, total: u64) {
        self.others.start(task, total);
    }

    fn expect(&self, seconds: &dyn Fn() -> f64) {
        self.others.expect(seconds);
    }

    fn advance(&self, units: u64) {
        self.others.advance(units);
    }

    fn finish(&self) {
        self.others.finish();
    }

    fn warn(&self, message: &str) {
        self.warnings.warn(message);
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.warnings()
    }

    fn check(&self) -> Result<()> {
        self.others.check()
    }
}
