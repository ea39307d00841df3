//! One pass over the atoms: the paper's Eq. 5 for each atom, then Eq. 4 for its row of codes.
//! The error matrix E_j is never built; all that is needed of it follows from K·A.

use ndarray::Array2;

use crate::coder::Code;
use crate::dictionary::{Dictionary, dominant_class};
use crate::fista;
use crate::problem::Problem;
use crate::seeding::single_sample;
use crate::sparse::{Sparse, add_rows, argmax, dot, row_mut};

/// A sample reconstructed to within this share of its own value has no use for a new atom.
const EXACT_BELOW: f64 = 1e-9;

/// `responses` is K̃·A and `codes` are the training codes under K̃.
/// Returns whether every atom's subproblem converged.
pub(crate) fn update_atoms(
    problem: &Problem,
    dictionary: &mut Dictionary,
    responses: Array2<f64>,
    codes: Vec<Code>,
) -> bool {
    let mut users = vec![Vec::new(); dictionary.atoms.len()];
    for (sample, code) in codes.iter().enumerate() {
        for (slot, &(atom, _)) in code.weights.iter().enumerate() {
            users[atom].push((sample, slot));
        }
    }
    let mut pass = Pass { problem, dictionary, responses, codes, converged: true };
    for (atom, users) in users.iter().enumerate() {
        if users.is_empty() {
            pass.reseed(atom);
        } else {
            pass.refit(atom, users);
        }
    }
    pass.converged
}

struct Pass<'a, 'p> {
    problem: &'a Problem<'p>,
    dictionary: &'a mut Dictionary,
    responses: Array2<f64>,
    codes: Vec<Code>,
    converged: bool,
}

impl Pass<'_, '_> {
    /// `users` gives each sample that uses the atom, and the atom's slot in that sample's code.
    fn refit(&mut self, atom: usize, users: &[(usize, usize)]) {
        let kernel = self.problem.labelled_kernel.view();
        let linear = self.linear_term(atom, users);
        let solution = fista::solve(kernel, &linear, &self.dictionary.atoms[atom]);
        self.converged &= solution.converged;
        let (mut weights, mut response) = (solution.atom, solution.response);
        let length = dot(&weights, &response).sqrt();
        if length.is_nan() || length == 0.0 {
            // The penalty has shrunk the atom away. It is left as it was: it is still in use, and
            // re-seeding it would throw away the only description of those samples.
            return;
        }
        weights.iter_mut().for_each(|(_, weight)| *weight /= length);
        response.iter_mut().for_each(|value| *value /= length);

        for &(sample, slot) in users {
            let code = &mut self.codes[sample].weights;
            code[slot].1 = 0.0;
            let overlap = |other: usize| dot(&self.dictionary.atoms[other], &response);
            let others = code.iter().filter(|&&(_, weight)| weight > 0.0);
            let explained: f64 = others.map(|&(other, weight)| weight * overlap(other)).sum();
            code[slot].1 = (response[sample] - explained).max(0.0);
        }
        row_mut(&mut self.responses, atom).copy_from_slice(&response);
        self.dictionary.atoms[atom] = weights;
    }

    /// The c of `½aᵀKa - cᵀa`: with x the atom's row of codes, `(K·E_j·xᵀ - λ/2) / |x|²`.
    fn linear_term(&self, atom: usize, users: &[(usize, usize)]) -> Vec<f64> {
        let kernel = self.problem.labelled_kernel.view();
        let usage: Sparse = users
            .iter()
            .map(|&(sample, slot)| (sample, self.codes[sample].weights[slot].1))
            .collect();
        let mut shared = vec![0.0; self.dictionary.atoms.len()];
        for &(sample, x) in &usage {
            for &(other, weight) in &self.codes[sample].weights {
                shared[other] -= x * weight;
            }
        }
        let square = -std::mem::take(&mut shared[atom]);
        let shared: Sparse = shared.into_iter().enumerate().filter(|&(_, x)| x != 0.0).collect();

        let mut linear = vec![0.0; kernel.ncols()];
        add_rows(&mut linear, &usage, kernel);
        add_rows(&mut linear, &shared, self.responses.view());

        let learning = self.problem.learning;
        let spared =
            self.problem.labels.filter(|_| !learning.shrink_own_class).map(|labels| {
                (labels.classes(), dominant_class(&self.dictionary.atoms[atom], labels))
            });
        for (sample, value) in linear.iter_mut().enumerate() {
            let is_spared = spared.is_some_and(|(classes, own)| classes[sample] == own);
            *value = (*value - if is_spared { 0.0 } else { learning.lambda / 2.0 }) / square;
        }
        linear
    }

    /// Makes an unused atom the sample that is reconstructed worst.
    fn reseed(&mut self, atom: usize) {
        let shares = self.codes.iter().map(|code| code.residual / code.own).enumerate();
        let Some((sample, _)) = argmax(shares).filter(|&(_, share)| share > EXACT_BELOW) else {
            return;
        };
        // No code uses the atom until the next pass, so its responses can stay as they are.
        self.dictionary.atoms[atom] = single_sample(self.problem.labelled_kernel.view(), sample);
        self.codes[sample].residual = 0.0;
    }
}
