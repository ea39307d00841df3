//! The atoms, and the new samples that are coded with them.

use ndarray::{Array2, ArrayView2};
use nnksc_core::Labels;

use crate::sparse::{Sparse, add_rows, argmax, dot, row, row_mut};

/// The matrix A: each atom's weights on the training samples.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dictionary {
    pub atoms: Vec<Sparse>,
}

impl Dictionary {
    /// Atoms × samples inner products, from a kernel of training samples × samples.
    pub fn responses(&self, kernel: ArrayView2<f64>) -> Array2<f64> {
        let mut responses = Array2::zeros((self.atoms.len(), kernel.ncols()));
        for (index, atom) in self.atoms.iter().enumerate() {
            add_rows(row_mut(&mut responses, index), atom, kernel);
        }
        responses
    }

    /// H·a for each atom: how much weight it has on each class.
    pub fn class_weights(&self, labels: &Labels) -> Vec<Vec<f64>> {
        self.atoms.iter().map(|atom| class_weights(atom, labels)).collect()
    }

    /// The class that each atom has most weight on.
    pub fn classes(&self, labels: &Labels) -> Vec<usize> {
        self.atoms.iter().map(|atom| dominant_class(atom, labels)).collect()
    }
}

/// The atom of unit length that is one sample.
pub(crate) fn single_sample(kernel: ArrayView2<f64>, sample: usize) -> Sparse {
    vec![(sample, kernel[[sample, sample]].sqrt().recip())]
}

/// Scales `atom` to aᵀKa = 1.
pub(crate) fn normalized(mut atom: Sparse, kernel: ArrayView2<f64>) -> Sparse {
    let square: f64 =
        atom.iter().map(|&(sample, weight)| weight * dot(&atom, row(kernel, sample))).sum();
    for (_, weight) in &mut atom {
        *weight /= square.sqrt();
    }
    atom
}

fn class_weights(atom: &Sparse, labels: &Labels) -> Vec<f64> {
    let mut weights = vec![0.0; labels.names().len()];
    for &(sample, weight) in atom {
        weights[labels.classes()[sample]] += weight;
    }
    weights
}

pub(crate) fn dominant_class(atom: &Sparse, labels: &Labels) -> usize {
    let magnitudes = class_weights(atom, labels).into_iter().map(f64::abs);
    argmax(magnitudes.enumerate()).map_or(0, |(class, _)| class)
}

/// Samples outside the training set. Each has the kernel value 1 with itself.
#[derive(Clone, Debug)]
pub struct NewSamples {
    /// Training samples × new samples, so that an atom's responses are a sum of rows.
    pub(crate) kernel: Array2<f64>,
}

impl NewSamples {
    /// `rows` holds each new sample's kernel values against the training samples.
    pub fn new(rows: ArrayView2<f64>) -> Self {
        Self { kernel: rows.t().as_standard_layout().into_owned() }
    }

    /// Training samples × new samples.
    pub fn kernel(&self) -> ArrayView2<'_, f64> {
        self.kernel.view()
    }
}
