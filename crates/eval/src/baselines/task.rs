//! The fitting and scoring that the kernel baselines share.

use ndarray::ArrayView2;
use nnksc_coding::{Params, Sparse};
use nnksc_core::{Labels, Seed};

use super::settings::Settings;
use crate::assess::{Assessment, Scores};
use crate::metrics::{accuracy, class_sparsity, mean_length};
use crate::select::{TuneScore, best_of};
use crate::training_data::{HeldOut, TrainingData, TrainingSet};

/// A labelled split, and the samples that a baseline is asked about.
pub(super) struct BaselineTask<'a> {
    pub data: &'a TrainingData,
    pub asked: &'a HeldOut,
    /// The dictionary's settings, from which the baselines take their size, T and restarts.
    pub params: &'a Params,
    pub settings: Settings,
    pub seed: Seed,
}

/// A fitted baseline that reconstructs nothing.
pub(super) trait Model: Send {
    /// Each sample's code and class, from a kernel of training samples × samples.
    fn apply(&self, kernel: ArrayView2<f64>) -> (Vec<Sparse>, Vec<Option<usize>>);
    /// The number of entries that a code can have.
    fn width(&self) -> usize;
    fn converged(&self) -> bool;
}

impl BaselineTask<'_> {
    /// The number of atoms that a dictionary of `set` would have.
    pub fn size(&self, set: &TrainingSet) -> usize {
        set.learning(self.params).atoms()
    }

    /// Fits several models on the train rows, and keeps the one that does best on the tune rows.
    pub fn fit_best<M: Model>(
        &self,
        restarts: usize,
        fit: impl Fn(&TrainingSet, Seed) -> M + Sync,
    ) -> (M, TuneScore) {
        let TrainingData { train, tune, .. } = self.data;
        best_of(restarts, self.seed, |seed| {
            let model = fit(train, seed);
            let (_, predicted) = model.apply(tune.samples.kernel());
            let accuracy = accuracy(&predicted, train.labels.as_ref(), tune.labels.as_ref());
            (model, TuneScore { accuracy, reconstruction_error: None })
        })
    }

    /// Fits a method that has no start to choose. Its tune score serves to rank a sweep.
    pub fn fit_once<M: Model>(
        &self,
        fit: impl Fn(&TrainingSet, Seed) -> M + Sync,
    ) -> (M, TuneScore) {
        let (model, tune) = self.fit_best(1, &fit);
        match &self.data.refit {
            Some(refit) => (fit(&refit.set, self.seed), tune),
            None => (model, tune),
        }
    }

    /// Scores a final model on the samples that it is asked about.
    pub fn assess(&self, model: &impl Model, tune: TuneScore) -> Assessment {
        let (codes, predicted) = model.apply(self.asked.samples.kernel());
        let trained = self.data.fitted().labels.as_ref();
        let scores = Scores {
            accuracy: accuracy(&predicted, trained, self.asked.labels.as_ref()),
            atoms: Some(model.width()),
            tune,
            converged: model.converged(),
            ..Scores::default()
        };
        Assessment { scores, codes, width: model.width(), predicted, ..Assessment::default() }
    }

    /// Adds the scores that only sparse codes have.
    pub fn add_sparsity(&self, model: &impl Model, assessment: &mut Assessment) {
        let Assessment { scores, codes, .. } = assessment;
        let set = self.data.fitted();
        let (train_codes, _) = model.apply(set.kernel.view());
        scores.train_sp = Some(class_sparsity(&train_codes, labels(set)));
        scores.test_sp = self.asked.labels.as_ref().map(|labels| class_sparsity(codes, labels));
        scores.atoms_per_code = Some(mean_length(codes));
    }
}

/// The default settings, but for those that [`BaselineTask::size`] depends on.
pub(super) fn size_params(params: &Params) -> Params {
    let Params { atoms_per_class, atom_share, atoms, .. } = *params;
    Params { atoms_per_class, atom_share, atoms, ..Params::default() }
}

pub(super) fn labels(set: &TrainingSet) -> &Labels {
    set.labels.as_ref().expect("baselines have labels")
}
