//! Cuts the new samples that are far too long, and warns of those that are unlike the training ones.

use std::collections::HashSet;

use ndarray::ArrayView2;
use nnksc_core::Result;
use nnksc_estimator::{Explainer, Window, Windows};
use nnksc_model::Inference;

use super::Predictor;

/// More warnings than this would bury the labels.
const MAX_WARNINGS: usize = 20;

/// What the caller can take for one sample.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answers {
    /// Its frames have been chosen, by the user or as in training, and are not to be cut again.
    Whole,
    One,
    Several,
}

/// Looks at each sample of one batch.
pub(super) struct Screening<'a> {
    predictor: &'a Predictor<'a>,
    explainer: Explainer<'a>,
    answers: Answers,
    /// The recordings that have a mismatch. One warning is enough for all the segments of each.
    mismatched: HashSet<String>,
    warnings: Vec<String>,
}

impl<'a> Screening<'a> {
    pub fn new(predictor: &'a Predictor<'a>, answers: Answers) -> Self {
        let explainer = Explainer::new(&predictor.model_file.estimator);
        Self { predictor, explainer, answers, mismatched: HashSet::new(), warnings: Vec::new() }
    }

    /// Gives the parts that stand for a sample of the recording `id`. As a rule that is the `whole`.
    pub fn parts_of(
        &mut self,
        id: &str,
        values: ArrayView2<f64>,
        whole: Inference,
    ) -> Result<Vec<Window>> {
        let Predictor { level, progress, .. } = *self.predictor;
        let windows = match self.answers {
            Answers::Whole => None,
            _ => self.explainer.windows_of(values, &whole, level, progress)?,
        };
        let Some(Windows { typical, sequence }) = windows else {
            self.note_mismatch(id, values, &whole);
            return Ok(vec![Window { frames: 0..values.nrows(), inference: whole }]);
        };
        self.note_mismatch(id, typical.of(values), &typical.inference);
        let length = typical.frames.len();
        let (outcome, parts) = match sequence {
            None => ("they agree, and the most typical stands for it", vec![typical]),
            Some(sequence) if self.answers == Answers::Several => {
                ("they differ, so each has its own label", sequence)
            }
            Some(_) => (
                "they differ, and it gets the commonest label; `predict` on its file gives a timeline",
                vec![typical],
            ),
        };
        self.warnings.push(format!(
            "\"{id}\" is far longer than any training recording, so it is cut into windows of their \
             usual length, {length} frames; {outcome}"
        ));
        Ok(parts)
    }

    pub fn warn(self) {
        let progress = self.predictor.progress;
        self.warnings.iter().take(MAX_WARNINGS).for_each(|warning| progress.warn(warning));
        if let rest @ 1.. = self.warnings.len().saturating_sub(MAX_WARNINGS) {
            progress.warn(&format!(
                "{rest} more are unlike the training recordings in length or scale"
            ));
        }
    }

    fn note_mismatch(&mut self, id: &str, values: ArrayView2<f64>, inference: &Inference) {
        if !self.mismatched.contains(id)
            && let Some(cause) = self.explainer.mismatch(values, inference)
        {
            self.mismatched.insert(id.to_owned());
            self.warnings.push(format!("\"{id}\" may be labelled wrongly: {cause}"));
        }
    }
}
