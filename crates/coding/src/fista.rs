//! NN-K-FISTA: minimises `½aᵀKa - cᵀa` over `a >= 0`.
//!
//! Atoms are sparse, so the iteration runs on a working set, and optimality is then confirmed on
//! the rest. Similar motions make K nearly constant, which would force tiny steps. Steps are
//! therefore measured in the metric `δI + ρ11ᵀ`: ρ takes up the constant part, and δ backtracks.

use ndarray::{Array2, ArrayView2};

use crate::sparse::{Sparse, add_rows, add_scaled, row};

/// Optimality is met when no gradient is off by more than this share of the largest `|c|`.
pub const TOLERANCE: f64 = 1e-6;
/// The most steps on one working set.
const MAX_STEPS: usize = 2000;
/// The most times that the working set is changed.
const MAX_ROUNDS: usize = 50;
/// A round adds at most this many entries to the working set, or doubles it.
const MIN_GROWTH: usize = 16;
/// After each step δ shrinks by this factor: the steep directions settle first, after which longer
/// steps are safe.
const RELAXATION: f64 = 0.9;
/// δ starts at no less than this share of the diagonal, as a constant kernel has no curvature left
/// to measure.
const MIN_DIAGONAL_SHARE: f64 = 1e-9;
/// The line search forgives this share of the curvature as rounding.
const CURVATURE_SLACK: f64 = 1e-9;

pub struct Solution {
    pub atom: Sparse,
    /// K·a: the atom's products with the samples.
    pub response: Vec<f64>,
    pub converged: bool,
}

/// `kernel` is positive semi-definite and row-major. The search begins at `start`.
pub fn solve(kernel: ArrayView2<f64>, linear: &[f64], start: &[(usize, f64)]) -> Solution {
    let tolerance = TOLERANCE * linear.iter().fold(0.0, |largest: f64, c| largest.max(c.abs()));
    let mut atom = start.to_vec();
    let mut response = vec![0.0; linear.len()];
    let mut settled = false;
    for round in 0.. {
        response.fill(0.0);
        add_rows(&mut response, &atom, kernel);
        let entering = violators(&atom, &response, linear, tolerance);
        if (round > 0 && entering.is_empty()) || round == MAX_ROUNDS {
            settled &= entering.is_empty();
            break;
        }
        atom.extend(entering.into_iter().map(|index| (index, 0.0)));
        atom.sort_unstable_by_key(|&(index, _)| index);
        settled = descend(kernel, linear, &mut atom, tolerance);
        atom.retain(|&(_, weight)| weight > 0.0);
    }
    Solution { atom, response, converged: settled }
}

/// The unused entries that would lower the objective most.
fn violators(atom: &Sparse, response: &[f64], linear: &[f64], tolerance: f64) -> Vec<usize> {
    let mut pulls: Vec<f64> =
        linear.iter().zip(response).map(|(linear, response)| linear - response).collect();
    for &(index, _) in atom {
        pulls[index] = 0.0;
    }
    let mut entering: Vec<usize> =
        (0..pulls.len()).filter(|&index| pulls[index] > tolerance).collect();
    let limit = MIN_GROWTH.max(atom.len());
    if entering.len() > limit {
        entering
            .select_nth_unstable_by(limit, |&a, &b| pulls[b].total_cmp(&pulls[a]).then(a.cmp(&b)));
        entering.truncate(limit);
    }
    entering
}

/// A point of the working set, with its gradient `Ka - c`.
#[derive(Clone)]
struct Point {
    weights: Vec<f64>,
    gradient: Vec<f64>,
}

/// Runs FISTA on the entries of `working`, and says whether it reached their optimum.
fn descend(kernel: ArrayView2<f64>, linear: &[f64], working: &mut Sparse, tolerance: f64) -> bool {
    let size = working.len();
    let mut local = Vec::with_capacity(size * size);
    for &(index, _) in working.iter() {
        let values = row(kernel, index);
        local.extend(working.iter().map(|&(other, _)| values[other]));
    }
    let local = Array2::from_shape_vec((size, size), local).expect("the set is square");
    let negated: Vec<f64> = working.iter().map(|&(index, _)| -linear[index]).collect();
    let mut support = Sparse::with_capacity(size);
    let mut set_gradient = |point: &mut Point| {
        support.clear();
        support
            .extend(point.weights.iter().copied().enumerate().filter(|&(_, weight)| weight > 0.0));
        point.gradient.clone_from(&negated);
        add_rows(&mut point.gradient, &support, local.view());
    };

    let weights = working.iter().map(|&(_, weight)| weight).collect();
    let mut current = Point { weights, gradient: Vec::new() };
    set_gradient(&mut current);
    let mut ahead = current.clone();
    let mut next = current.clone();
    let mut metric = Metric::initial(local.view());
    let mut momentum: f64 = 1.0;
    for _ in 0..MAX_STEPS {
        if current.is_optimal(tolerance) {
            break;
        }
        metric.project(&ahead, &mut next.weights);
        set_gradient(&mut next);
        if !metric.bounds_curvature(&ahead, &next) {
            metric.diagonal *= 2.0;
            continue;
        }
        let moved = next.weights.iter().zip(&current.weights).map(|(a, b)| a - b);
        let back = ahead.weights.iter().zip(&next.weights).map(|(a, b)| a - b);
        if metric.inner(back, moved) > 0.0 {
            // Momentum has carried the point uphill.
            momentum = 1.0;
        }
        let next_momentum = (1.0 + (1.0 + 4.0 * momentum * momentum).sqrt()) / 2.0;
        ahead.extrapolate(&current, &next, (momentum - 1.0) / next_momentum);
        momentum = next_momentum;
        std::mem::swap(&mut current, &mut next);
        metric.diagonal *= RELAXATION;
    }
    for ((_, weight), &value) in working.iter_mut().zip(&current.weights) {
        *weight = value;
    }
    current.is_optimal(tolerance)
}

impl Point {
    fn is_optimal(&self, tolerance: f64) -> bool {
        let holds = |(&weight, &slope): (&f64, &f64)| {
            slope >= -tolerance && (weight == 0.0 || slope <= tolerance)
        };
        self.weights.iter().zip(&self.gradient).all(holds)
    }

    /// The gradient is affine in the weights, so it extrapolates with them at no further cost.
    fn extrapolate(&mut self, from: &Self, to: &Self, beyond: f64) {
        for (target, from, to) in [
            (&mut self.weights, &from.weights, &to.weights),
            (&mut self.gradient, &from.gradient, &to.gradient),
        ] {
            for ((target, from), to) in target.iter_mut().zip(from).zip(to) {
                *target = to + beyond * (to - from);
            }
        }
    }
}

/// `diagonal · I + constant · 11ᵀ`
struct Metric {
    diagonal: f64,
    constant: f64,
}

impl Metric {
    fn initial(kernel: ArrayView2<f64>) -> Self {
        let constant = kernel.mean().unwrap_or(0.0).max(0.0);
        let mean_diagonal = kernel.diag().mean().unwrap_or(0.0);
        let diagonal = (mean_diagonal - constant).max(MIN_DIAGONAL_SHARE * mean_diagonal);
        Self { diagonal: diagonal.max(f64::MIN_POSITIVE), constant }
    }

    fn inner(&self, a: impl Iterator<Item = f64>, b: impl Iterator<Item = f64>) -> f64 {
        let mut product = 0.0;
        let mut sum_a = 0.0;
        let mut sum_b = 0.0;
        a.zip(b).for_each(|(a, b)| {
            product += a * b;
            sum_a += a;
            sum_b += b;
        });
        self.diagonal * product + self.constant * sum_a * sum_b
    }

    /// The gradient step from `from`, projected onto `a >= 0` in this metric. That is a plain step
    /// with one common shift, found as for a projection onto the simplex.
    fn project(&self, from: &Point, weights: &mut Vec<f64>) {
        weights.clone_from(&from.weights);
        add_scaled(weights, -self.diagonal.recip(), &from.gradient);
        let total: f64 = from.weights.iter().sum();
        let ratio = self.constant / self.diagonal;
        let mut shift = f64::NEG_INFINITY;
        let mut previous_count = usize::MAX;
        loop {
            let above = weights.iter().filter(|&&weight| weight > shift);
            let (count, sum) =
                above.fold((0, 0.0), |(count, sum), weight| (count + 1, sum + weight));
            if count >= previous_count {
                break;
            }
            previous_count = count;
            shift = ratio * (sum - total) / (1.0 + ratio * count as f64);
        }
        for weight in weights {
            *weight = (*weight - shift).max(0.0);
        }
    }

    /// The line search's test: along the step, K curves no more than the metric does.
    fn bounds_curvature(&self, from: &Point, to: &Point) -> bool {
        let step = || to.weights.iter().zip(&from.weights).map(|(a, b)| a - b);
        let change = to.gradient.iter().zip(&from.gradient).map(|(a, b)| a - b);
        let curvature: f64 = step().zip(change).map(|(step, change)| step * change).sum();
        curvature <= self.inner(step(), step()) * (1.0 + CURVATURE_SLACK)
    }
}
