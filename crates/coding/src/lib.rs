//! Non-negative kernel sparse coding and dictionary learning, after Hosseini, Hülsmann, Botsch and
//! Hammer, "Non-Negative Kernel Sparse Coding for the Analysis of Motion Data" (ICANN 2016).
//!
//! An atom is a non-negative mix of training samples, and a code is a sparse non-negative mix of
//! atoms. Samples are known only through kernel values. With signs allowed, the same loop is the
//! baseline LC-KKSVD, so that the two differ in non-negativity alone.

mod classify;
mod clusters;
mod coder;
mod crowd;
mod dictionary;
pub mod fista;
mod learn;
mod merge;
pub mod nnls;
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
pub use crowd::Crowd;
pub use dictionary::{Dictionary, NewSamples};
pub use learn::{Learned, Schedule, learn};
pub use params::{AtomGroup, Learning, Params};
pub use problem::Problem;
pub use sparse::{Sparse, argmax, dot, row, row_mut};
pub use warm::Borrowed;

#[cfg(test)]
mod tests;
