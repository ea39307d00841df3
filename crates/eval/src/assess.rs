//! Scores a finished dictionary on its test rows.

use nnksc_coding::{
    Classifier, Code, Dictionary, LabelRule, NewSamples, Problem, reconstruction_error,
};
use nnksc_core::Labels;

use crate::metrics::{Extremes, accuracy, class_sparsity, dictionary_sparseness};

/// Samples that a dictionary was not fitted on.
pub struct HeldOut {
    pub samples: NewSamples,
    pub labels: Option<Labels>,
}

impl HeldOut {
    /// `codes` are those of these samples.
    pub(crate) fn accuracy(
        &self,
        codes: &[Code],
        problem: &Problem,
        dictionary: &Dictionary,
        rule: LabelRule,
    ) -> Option<f64> {
        let (trained, truth) = (problem.labels()?, self.labels.as_ref()?);
        let classifier = Classifier::new(dictionary, trained, rule);
        let predicted: Vec<_> = codes.iter().map(|code| classifier.classify(code)).collect();
        Some(accuracy(&predicted, trained, truth))
    }
}

/// Of the test rows, unless the name says otherwise. What needs labels is `None` without them.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    pub accuracy: Option<f64>,
    pub reconstruction_error: f64,
    pub train_reconstruction_error: f64,
    /// Of the training codes under K̃, which have seen the labels.
    pub train_sp: Option<Extremes>,
    pub test_sp: Option<Extremes>,
    pub ds: Option<Extremes>,
    pub atoms_per_code: f64,
    /// Samples that resemble no atom, and so get no label.
    pub empty_codes: usize,
    pub clamped_residuals: usize,
}

pub fn assess(
    problem: &Problem,
    dictionary: &Dictionary,
    test: &HeldOut,
    rule: LabelRule,
) -> Scores {
    let coder = problem.coder(dictionary);
    let codes = coder.code_new(&test.samples);
    let train_sp =
        |labels| class_sparsity(&problem.labelled_coder(dictionary).code_training(), labels);
    let used: usize = codes.iter().map(|code| code.weights.len()).sum();
    Scores {
        accuracy: test.accuracy(&codes, problem, dictionary, rule),
        reconstruction_error: reconstruction_error(&codes),
        train_reconstruction_error: reconstruction_error(&coder.code_training()),
        train_sp: problem.labels().map(train_sp),
        test_sp: test.labels.as_ref().map(|labels| class_sparsity(&codes, labels)),
        ds: problem.labels().map(|labels| dictionary_sparseness(dictionary, labels)),
        atoms_per_code: used as f64 / codes.len() as f64,
        empty_codes: codes.iter().filter(|code| code.weights.is_empty()).count(),
        clamped_residuals: codes.iter().filter(|code| code.clamped).count(),
    }
}
