//! The methods that the paper compares with. Each sees the same splits and the same Gram matrix
//! as the dictionary, and where scikit-learn has it, its defaults are scikit-learn's.

mod affinity;
mod kmeans;
mod knn;
mod pca;
mod svm;

pub use knn::{LabelledDistances, nearest_neighbours};

use ndarray::ArrayView2;
use nnksc_coding::{Params, Sparse};
use nnksc_core::{Labels, OutOfRange, Seed, Silent};

use crate::assess::{Assessment, Scores, assess};
use crate::metrics::{accuracy, class_sparsity, dictionary_sparseness, mean_length};
use crate::select::{TuneScore, best_of, moved, train_dictionary};
use crate::training_data::{HeldOut, TrainingData, TrainingSet};
use affinity::Exemplars;
use kmeans::Clusters;
use pca::Components;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub neighbours: usize,
    /// The SVM's weight on its errors.
    pub svm_c: f64,
    /// How much of its last value each message of affinity propagation keeps.
    pub damping: f64,
    /// In place of the own limits of k-means, affinity propagation and the SVM.
    pub max_iterations: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { neighbours: 3, svm_c: 1.0, damping: 0.5, max_iterations: None }
    }
}

impl Settings {
    pub fn check(self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            OutOfRange::count("neighbours", Some(self.neighbours)),
            ("svm_c", self.svm_c > 0.0 && self.svm_c <= 1e6, "a number above 0, up to 1000000"),
            ("damping", (0.5..1.0).contains(&self.damping), "a number from 0.5 to below 1"),
            OutOfRange::count("max_iterations", self.max_iterations),
        ])
    }
}

/// A labelled split, and the samples that a baseline is asked about.
pub struct BaselineTask<'a> {
    pub course: &'a TrainingData,
    pub asked: &'a HeldOut,
    /// The dictionary's, from which the baselines take their size, T and restarts.
    pub params: &'a Params,
    pub settings: Settings,
    pub seed: Seed,
}

/// A fitted baseline that reconstructs nothing.
trait Model: Send {
    /// Each sample's code and class, from a kernel of training samples × samples.
    fn apply(&self, kernel: ArrayView2<f64>) -> (Vec<Sparse>, Vec<Option<usize>>);
    fn width(&self) -> usize;
    fn converged(&self) -> bool;
}

impl BaselineTask<'_> {
    pub fn lc_kksvd(&self) -> Assessment {
        let params = Params { signed: true, ..*self.params };
        let model = train_dictionary(self.course, &params, self.seed, &Silent);
        assess(self.course.fitted(), &params, &model, self.asked)
    }

    pub fn kernel_kmeans(&self) -> Assessment {
        let fit = |set: &TrainingSet, start, seed| {
            Clusters::fit(set, start, self.size(set), self.params.sparsity, self.settings, seed)
        };
        let (mut model, tune) =
            self.tuned(self.params.restarts, |set, seed| fit(set, Default::default(), seed));
        if let Some(whole) = &self.course.refit {
            model = fit(&whole.set, moved(model.centres, &whole.positions), self.seed);
        }
        let mut verdict = self.verdict(&model, tune);
        self.add_sparsity(&model, &mut verdict);
        verdict.scores.ds =
            Some(dictionary_sparseness(&model.centres, labels(self.course.fitted())));
        verdict.scores.iterations = Some(model.iterations);
        verdict
    }

    pub fn affinity_propagation(&self) -> Assessment {
        let (model, tune) = self.fitted_once(|set, seed| Exemplars::fit(set, self.settings, seed));
        let mut verdict = self.verdict(&model, tune);
        self.add_sparsity(&model, &mut verdict);
        verdict.scores.iterations = Some(model.iterations);
        verdict
    }

    pub fn kernel_pca(&self) -> Assessment {
        let (model, tune) =
            self.fitted_once(|set, seed| Components::fit(set, self.size(set), self.settings, seed));
        self.verdict(&model, tune)
    }

    fn size(&self, set: &TrainingSet) -> usize {
        set.learning(self.params).atoms()
    }

    fn tuned<M: Model>(
        &self,
        restarts: usize,
        fit: impl Fn(&TrainingSet, Seed) -> M + Sync,
    ) -> (M, TuneScore) {
        let TrainingData { train, tune, .. } = self.course;
        best_of(restarts, self.seed, |seed| {
            let model = fit(train, seed);
            let (_, predicted) = model.apply(tune.samples.kernel());
            let accuracy = accuracy(&predicted, train.labels.as_ref(), tune.labels.as_ref());
            (model, TuneScore { accuracy, reconstruction_error: None })
        })
    }

    /// For a method with no start to choose. Its tune score serves to rank a sweep.
    fn fitted_once<M: Model>(
        &self,
        fit: impl Fn(&TrainingSet, Seed) -> M + Sync,
    ) -> (M, TuneScore) {
        let (model, tune) = self.tuned(1, &fit);
        (self.course.refit.as_ref().map_or(model, |whole| fit(&whole.set, self.seed)), tune)
    }

    fn verdict(&self, model: &impl Model, tune: TuneScore) -> Assessment {
        let (codes, predicted) = model.apply(self.asked.samples.kernel());
        let trained = self.course.fitted().labels.as_ref();
        let scores = Scores {
            accuracy: accuracy(&predicted, trained, self.asked.labels.as_ref()),
            atoms: Some(model.width()),
            tune,
            converged: model.converged(),
            ..Scores::default()
        };
        Assessment { scores, codes, width: model.width(), predicted, residuals: Vec::new() }
    }

    fn add_sparsity(&self, model: &impl Model, Assessment { scores, codes, .. }: &mut Assessment) {
        let set = self.course.fitted();
        scores.train_sp = Some(class_sparsity(&model.apply(set.kernel.view()).0, labels(set)));
        scores.test_sp = self.asked.labels.as_ref().map(|labels| class_sparsity(codes, labels));
        scores.atoms_per_code = Some(mean_length(codes));
    }
}

fn labels(set: &TrainingSet) -> &Labels {
    set.labels.as_ref().expect("a contest is labelled")
}

#[cfg(test)]
mod tests;
