//! Training samples that are too many for a kernel matrix of their own.
//!
//! The atoms are then made of some landmarks alone, but are fitted to all samples. Under Nyström's
//! kernel that takes only each sample's row against the landmarks.

use ndarray::ArrayView2;

use crate::coder::{Code, Encoder};
use crate::dictionary::Dictionary;
use crate::problem::Problem;
use crate::sparse::{Sparse, add_rows, dot, row};

/// Its samples are numbered after the landmarks. Each one's own kernel value is 1.
#[derive(Clone, Copy)]
pub struct ExtraRows<'a> {
    /// Samples × landmarks, row-major.
    pub rows: ArrayView2<'a, f64>,
    /// Among the landmarks' classes. `None` without labels, and for a class that they lack.
    pub classes: &'a [Option<usize>],
}

/// An atom, ready for its products with the crowd under K̃.
pub(crate) struct Reach<'a> {
    atom: &'a Sparse,
    /// What the label terms add for a sample of each class.
    by_class: Vec<f64>,
}

impl Reach<'_> {
    pub fn product(&self, crowd: ExtraRows, sample: usize) -> f64 {
        dot(self.atom, row(crowd.rows, sample))
            + crowd.classes[sample].map_or(0.0, |own| self.by_class[own])
    }
}

impl Problem<'_> {
    pub(crate) fn landmarks(&self) -> usize {
        self.kernel.nrows()
    }

    pub(crate) fn reach<'b>(&self, atom: &'b Sparse) -> Reach<'b> {
        let mut by_class = Vec::new();
        if let Some(labels) = self.labels.filter(|_| !self.crowd.classes.is_empty()) {
            by_class.resize(self.members.len(), 0.0);
            for &(landmark, weight) in atom {
                let class = labels.classes()[landmark];
                by_class[class] += weight * self.learning.groups[class].label_weight;
            }
        }
        Reach { atom, by_class }
    }

    /// `encoder` is under K̃.
    pub(crate) fn code_crowd(&self, dictionary: &Dictionary, encoder: &Encoder) -> Vec<Code> {
        let atoms: Vec<_> = dictionary.atoms.iter().map(|atom| self.reach(atom)).collect();
        encoder.code_each(self.crowd.classes.len(), |sample, products| {
            products.extend(atoms.iter().map(|atom| atom.product(self.crowd, sample)));
            1.0 + self.crowd.classes[sample]
                .map_or(0.0, |own| self.learning.groups[own].label_weight)
        })
    }

    /// Adds the products of a mix of any samples, in ascending order, with the landmarks under K̃.
    pub(crate) fn add_products(&self, target: &mut [f64], mix: &[(usize, f64)]) {
        let (landmarks, others) = mix.split_at(mix.partition_point(|own| own.0 < self.landmarks()));
        add_rows(target, landmarks, self.labelled_kernel.view());
        if others.is_empty() {
            return;
        }
        let others: Sparse =
            others.iter().map(|&(own, weight)| (own - self.landmarks(), weight)).collect();
        add_rows(target, &others, self.crowd.rows);
        let mut sums = vec![0.0; self.members.len()];
        for (sample, weight) in others {
            self.crowd.classes[sample].into_iter().for_each(|class| sums[class] += weight);
        }
        for ((members, group), sum) in self.members.iter().zip(&self.learning.groups).zip(sums) {
            members.iter().for_each(|&own| target[own] += group.label_weight * sum);
        }
    }
}
