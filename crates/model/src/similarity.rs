//! How alike two recordings are, by their codes alone.

use nnksc_coding::{Classifier, Sparse, dot, row};

use crate::Model;

/// The cosine between two reconstructions under the kernel. With labels, the products of their
/// class scores are added to it, as they were in training.
pub struct CodeSimilarity<'a> {
    model: &'a Model,
    classifier: Option<Classifier>,
}

impl<'a> CodeSimilarity<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, classifier: model.classifier() }
    }

    /// Takes a code to length 1, unless it is empty.
    pub fn unit(&self, code: &Sparse) -> Sparse {
        let length = dot(code, &self.products(code)).sqrt().max(f64::MIN_POSITIVE);
        code.iter().map(|&(atom, weight)| (atom, weight / length)).collect()
    }

    /// With each atom. The likeness of two unit codes is the one's dot product with the other's products.
    pub fn products(&self, code: &Sparse) -> Vec<f64> {
        let (gram, scores) = (
            self.model.encoder.gram(),
            self.classifier.as_ref().map(|own| (own, own.scores(code))),
        );
        let products = (0..gram.nrows()).map(|atom| {
            let shared = scores
                .iter()
                .flat_map(|(classifier, scores)| classifier.of_atom(atom).iter().zip(scores));
            dot(code, row(gram, atom)) + shared.map(|(a, b)| a * b).sum::<f64>()
        });
        products.collect()
    }
}
