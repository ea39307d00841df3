//! The settings that only baselines have.

use nnksc_core::OutOfRange;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// How many of the nearest training samples vote in k-NN.
    pub neighbours: usize,
    /// The SVM's weight on its errors.
    pub svm_c: f64,
    /// How much of its last value each message of affinity propagation keeps.
    pub damping: f64,
    /// Replaces the iteration limits of k-means, affinity propagation and the SVM.
    pub max_iterations: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { neighbours: 3, svm_c: 1.0, damping: 0.5, max_iterations: None }
    }
}

impl Settings {
    pub fn check(self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            OutOfRange::count("neighbours", Some(self.neighbours)),
            ("svm_c", self.svm_c > 0.0 && self.svm_c <= 1e6, "a number above 0, up to 1000000"),
            ("damping", (0.5..1.0).contains(&self.damping), "a number from 0.5 to below 1"),
            OutOfRange::count("max_iterations", self.max_iterations),
        ])
    }
}
