//! Non-negative kernel sparse coding and dictionary learning, after Hosseini, Hülsmann, Botsch and
//! Hammer, "Non-Negative Kernel Sparse Coding for the Analysis of Motion Data" (ICANN 2016).
//!
//! An atom is a non-negative mix of training samples, and a code is a sparse non-negative mix of
//! atoms. Samples are known only through kernel values. With signs allowed, the same loop is the
//! baseline LC-KKSVD, so that the two differ in non-negativity alone.
//!
//! ```
//! use nnksc_coding::{Params, Problem, Schedule, clustered, learn};
//!
//! let kernel = ndarray::array![[1.0, 0.9, 0.1], [0.9, 1.0, 0.1], [0.1, 0.1, 1.0]];
//! let learning = Params { atoms: Some(2), ..Params::default() }.resolve(3, None);
//! let problem = Problem::new(kernel.view(), None, &learning);
//! let learned = learn(&problem, &clustered(&problem), Schedule::Iterations(3), nnksc_core::Seed(0));
//! // The two samples that are alike share an atom.
//! assert_eq!(learned.dictionary.atoms[0].len(), 2);
//! ```

mod classify;
mod clusters;
mod coder;
mod dictionary;
mod extra_rows;
pub mod fista;
mod learn;
mod merge;
pub mod nnls;
mod nystrom;
mod params;
mod problem;
mod rank_one;
mod seeding;
mod sparse;
mod update;
mod warm;

pub use classify::{Classifier, LabelRule};
pub use clusters::clustered;
pub use coder::{Code, Coder, Encoder, Pursuit, reconstruction_error};
pub use dictionary::{Dictionary, NewSamples};
pub use extra_rows::ExtraRows;
pub use learn::{Learned, Schedule, learn};
pub use params::{AtomGroup, Learning, Params};
pub use problem::Problem;
pub use sparse::{Sparse, argmax, dot, row, row_mut};
pub use warm::WarmAtom;

#[cfg(test)]
mod tests;
