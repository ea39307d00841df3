//! The figures of a run, as `--json` and `export results` give them. Shares are fractions of 1.

use nnksc_eval::{Extremes, Scores, Spread, TuneScore};
use nnksc_gram::GramMap;
use serde::{Deserialize, Serialize};

/// Declares the figures once, for the struct and for its mean.
macro_rules! figures {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The scores of one split, or their means. What a method lacks is `None`.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub struct Figures {
            $($(#[$doc])* pub $name: Option<f64>,)*
            /// Whether training converged, on every split if there are several.
            pub converged: bool,
        }

        impl Figures {
            pub(crate) fn mean(splits: &[&Self]) -> Self {
                Self {
                    $($name: Spread::of(splits.iter().filter_map(|split| split.$name))
                        .map(|spread| spread.mean),)*
                    converged: splits.iter().all(|split| split.converged),
                }
            }
        }
    };
}

figures! {
    accuracy,
    /// The error on the test rows.
    reconstruction_error,
    train_reconstruction_error,
    /// This and `worst_sp` count training codes, which have seen the labels.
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

impl Figures {
    /// `map` is the Gram map of a method that has one.
    pub fn new(scores: &Scores, map: Option<&GramMap>) -> Self {
        let best = |figure: Option<Extremes>| figure.map(|figure| figure.best);
        let worst = |figure: Option<Extremes>| figure.map(|figure| figure.worst);
        let count = |count: Option<usize>| count.map(|count| count as f64);
        Self {
            accuracy: scores.accuracy,
            reconstruction_error: scores.reconstruction_error,
            train_reconstruction_error: scores.train_reconstruction_error,
            best_sp: best(scores.train_sp),
            worst_sp: worst(scores.train_sp),
            test_best_sp: best(scores.test_sp),
            test_worst_sp: worst(scores.test_sp),
            best_ds: best(scores.ds),
            worst_ds: worst(scores.ds),
            atoms: count(scores.atoms),
            atoms_per_code: scores.atoms_per_code,
            empty_codes: count(scores.empty_codes),
            clamped_residuals: count(scores.clamped_residuals),
            tune_accuracy: scores.tune.accuracy,
            tune_reconstruction_error: scores.tune.reconstruction_error,
            iterations: count(scores.iterations),
            sigma: map.map(|map| map.sigma),
            negative_eigenvalues: count(map.map(GramMap::negative_count)),
            negative_eigenvalue_share: map.map(GramMap::negative_share),
            converged: scores.converged,
        }
    }

    pub fn tune_score(&self) -> TuneScore {
        TuneScore {
            accuracy: self.tune_accuracy,
            reconstruction_error: self.tune_reconstruction_error,
        }
    }
}
