//! One pass over the atoms: the paper's Eq. 5 for each atom, then Eq. 4 for its row of codes.
//! The error matrix E_j is never built; all that is needed of it follows from K·A.

use crate::coder::{Code, Products, Usage};
use crate::dictionary::{Dictionary, dominant_class, single_sample};
use crate::fista::{self, Solution};
use crate::problem::Problem;
use crate::rank_one;
use crate::sparse::{Sparse, add_rows, argmax, dot, row, row_mut};

/// A sample reconstructed to within this share of its self-similarity has no use for a new atom.
const EXACT_BELOW: f64 = 1e-9;

/// Updates every atom once. `products` and the training `codes` are under K̃.
/// Returns whether every atom's subproblem converged.
pub(crate) fn update_atoms(
    problem: &Problem,
    dictionary: &mut Dictionary,
    products: Products,
    codes: Vec<Code>,
) -> bool {
    let mut users = vec![Vec::new(); dictionary.atoms.len()];
    for (sample, code) in codes.iter().enumerate() {
        for (slot, &(atom, _)) in code.weights.iter().enumerate() {
            users[atom].push(Usage { sample, slot });
        }
    }
    let mut pass = Pass { problem, dictionary, products, codes, converged: true };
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
    products: Products,
    codes: Vec<Code>,
    converged: bool,
}

/// What the other atoms leave of an atom's users, summed under its weights in their codes.
struct Target {
    /// The target is this mix of samples, plus the mix of `atoms`.
    samples: Sparse,
    /// A mix of the other atoms.
    atoms: Sparse,
    /// The target's products with the samples.
    response: Vec<f64>,
    /// The sum of the squared weights.
    square: f64,
}

fn non_zero(dense: Vec<f64>) -> Sparse {
    dense.into_iter().enumerate().filter(|&(_, weight)| weight != 0.0).collect()
}

impl Pass<'_, '_> {
    /// Fits an atom to its users, and then their weights on it.
    fn refit(&mut self, atom: usize, users: &[Usage]) {
        let signed = self.problem.learning.pursuit.signed;
        let solution = if signed {
            self.signed_atom(atom, users)
        } else {
            self.non_negative_atom(atom, users)
        };
        self.converged &= solution.converged;
        let Solution { atom: mut weights, mut response, .. } = solution;
        let length = dot(&weights, &response).sqrt();
        if length.is_nan() || length == 0.0 {
            // The penalty has shrunk the atom away. It is left as it was: it is still in use, and
            // re-seeding it would throw away the only description of those samples.
            return;
        }
        weights.iter_mut().for_each(|(_, weight)| *weight /= length);
        response.iter_mut().for_each(|value| *value /= length);
        self.dictionary.atoms[atom] = weights;

        let Products { responses, gram } = &mut self.products;
        for (other, weights) in self.dictionary.atoms.iter().enumerate() {
            let overlap = dot(weights, &response);
            gram[[atom, other]] = overlap;
            gram[[other, atom]] = overlap;
        }
        let labelled = self.problem.labelled_atom(&self.dictionary.atoms[atom]);
        for user in users {
            let product = match response.get(user.sample) {
                Some(&product) => product,
                None => labelled.product(self.problem.extra, user.sample - response.len()),
            };
            *user.weight_mut(&mut self.codes) = 0.0;
            let weight = product - dot(&self.codes[user.sample].weights, row(gram.view(), atom));
            *user.weight_mut(&mut self.codes) = if signed { weight } else { weight.max(0.0) };
        }
        row_mut(responses, atom).copy_from_slice(&response);
    }

    /// `E_j·xᵀ`, with x the atom's row of codes.
    fn target(&self, atom: usize, users: &[Usage]) -> Target {
        let samples: Sparse =
            users.iter().map(|user| (user.sample, user.weight(&self.codes))).collect();
        let mut shared = vec![0.0; self.dictionary.atoms.len()];
        for &(sample, weight) in &samples {
            for &(other, other_weight) in &self.codes[sample].weights {
                shared[other] -= weight * other_weight;
            }
        }
        let square = -std::mem::take(&mut shared[atom]);
        let atoms = non_zero(shared);

        let mut response = vec![0.0; self.problem.landmarks()];
        self.problem.add_products(&mut response, &samples);
        add_rows(&mut response, &atoms, self.products.responses.view());
        Target { samples, atoms, response, square }
    }

    /// With no constraint, the atom is the target itself.
    fn signed_atom(&mut self, atom: usize, users: &[Usage]) -> Solution {
        let kernel = self.problem.labelled_kernel.view();
        let converged = rank_one::align_codes(kernel, &self.products, &mut self.codes, users);
        let Target { samples, atoms, response, .. } = self.target(atom, users);
        let mut weights = vec![0.0; kernel.ncols()];
        let parts = atoms.iter().map(|&(other, factor)| (&self.dictionary.atoms[other], factor));
        for (part, factor) in parts.chain([(&samples, 1.0)]) {
            part.iter().for_each(|&(sample, weight)| weights[sample] += factor * weight);
        }
        Solution { atom: non_zero(weights), response, converged }
    }

    /// The c of `½aᵀKa - cᵀa` is `(K·E_j·xᵀ - λ/2) / |x|²`.
    fn non_negative_atom(&self, atom: usize, users: &[Usage]) -> Solution {
        let Target { response: mut linear, square, .. } = self.target(atom, users);
        let learning = self.problem.learning;
        let spared =
            self.problem.labels.filter(|_| !learning.shrink_own_class).map(|labels| {
                (labels.classes(), dominant_class(&self.dictionary.atoms[atom], labels))
            });
        for (sample, value) in linear.iter_mut().enumerate() {
            let is_spared = spared.is_some_and(|(classes, class)| classes[sample] == class);
            *value = (*value - if is_spared { 0.0 } else { learning.lambda / 2.0 }) / square;
        }
        fista::solve(self.problem.labelled_kernel.view(), &linear, &self.dictionary.atoms[atom])
    }

    /// Makes an unused atom the sample that is reconstructed worst.
    fn reseed(&mut self, atom: usize) {
        let shares = self.codes[..self.problem.landmarks()]
            .iter()
            .map(|code| code.residual / code.self_similarity)
            .enumerate();
        let Some((sample, _)) = argmax(shares).filter(|&(_, share)| share > EXACT_BELOW) else {
            return;
        };
        // No code uses the atom until the next pass, so its responses can stay as they are.
        self.dictionary.atoms[atom] = single_sample(self.problem.labelled_kernel.view(), sample);
        self.codes[sample].residual = 0.0;
    }
}
