//! Kernel PCA into a linear SVM.

use ndarray::{Array2, ArrayView2};
use nnksc_coding::{Params, Sparse};
use nnksc_core::Seed;
use nnksc_gram::KernelPca;

use super::method::{Method, Run};
use super::settings::Settings;
use super::svm::Svm;
use super::task::{BaselineTask, Model, labels, size_params};
use crate::assess::Assessment;
use crate::training_data::TrainingSet;

pub(super) const METHOD: Method = Method {
    relevant,
    code_column: |position, _| format!("component_{}", position + 1),
    run: Run::OnKernels(assess),
};

fn relevant(params: &Params, settings: Settings) -> (Params, Settings) {
    let Settings { svm_c, max_iterations, .. } = settings;
    (size_params(params), Settings { svm_c, max_iterations, ..Settings::default() })
}

fn assess(task: &BaselineTask) -> Assessment {
    let (components, tune) =
        task.fit_once(|set, seed| Components::fit(set, task.size(set), task.settings, seed));
    task.assess(&components, tune)
}

struct Components {
    /// `None` when the eigenvalues did not converge.
    fitted: Option<(KernelPca, Svm)>,
    count: usize,
}

impl Components {
    fn fit(set: &TrainingSet, count: usize, settings: Settings, seed: Seed) -> Self {
        let fitted = KernelPca::fit(set.kernel.view(), count).map(|(pca, projections)| {
            (pca, Svm::fit(&features(projections), count, labels(set), settings, seed))
        });
        Self { fitted, count }
    }
}

fn features(projections: Array2<f64>) -> Vec<Sparse> {
    projections.rows().into_iter().map(|row| row.iter().copied().enumerate().collect()).collect()
}

impl Model for Components {
    fn apply(&self, kernel: ArrayView2<f64>) -> (Vec<Sparse>, Vec<Option<usize>>) {
        let Some((pca, svm)) = &self.fitted else {
            return (vec![Sparse::new(); kernel.ncols()], vec![None; kernel.ncols()]);
        };
        let features = features(pca.project(kernel));
        let predicted = svm.classify(&features);
        (features, predicted)
    }

    fn width(&self) -> usize {
        self.count
    }

    fn converged(&self) -> bool {
        self.fitted.as_ref().is_some_and(|(_, svm)| svm.converged)
    }
}
