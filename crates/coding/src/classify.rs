//! Gives a code its class.

use nnksc_core::Labels;

use crate::coder::Code;
use crate::dictionary::Dictionary;
use crate::sparse::{add_scaled, argmax};

/// How a class is chosen from the scores H·A·x.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelRule {
    /// The class with the largest score.
    Largest,
    /// The paper's rule: the score nearest 1. It picks a wrong class once a score passes 2.
    NearestOne,
}

/// Reads the class of a code from the classes of the samples that its atoms are made of.
pub struct Classifier {
    /// For each atom, its weight on each class.
    class_weights: Vec<Vec<f64>>,
    /// The class of each training sample.
    sample_classes: Vec<usize>,
    rule: LabelRule,
}

impl Classifier {
    /// `labels` are those of the training samples.
    pub fn new(dictionary: &Dictionary, labels: &Labels, rule: LabelRule) -> Self {
        Self {
            class_weights: dictionary.class_weights(labels),
            sample_classes: labels.classes().to_vec(),
            rule,
        }
    }

    /// H·a: how much weight an atom has on each class.
    pub fn of_atom(&self, atom: usize) -> &[f64] {
        &self.class_weights[atom]
    }

    /// H·A·x: how much weight a code puts on each class.
    pub fn scores(&self, code: &[(usize, f64)]) -> Vec<f64> {
        let mut scores = vec![0.0; self.class_weights.first().map_or(0, Vec::len)];
        for &(atom, weight) in code {
            add_scaled(&mut scores, weight, &self.class_weights[atom]);
        }
        scores
    }

    /// The code's class, or `None` for an empty code, whose sample resembles no atom.
    pub fn classify(&self, code: &Code) -> Option<usize> {
        code.weights.first()?;
        let merits = self.scores(&code.weights).into_iter().map(|score| match self.rule {
            LabelRule::Largest => score,
            LabelRule::NearestOne => -(1.0 - score).abs(),
        });
        argmax(merits.enumerate()).map(|(class, _)| class)
    }

    /// The code's class. An empty code gets the class of the training sample `nearest`.
    pub fn classify_or_nearest(&self, code: &Code, nearest: usize) -> usize {
        self.classify(code).unwrap_or_else(|| self.sample_classes[nearest])
    }

    /// How far a class's share of the scores is ahead of any other's.
    pub fn margin(&self, code: &Code, class: usize) -> f64 {
        let mut scores = self.scores(&code.weights);
        let total: f64 = scores.iter().sum();
        let score = scores.swap_remove(class);
        let best_other = scores.into_iter().fold(0.0, f64::max);
        (score - best_other) / total.max(f64::MIN_POSITIVE)
    }
}
