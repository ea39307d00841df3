//! What a method may see of one split. The test rows are no part of it.

use ndarray::{Array2, s};
use nnksc_coding::{
    Coder, Dictionary, Encoder, ExtraRows, Learning, NewSamples, Params, Problem, WarmAtom,
};
use nnksc_core::Labels;

/// Samples that a model is fitted on.
pub struct TrainingSet {
    /// Their clipped kernel matrix K₊.
    pub kernel: Array2<f64>,
    pub labels: Option<Labels>,
}

/// Samples that a model was not fitted on.
pub struct HeldOut {
    pub samples: NewSamples,
    /// For each sample, the nearest training sample. Its label stands in where a code is empty.
    pub nearest: Vec<usize>,
    pub labels: Option<Labels>,
}

/// All that a model learns from and is tuned on.
pub struct TrainingData {
    pub train: TrainingSet,
    pub tune: HeldOut,
    /// Present where the final fit also takes in the tune rows.
    pub refit: Option<Refit>,
    /// Atoms of other models, by their products with the train rows.
    pub warm_atoms: Vec<WarmAtom>,
    pub extra: ExtraSamples,
    /// A fixed number of iterations, in place of as many as the tune rows gain from.
    pub iterations: Option<usize>,
}

/// The training samples beside the landmarks, where the train rows are the landmarks alone.
#[derive(Default)]
pub struct ExtraSamples {
    /// Samples × landmarks.
    pub rows: Array2<f64>,
    /// Each sample's class among the landmarks' classes.
    pub classes: Vec<Option<usize>>,
    /// How many of the last samples are tune rows, which only the final fit takes in.
    pub tuning: usize,
}

impl ExtraSamples {
    /// The rows that a fit may see. Only the final one sees the tune rows.
    pub(crate) fn rows_for_fit(&self, is_final: bool) -> ExtraRows<'_> {
        let count = self.classes.len() - if is_final { 0 } else { self.tuning };
        ExtraRows { rows: self.rows.slice(s![..count, ..]), classes: &self.classes[..count] }
    }
}

/// The train and the tune rows together.
pub struct Refit {
    pub set: TrainingSet,
    /// Where each of the train rows is in `set`.
    pub positions: Vec<usize>,
}

impl TrainingSet {
    pub(crate) fn learning(&self, params: &Params) -> Learning {
        params.resolve(self.kernel.nrows(), self.labels.as_ref())
    }

    /// What coding needs of this set, once a dictionary has been learned.
    pub fn encoder(&self, dictionary: &Dictionary, params: &Params) -> Encoder {
        Coder::new(dictionary, self.kernel.view(), params.pursuit()).into_encoder()
    }

    pub(crate) fn problem<'a>(&'a self, learning: &'a Learning) -> Problem<'a> {
        Problem::new(self.kernel.view(), self.labels.as_ref(), learning)
    }
}

impl TrainingData {
    /// The rows that the final model is made of.
    pub fn fitted(&self) -> &TrainingSet {
        self.refit.as_ref().map_or(&self.train, |refit| &refit.set)
    }
}
