//! K-NNLS: Lawson and Hanson's active-set method, on inner products alone.

use ndarray::ArrayView2;

use crate::sparse::{Sparse, argmax, dot, row};

/// A gradient up to this share of its terms is rounding noise.
const GRADIENT_NOISE: f64 = 1e-12;
/// An atom with less than this share of its squared length outside the others' span adds nothing.
const DEPENDENT_BELOW: f64 = 1e-13;
/// Each round lowers the objective or refuses an index, so this bound only guards against rounding.
const MAX_ROUNDS_PER_INDEX: usize = 10;

/// Minimises `xᵀGx - 2bᵀx` over `x >= 0`. Its buffers are reused from one problem to the next.
#[derive(Clone, Debug, Default)]
pub struct Nnls {
    /// The passive set and its weights.
    weights: Sparse,
    /// The Cholesky factor of G on the passive set, row after row.
    factor: Vec<f64>,
    /// The unconstrained minimum on the passive set.
    target: Vec<f64>,
    refused: Vec<usize>,
}

impl Nnls {
    /// The positive entries of x.
    pub fn weights(&self) -> &[(usize, f64)] {
        &self.weights
    }

    /// Sets x to 0, as a new problem needs.
    pub fn reset(&mut self) {
        self.weights.clear();
        self.factor.clear();
    }

    /// Moves x to the minimum over the `allowed` indices, which must include those in use.
    pub fn solve(&mut self, gram: ArrayView2<f64>, b: &[f64], allowed: &[usize]) {
        self.refused.clear();
        for _ in 0..MAX_ROUNDS_PER_INDEX * allowed.len() {
            let free = allowed.iter().filter(|&&index| {
                !self.refused.contains(&index)
                    && self.weights.iter().all(|&(used, _)| used != index)
            });
            let gradients = free.filter_map(|&index| {
                let explained = dot(&self.weights, row(gram, index));
                let gradient = b[index] - explained;
                (gradient > GRADIENT_NOISE * explained.abs()).then_some((index, gradient))
            });
            let Some((index, _)) = argmax(gradients) else { return };
            if self.admit(gram, b, index, |weight| weight > 0.0) {
                self.step_to_target(gram, b);
            } else {
                self.refused.push(index);
            }
        }
    }

    /// Drops the constraint: x becomes the plain least-squares fit on its indices and `index`.
    /// It stays as it is if `index` depends on the others.
    pub(crate) fn extend_signed(&mut self, gram: ArrayView2<f64>, b: &[f64], index: usize) {
        if self.admit(gram, b, index, |_| true) {
            self.move_to_target();
        }
    }

    /// Makes `index` passive, unless it depends on the others or its weight would not be allowed.
    fn admit(
        &mut self,
        gram: ArrayView2<f64>,
        b: &[f64],
        index: usize,
        allows: impl Fn(f64) -> bool,
    ) -> bool {
        let position = self.weights.len();
        let factor_length = self.factor.len();
        self.weights.push((index, 0.0));
        if self.extend_factor(gram, position) {
            self.find_target(b);
            if allows(self.target[position]) {
                return true;
            }
        }
        self.weights.pop();
        self.factor.truncate(factor_length);
        false
    }

    /// Walks towards the target, freeing each index whose weight reaches 0 on the way.
    fn step_to_target(&mut self, gram: ArrayView2<f64>, b: &[f64]) {
        loop {
            let blocked = self.weights.iter().zip(&self.target).enumerate();
            let blocked = blocked.filter(|&(_, (_, &target))| target <= 0.0);
            let negated_steps = blocked
                .map(|(position, (&(_, weight), target))| (position, -weight / (weight - target)));
            let Some((position, negated_step)) = argmax(negated_steps) else { break };
            for ((_, weight), target) in self.weights.iter_mut().zip(&self.target) {
                *weight -= negated_step * (target - *weight);
            }
            self.weights.remove(position);
            self.weights.retain(|&(_, weight)| weight > 0.0);
            self.factor.clear();
            for position in 0..self.weights.len() {
                self.extend_factor(gram, position);
            }
            self.find_target(b);
        }
        self.move_to_target();
    }

    fn move_to_target(&mut self) {
        for ((_, weight), &target) in self.weights.iter_mut().zip(&self.target) {
            *weight = target;
        }
    }

    /// Appends the factor's row for one passive position. False when that atom is dependent.
    fn extend_factor(&mut self, gram: ArrayView2<f64>, position: usize) -> bool {
        let (index, _) = self.weights[position];
        let products = row(gram, index);
        let start = self.factor.len();
        for earlier in 0..position {
            let (earlier_index, _) = self.weights[earlier];
            let earlier_row = factor_row(&self.factor, earlier);
            let new_row = &self.factor[start..];
            let value =
                (products[earlier_index] - inner(new_row, earlier_row)) / earlier_row[earlier];
            self.factor.push(value);
        }
        let new_row = &self.factor[start..];
        let pivot = products[index] - inner(new_row, new_row);
        let floor = DEPENDENT_BELOW * products[index];
        self.factor.push(pivot.max(floor).sqrt());
        pivot > floor
    }

    fn find_target(&mut self, b: &[f64]) {
        self.target.clear();
        for (position, &(index, _)) in self.weights.iter().enumerate() {
            let factor = factor_row(&self.factor, position);
            self.target.push((b[index] - inner(&self.target, factor)) / factor[position]);
        }
        for position in (0..self.target.len()).rev() {
            let factor = factor_row(&self.factor, position);
            let value = self.target[position] / factor[position];
            self.target[position] = value;
            for (target, factor) in self.target[..position].iter_mut().zip(factor) {
                *target -= value * factor;
            }
        }
    }
}

fn factor_row(factor: &[f64], position: usize) -> &[f64] {
    &factor[position * (position + 1) / 2..][..=position]
}

fn inner(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
