use nnksc_core::Labels;

use crate::coder::Code;
use crate::dictionary::Dictionary;
use crate::sparse::{add_scaled, argmax};

/// How a class is chosen from the scores H·A·x.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelRule {
    Largest,
    /// The paper's rule: the score nearest 1. It picks a wrong class once a score passes 2.
    NearestOne,
}

pub struct Classifier {
    class_weights: Vec<Vec<f64>>,
    rule: LabelRule,
}

impl Classifier {
    /// `labels` are those of the training samples.
    pub fn new(dictionary: &Dictionary, labels: &Labels, rule: LabelRule) -> Self {
        Self { class_weights: dictionary.class_weights(labels), rule }
    }

    /// `None` for an empty code: the sample resembles no atom.
    pub fn classify(&self, code: &Code) -> Option<usize> {
        let &(first, _) = code.weights.first()?;
        let mut scores = vec![0.0; self.class_weights[first].len()];
        for &(atom, weight) in &code.weights {
            add_scaled(&mut scores, weight, &self.class_weights[atom]);
        }
        let merits = scores.into_iter().map(|score| match self.rule {
            LabelRule::Largest => score,
            LabelRule::NearestOne => -(1.0 - score).abs(),
        });
        argmax(merits.enumerate()).map(|(class, _)| class)
    }
}
