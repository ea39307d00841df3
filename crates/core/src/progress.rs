/// A receiver for the reports of long work. The caller decides what, if anything, is shown.
pub trait Progress: Sync {
    /// A task of `total` units of work begins. A total of 0 means an unknown number of bytes.
    fn start(&self, _task: &str, _total: u64) {}
    fn advance(&self, _units: u64) {}
    fn finish(&self) {}
    /// Reports something that the user should know, and that does not stop the work.
    fn warn(&self, _message: &str) {}
    /// An error here ends the work at its next step.
    fn check(&self) -> crate::Result<()> {
        Ok(())
    }
}

/// Shows nothing.
pub struct Silent;

impl Progress for Silent {}
