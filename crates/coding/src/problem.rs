//! The kernels and settings that a dictionary is learned under.

use ndarray::{ArrayView2, CowArray, Ix2};
use nnksc_core::Labels;

use crate::coder::Coder;
use crate::dictionary::Dictionary;
use crate::extra_rows::ExtraRows;
use crate::params::Learning;

/// A training set and its settings, shared by all restarts.
pub struct Problem<'a> {
    /// K₊, under which new samples are coded and errors are measured.
    pub(crate) kernel: ArrayView2<'a, f64>,
    /// K̃ = K₊ + α·QᵀQ + β·HᵀH, under which the dictionary is learned.
    pub(crate) labelled_kernel: CowArray<'a, f64, Ix2>,
    pub(crate) labels: Option<&'a Labels>,
    /// The samples of each of the settings' groups.
    pub(crate) members: Vec<Vec<usize>>,
    pub(crate) learning: &'a Learning,
    pub(crate) extra: ExtraRows<'a>,
}

impl<'a> Problem<'a> {
    /// `kernel` must be row-major, and `learning` was resolved for these `labels`.
    pub fn new(
        kernel: ArrayView2<'a, f64>,
        labels: Option<&'a Labels>,
        learning: &'a Learning,
    ) -> Self {
        let members = Labels::members_or_all(labels, kernel.nrows());
        let mut labelled_kernel = CowArray::from(kernel);
        for (members, group) in members.iter().zip(&learning.groups) {
            if group.label_weight > 0.0 {
                let mut labelled_kernel = labelled_kernel.view_mut();
                for &a in members {
                    for &b in members {
                        labelled_kernel[[a, b]] += group.label_weight;
                    }
                }
            }
        }
        let extra = ExtraRows { rows: ndarray::aview2::<_, 0>(&[]), classes: &[] };
        Self { kernel, labelled_kernel, labels, members, learning, extra }
    }

    /// Adds more training samples, so that the kernel's become landmarks. A signed dictionary
    /// learns from the landmarks alone.
    pub fn with_extra_rows(self, extra: ExtraRows<'a>) -> Self {
        if self.learning.pursuit.signed { self } else { Self { extra, ..self } }
    }

    /// Codes under K₊, as for samples whose labels are unknown.
    pub fn coder<'b>(&'b self, dictionary: &'b Dictionary) -> Coder<'b> {
        Coder::new(dictionary, self.kernel.view(), self.learning.pursuit)
    }

    /// Codes under K̃, which has seen the labels.
    pub fn labelled_coder<'b>(&'b self, dictionary: &'b Dictionary) -> Coder<'b> {
        Coder::new(dictionary, self.labelled_kernel.view(), self.learning.pursuit)
    }
}
