//! What a method may see of one split. The test rows are no part of it.

use ndarray::{Array2, s};
use nnksc_coding::{
    Borrowed, Coder, Crowd, Dictionary, Encoder, Learning, NewSamples, Params, Problem,
};
use nnksc_core::Labels;

pub struct TrainingSet {
    /// K₊
    pub kernel: Array2<f64>,
    pub labels: Option<Labels>,
}

/// Samples that a model was not fitted on.
pub struct HeldOut {
    pub samples: NewSamples,
    /// For each, the nearest training sample. Its label stands in where a code is empty.
    pub nearest: Vec<usize>,
    pub labels: Option<Labels>,
}

pub struct Course {
    pub train: TrainingSet,
    pub tune: HeldOut,
    /// Where the final fit also takes in the tune rows.
    pub whole: Option<Whole>,
    /// Atoms of other models, by their products with the train rows.
    pub borrowed: Vec<Borrowed>,
    pub others: Others,
}

/// The samples beside the landmarks, where `train` is of those alone.
#[derive(Default)]
pub struct Others {
    /// Samples × landmarks.
    pub rows: Array2<f64>,
    /// Among the landmarks' classes.
    pub classes: Vec<Option<usize>>,
    /// How many of the last are tune rows, which only the final fit takes in.
    pub tuning: usize,
}

impl Others {
    pub(crate) fn crowd(&self, is_final: bool) -> Crowd<'_> {
        let count = self.classes.len() - if is_final { 0 } else { self.tuning };
        Crowd { rows: self.rows.slice(s![..count, ..]), classes: &self.classes[..count] }
    }
}

pub struct Whole {
    pub set: TrainingSet,
    /// Where each of the train rows is in it.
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

impl Course {
    /// The rows that the final model is made of.
    pub fn fitted(&self) -> &TrainingSet {
        self.whole.as_ref().map_or(&self.train, |whole| &whole.set)
    }
}
