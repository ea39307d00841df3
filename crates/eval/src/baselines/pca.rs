//! Kernel PCA into a linear SVM.

use ndarray::{Array2, ArrayView2};
use nnksc_coding::Sparse;
use nnksc_core::Seed;
use nnksc_gram::KernelPca;

use super::svm::Svm;
use super::{Model, Settings, labels};
use crate::training_data::TrainingSet;

pub(super) struct Components {
    /// `None` when the eigenvalues did not converge.
    fitted: Option<(KernelPca, Svm)>,
    count: usize,
}

impl Components {
    pub fn fit(set: &TrainingSet, count: usize, settings: Settings, seed: Seed) -> Self {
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
