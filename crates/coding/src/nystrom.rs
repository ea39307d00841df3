//! Inner products under K̃ between the landmarks and a problem's [`ExtraRows`].

use crate::coder::{Code, Encoder};
use crate::dictionary::Dictionary;
use crate::extra_rows::ExtraRows;
use crate::problem::Problem;
use crate::sparse::{Sparse, add_rows, dot, row};

/// An atom, ready for its products with the extra rows under K̃.
pub(crate) struct LabelledAtom<'a> {
    atom: &'a Sparse,
    /// What the label terms add for a sample of each class.
    label_terms: Vec<f64>,
}

impl LabelledAtom<'_> {
    pub fn product(&self, extra: ExtraRows, sample: usize) -> f64 {
        dot(self.atom, row(extra.rows, sample))
            + extra.classes[sample].map_or(0.0, |class| self.label_terms[class])
    }
}

impl Problem<'_> {
    pub(crate) fn landmarks(&self) -> usize {
        self.kernel.nrows()
    }

    pub(crate) fn labelled_atom<'b>(&self, atom: &'b Sparse) -> LabelledAtom<'b> {
        let mut label_terms = Vec::new();
        if let Some(labels) = self.labels.filter(|_| !self.extra.classes.is_empty()) {
            label_terms.resize(self.members.len(), 0.0);
            for &(landmark, weight) in atom {
                let class = labels.classes()[landmark];
                label_terms[class] += weight * self.learning.groups[class].label_weight;
            }
        }
        LabelledAtom { atom, label_terms }
    }

    /// Codes the extra rows with an `encoder` that is under K̃.
    pub(crate) fn code_extra_rows(&self, dictionary: &Dictionary, encoder: &Encoder) -> Vec<Code> {
        let atoms: Vec<_> = dictionary.atoms.iter().map(|atom| self.labelled_atom(atom)).collect();
        encoder.code_each(self.extra.classes.len(), |sample, products| {
            products.extend(atoms.iter().map(|atom| atom.product(self.extra, sample)));
            let class = self.extra.classes[sample];
            1.0 + class.map_or(0.0, |class| self.learning.groups[class].label_weight)
        })
    }

    /// Adds the products of a mix of any samples, in ascending order, with the landmarks under K̃.
    pub(crate) fn add_products(&self, target: &mut [f64], mix: &[(usize, f64)]) {
        let first_extra = mix.partition_point(|&(sample, _)| sample < self.landmarks());
        let (landmarks, extra) = mix.split_at(first_extra);
        add_rows(target, landmarks, self.labelled_kernel.view());
        if extra.is_empty() {
            return;
        }
        let extra: Sparse =
            extra.iter().map(|&(sample, weight)| (sample - self.landmarks(), weight)).collect();
        add_rows(target, &extra, self.extra.rows);
        let mut class_weights = vec![0.0; self.members.len()];
        for (sample, weight) in extra {
            if let Some(class) = self.extra.classes[sample] {
                class_weights[class] += weight;
            }
        }
        let groups = self.members.iter().zip(&self.learning.groups);
        for ((members, group), weight) in groups.zip(class_weights) {
            members.iter().for_each(|&landmark| target[landmark] += group.label_weight * weight);
        }
    }
}
