//! The figures of a run, as `--json` and `export results` give them. Shares are fractions of 1.

use nnksc_eval::Spread;
use serde::{Deserialize, Serialize};

/// Declares the figures once, for the struct and for its mean.
macro_rules! figures {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The scores of one split, or their means. Those that need labels are `None` without.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub struct Figures {
            $($(#[$doc])* pub $name: Option<f64>,)*
            /// Over several splits: whether all did.
            pub converged: bool,
        }

        impl Figures {
            fn mean(splits: &[Self]) -> Self {
                Self {
                    $($name: Spread::of(splits.iter().filter_map(|s| s.$name)).map(|s| s.mean),)*
                    converged: splits.iter().all(|split| split.converged),
                }
            }
        }
    };
}

figures! {
    accuracy,
    /// Of the test rows.
    reconstruction_error,
    train_reconstruction_error,
    /// Counts training codes, which have seen the labels.
    best_sp,
    worst_sp,
    test_best_sp,
    test_worst_sp,
    best_ds,
    worst_ds,
    atoms,
    atoms_per_code,
    empty_codes,
    clamped_residuals,
    tune_accuracy,
    tune_reconstruction_error,
    iterations,
    sigma,
    negative_eigenvalues,
    negative_eigenvalue_share,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ResultRow {
    pub method: &'static str,
    pub splits: usize,
    #[serde(flatten)]
    pub mean: Figures,
    pub accuracy_std: Option<f64>,
    pub reconstruction_error_std: Option<f64>,
}

impl ResultRow {
    pub(crate) fn new(method: &'static str, splits: &[Figures]) -> Self {
        let deviation = |figure: fn(&Figures) -> Option<f64>| {
            Spread::of(splits.iter().filter_map(figure)).map(|spread| spread.deviation)
        };
        Self {
            method,
            splits: splits.len(),
            mean: Figures::mean(splits),
            accuracy_std: deviation(|split| split.accuracy),
            reconstruction_error_std: deviation(|split| split.reconstruction_error),
        }
    }
}
