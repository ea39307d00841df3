//! The classes that a dictionary gives to codes.

use nnksc_coding::{Classifier, Code, Dictionary, LabelRule};
use nnksc_core::Labels;

/// Each code's class. It is `None` without labels, and also for an empty code, so that settings
/// and restarts are judged by the dictionary alone.
pub(crate) fn predict(
    codes: &[Code],
    dictionary: &Dictionary,
    trained: Option<&Labels>,
    rule: LabelRule,
) -> Vec<Option<usize>> {
    let classifier = trained.map(|labels| Classifier::new(dictionary, labels, rule));
    codes.iter().map(|code| classifier.as_ref()?.classify(code)).collect()
}
