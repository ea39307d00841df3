//! How alike two recordings are, by their codes alone.

use nnksc_coding::{Classifier, Sparse, dot, row};

use crate::model::Model;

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

    /// A code's inner product with each atom. The similarity of two unit codes is the dot product
    /// of the first with the second's products.
    pub fn products(&self, code: &Sparse) -> Vec<f64> {
        let gram = self.model.encoder.gram();
        let scores =
            self.classifier.as_ref().map(|classifier| (classifier, classifier.scores(code)));
        let products = (0..gram.nrows()).map(|atom| {
            let by_class = scores
                .iter()
                .flat_map(|(classifier, scores)| classifier.of_atom(atom).iter().zip(scores));
            let label_term: f64 = by_class.map(|(weight, score)| weight * score).sum();
            dot(code, row(gram, atom)) + label_term
        });
        products.collect()
    }
}
