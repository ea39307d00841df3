//! The methods that the paper compares with. Each sees the same splits and the same Gram matrix
//! as the dictionary, and where scikit-learn has it, its defaults are scikit-learn's.
//!
//! To add one, give it a file that defines a `METHOD`, and list it here.

mod affinity;
mod kmeans;
mod knn;
mod lc_kksvd;
mod pca;

mod evidence;
mod method;
mod settings;
mod svm;
mod task;

pub use evidence::{Evidence, LabelledDistances};
pub use settings::Settings;

use nnksc_coding::Params;
use nnksc_core::Seed;

use crate::assess::Assessment;
use method::Method;

/// A method that the dictionary is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Baseline {
    LcKksvd,
    Knn,
    KernelKmeans,
    AffinityPropagation,
    KernelPca,
}

impl Baseline {
    /// Every baseline, under the name by which a user asks for it.
    pub const NAMES: [(&str, Baseline); 5] = [
        ("lc-kksvd", Self::LcKksvd),
        ("knn", Self::Knn),
        ("kernel-kmeans", Self::KernelKmeans),
        ("affinity-propagation", Self::AffinityPropagation),
        ("kernel-pca", Self::KernelPca),
    ];

    fn method(self) -> Method {
        match self {
            Self::LcKksvd => lc_kksvd::METHOD,
            Self::Knn => knn::METHOD,
            Self::KernelKmeans => kmeans::METHOD,
            Self::AffinityPropagation => affinity::METHOD,
            Self::KernelPca => pca::METHOD,
        }
    }

    pub fn name(self) -> &'static str {
        let entry = Self::NAMES.into_iter().find(|&(_, baseline)| baseline == self);
        let (name, _) = entry.expect("every baseline has a name");
        name
    }

    /// Whether it is assessed on [`Evidence::Kernels`], and not on [`Evidence::Distances`].
    pub fn needs_kernel(self) -> bool {
        self.method().needs_kernel()
    }

    /// The same settings, with every field that this baseline does not use put back to its default.
    ///
    /// [`Self::assess`] sees nothing else, so a cache key made of the result cannot miss a setting.
    pub fn relevant(self, params: &Params, settings: Settings) -> (Params, Settings) {
        (self.method().relevant)(params, settings)
    }

    /// The column name for one entry of this baseline's codes. `position` counts from 0, and
    /// `class_names` are those of the training classes.
    pub fn code_column(self, position: usize, class_names: &[String]) -> String {
        (self.method().code_column)(position, class_names)
    }

    /// Fits the baseline, and scores it on the samples that it is asked about.
    ///
    /// # Panics
    /// If `evidence` is not of the kind that [`Self::needs_kernel`] asks for, or if a method that
    /// needs labels is given none.
    pub fn assess(
        self,
        evidence: &Evidence,
        params: &Params,
        settings: Settings,
        seed: Seed,
    ) -> Assessment {
        let (params, settings) = self.relevant(params, settings);
        self.method().assess(evidence, &params, settings, seed)
    }
}

#[cfg(test)]
mod tests;
