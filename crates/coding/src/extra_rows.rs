//! Training samples that are too many for a kernel matrix of their own.
//!
//! The atoms are then made of some landmarks alone, but are fitted to all samples. Under Nyström's
//! kernel that takes only each sample's row against the landmarks.

use ndarray::ArrayView2;

/// The training samples beside the landmarks. They are numbered after the landmarks, and each has
/// the kernel value 1 with itself.
#[derive(Clone, Copy)]
pub struct ExtraRows<'a> {
    /// Samples × landmarks, row-major.
    pub rows: ArrayView2<'a, f64>,
    /// Each sample's class among the landmarks' classes. It is `None` without labels, and for a
    /// class that the landmarks lack.
    pub classes: &'a [Option<usize>],
}
