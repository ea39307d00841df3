//! K-NNLS: Lawson and Hanson's active-set method, on inner products alone.

use ndarray::ArrayView2;

use crate::sparse::{Sparse, argmax, dot, row};

/// A gradient up to this share of its terms is rounding noise.
const GRADIENT_NOISE: f64 = 1e-12;
/// An atom with less than this share of its squared length outside the others' span adds nothing.
const DEPENDENT_BELOW: f64 = 1e-13;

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
        // Each round lowers the objective or refuses an index; the bound guards against rounding.
        for _ in 0..10 * allowed.len() {
            let free = allowed.iter().filter(|&&index| {
                !self.refused.contains(&index) && self.weights.iter().all(|&(i, _)| i != index)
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
        let (position, factor_length) = (self.weights.len(), self.factor.len());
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
            let blocked = blocked.filter(|(_, (_, s))| **s <= 0.0);
            let first = argmax(blocked.map(|(position, (&(_, x), s))| (position, -x / (x - s))));
            let Some((position, negated_step)) = first else { break };
            for ((_, x), s) in self.weights.iter_mut().zip(&self.target) {
                *x -= negated_step * (s - *x);
            }
            self.weights[position].1 = 0.0;
            self.weights.retain(|&(_, x)| x > 0.0);
            self.factor.clear();
            for position in 0..self.weights.len() {
                self.extend_factor(gram, position);
            }
            self.find_target(b);
        }
        self.move_to_target();
    }

    fn move_to_target(&mut self) {
        for ((_, x), &s) in self.weights.iter_mut().zip(&self.target) {
            *x = s;
        }
    }

    /// Appends the factor's row for one passive position. False when that atom is dependent.
    fn extend_factor(&mut self, gram: ArrayView2<f64>, position: usize) -> bool {
        let index = self.weights[position].0;
        let products = row(gram, index);
        let start = self.factor.len();
        for earlier in 0..position {
            let (other, own) = (factor_row(&self.factor, earlier), &self.factor[start..]);
            let value = (products[self.weights[earlier].0] - inner(own, other)) / other[earlier];
            self.factor.push(value);
        }
        let own = &self.factor[start..];
        let (pivot, floor) = (products[index] - inner(own, own), DEPENDENT_BELOW * products[index]);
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
