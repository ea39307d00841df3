//! The training loop: code the samples, update the atoms, and repeat.

use nnksc_core::Seed;

use crate::coder::reconstruction_error;
use crate::dictionary::{Dictionary, NewSamples};
use crate::merge::merge_duplicates;
use crate::problem::Problem;
use crate::seeding::seed_atoms;
use crate::update::update_atoms;

/// Training does not stop on the tune error before this many iterations.
const MIN_ITERATIONS: usize = 3;
/// An iteration has stalled when it lowers the tune error by less than this share of it.
const STALLED_BELOW: f64 = 0.001;
/// Training stops after this many stalls in a row, as a single one can be chance.
const MAX_STALLS: usize = 2;

/// When training stops.
#[derive(Clone, Copy)]
pub enum Schedule<'a> {
    /// Stop when the reconstruction error of these samples has stalled twice running. Their
    /// accuracy would be no guide: it peaks before the atoms are pure.
    UntilStalled(&'a NewSamples),
    /// Stop after this many iterations.
    Iterations(usize),
}

/// A dictionary, and how its training went.
#[derive(Clone, Debug, PartialEq)]
pub struct Learned {
    pub dictionary: Dictionary,
    pub iterations: usize,
    /// False when the iteration limit cut training short, or an atom's last update fell short.
    pub converged: bool,
    /// The tune rows' reconstruction error after each iteration that they judged.
    pub tune_errors: Vec<f64>,
}

/// Learns a dictionary from `start`, which is topped up with seeded atoms and may be empty.
pub fn learn(problem: &Problem, start: &Dictionary, schedule: Schedule, seed: Seed) -> Learned {
    let mut dictionary = seed_atoms(problem, start, &mut seed.generator());
    let mut tune_errors = Vec::new();
    let mut iterations = 0;
    let mut stalls = 0;
    let converged = loop {
        let coder = problem.labelled_coder(&dictionary);
        let mut codes = coder.code_training();
        codes.extend(problem.code_extra_rows(&dictionary, coder.encoder()));
        let products = coder.into_products();
        let solved = update_atoms(problem, &mut dictionary, products, codes);
        iterations += 1;

        let finished = match schedule {
            Schedule::Iterations(count) => iterations >= count,
            Schedule::UntilStalled(tune) => {
                let error = reconstruction_error(&problem.coder(&dictionary).code_new(tune));
                let previous = tune_errors.last().unwrap_or(&f64::INFINITY);
                let stalled = previous - error <= STALLED_BELOW * error;
                stalls = if stalled { stalls + 1 } else { 0 };
                tune_errors.push(error);
                stalls >= MAX_STALLS && iterations >= MIN_ITERATIONS
            }
        };
        if finished || iterations >= problem.learning.max_iterations {
            break finished && solved;
        }
    };
    Learned {
        dictionary: merge_duplicates(problem, &dictionary),
        iterations,
        converged,
        tune_errors,
    }
}
