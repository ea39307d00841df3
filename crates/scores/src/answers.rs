//! What a method said of each test row of one split.

use std::sync::Arc;

use nnksc_core::Labels;
use nnksc_eval::{Assessment, Spread};
use nnksc_gram::GramMap;
use serde::{Deserialize, Serialize};

use crate::figures::Figures;

/// A method's answers for a split's test rows, in their order. It holds no sample's number, so
/// the cache can serve it to every study that has these rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestOutput {
    figures: Figures,
    /// The names of the training classes, which `predicted` counts in.
    classes: Vec<String>,
    predicted: Vec<Option<usize>>,
    margins: Vec<f64>,
    residuals: Vec<f64>,
}

/// One test of one sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    pub sample: usize,
    /// The class among all the study's classes.
    pub predicted: Option<usize>,
    /// That class's lead over the next, for a method that has one.
    pub margin: Option<f64>,
}

/// One method's result on one split. Test rows that copy training rows have no part in its
/// accuracy, its reconstruction error or its answers.
#[derive(Clone, Debug)]
pub struct SplitResult {
    pub figures: Figures,
    /// There are none without labels.
    pub answers: Arc<[Answer]>,
    pub accuracy_with_copies: Option<f64>,
}

impl Answer {
    pub(crate) fn is_right(&self, classes: &[usize]) -> bool {
        self.predicted == Some(classes[self.sample])
    }
}

impl TestOutput {
    /// `trained` are the labels that the method learned from, and `map` is its Gram map.
    pub fn new(assessment: Assessment, trained: Option<&Labels>, map: Option<&GramMap>) -> Self {
        let Assessment { scores, predicted, margins, residuals, .. } = assessment;
        let classes = trained.map_or(Vec::new(), |labels| labels.names().to_vec());
        Self { figures: Figures::new(&scores, map), classes, predicted, margins, residuals }
    }

    /// `tested` are the samples of the test rows, and `labels` are those of all samples.
    pub fn for_samples(
        &self,
        tested: &[usize],
        labels: Option<&Labels>,
        is_copy: impl Fn(usize) -> bool,
    ) -> SplitResult {
        let scored = Vec::from_iter((0..tested.len()).filter(|&row| !is_copy(tested[row])));
        let mut figures = self.figures.clone();
        if scored.len() < tested.len() {
            let residuals = scored.iter().filter_map(|&row| self.residuals.get(row).copied());
            figures.reconstruction_error = Spread::of(residuals).map(|spread| spread.mean);
        }
        let mut answers = Vec::new();
        if let Some(labels) = labels {
            let in_study = |class: usize| labels.names().binary_search(&self.classes[class]).ok();
            answers.extend(scored.iter().map(|&row| Answer {
                sample: tested[row],
                predicted: self.predicted[row].and_then(in_study),
                margin: self.margins.get(row).copied(),
            }));
            let right = answers.iter().filter(|answer| answer.is_right(labels.classes()));
            figures.accuracy = Some(right.count() as f64 / answers.len() as f64);
        }
        SplitResult {
            figures,
            answers: answers.into(),
            accuracy_with_copies: self.figures.accuracy,
        }
    }
}
