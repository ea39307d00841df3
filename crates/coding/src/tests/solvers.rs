use ndarray::{Array1, Array2, array};
use nnksc_core::Seed;
use rand::RngExt;

use super::{gaussian, random_matrix};
use crate::nnls::Nnls;
use crate::{Coder, Dictionary, NewSamples, Pursuit, fista};

fn dense(weights: &[(usize, f64)], size: usize) -> Array1<f64> {
    let mut dense = Array1::zeros(size);
    for &(index, weight) in weights {
        assert!(weight > 0.0 && dense[index] == 0.0, "{weights:?}");
        dense[index] = weight;
    }
    dense
}

/// How far `x` is from minimising `½xᵀGx - bᵀx` over `x >= 0`.
fn violation(gram: &Array2<f64>, b: &Array1<f64>, x: &Array1<f64>) -> f64 {
    let gradient = gram.dot(x) - b;
    let violations =
        x.iter().zip(&gradient).map(|(&x, &slope)| if x > 0.0 { slope.abs() } else { -slope });
    violations.fold(0.0, f64::max)
}

/// Minimises `|Ax - y|` over `x >= 0`.
fn nnls(a: &Array2<f64>, y: &Array1<f64>) -> Array1<f64> {
    let gram = a.t().dot(a);
    let allowed: Vec<_> = (0..a.ncols()).collect();
    let mut solver = Nnls::default();
    solver.solve(gram.as_standard_layout().view(), &a.t().dot(y).to_vec(), &allowed);
    dense(solver.weights(), a.ncols())
}

#[test]
fn nnls_meets_its_optimality_conditions() {
    for case in 0..2000 {
        let mut random = Seed(case).generator();
        // Often with more atoms than dimensions, so that G is singular.
        let dimensions = random.random_range(1..14);
        let atoms = random.random_range(1..14);
        let mut a =
            random_matrix(&mut random, (dimensions, atoms), [-1.0, 0.0, 0.9][case as usize % 3]);
        if case % 4 == 0 {
            let first = a.column(0).to_owned();
            a.column_mut(atoms - 1).assign(&first);
        }
        let y = random_matrix(&mut random, (dimensions, 1), -0.5).column(0).to_owned();
        let found = violation(&a.t().dot(&a), &a.t().dot(&y), &nnls(&a, &y));
        assert!(found < 1e-8, "case {case}: {found}");
    }
}

#[test]
fn nnls_frees_an_atom_that_it_took_too_early() {
    let a = array![[1.0, 1.0], [0.0, 1.0]];
    let y = array![1.0, 3.0];
    let x = nnls(&a, &y);
    assert!(x[0] == 0.0 && (x[1] - 2.0).abs() < 1e-14);
    assert!(((a.dot(&x) - y).pow2().sum() - 2.0).abs() < 1e-14);

    // The long atom has the steepest gradient, and the other two then replace it.
    let a = array![[10.0, 1.0, 0.0], [10.0, 0.0, 1.0], [5.0, 0.0, 0.0]];
    assert_eq!(nnls(&a, &array![1.0, 1.0, -0.1]), array![0.0, 1.0, 1.0]);
}

#[test]
fn nnls_ends_on_negative_targets_and_on_equal_atoms() {
    assert_eq!(nnls(&Array2::eye(2), &array![-1.0, -1.0]), array![0.0, 0.0]);
    assert_eq!(nnls(&array![[1.0, 1.0], [0.0, 0.0]], &array![3.0, 1.0]), array![3.0, 0.0]);
}

#[test]
fn fista_meets_its_optimality_conditions() {
    for case in 0..300 {
        let mut random = Seed(case).generator();
        let size = random.random_range(1..90);
        let dimensions = random.random_range(4..30);
        let points = random_matrix(&mut random, (size, dimensions), 0.0);
        let sigma = dimensions as f64 * [0.05, 0.3, 1.0][case as usize % 3];
        let label_weight = [0.0, 1.0, 7.0][random.random_range(0..3)];
        let labels = Array2::from_shape_fn((size, size), |(i, j)| f64::from(i % 3 == j % 3));
        let kernel = gaussian(&points, &points, sigma) + label_weight * labels;
        let target = random_matrix(&mut random, (size, 1), -0.5).column(0).to_owned();
        let linear = kernel.dot(&target) - random.random_range(0.0..0.1);
        let start: Vec<_> =
            (0..size).filter(|_| random.random_bool(0.1)).map(|i| (i, 0.5)).collect();

        let solution = fista::solve(kernel.view(), &linear.to_vec(), &start);
        let atom = dense(&solution.atom, size);
        let scale = linear.fold(0.0, |largest: f64, c| largest.max(c.abs()));
        let found = violation(&kernel, &linear, &atom) / scale;
        assert!(solution.converged && found <= 1.01 * fista::TOLERANCE, "case {case}: {found}");
        assert!((kernel.dot(&atom) - Array1::from(solution.response)).abs().sum() < 1e-9);
    }
}

#[test]
fn fista_copes_with_a_constant_kernel_and_with_nothing_to_gain() {
    let ones = Array2::ones((3, 3));
    let solution = fista::solve(ones.view(), &[2.0, 2.0, 1.0], &[(2, 1.0)]);
    assert!(solution.converged);
    assert!(violation(&ones, &array![2.0, 2.0, 1.0], &dense(&solution.atom, 3)) < 1e-5);
    assert_eq!(fista::solve(Array2::eye(2).view(), &[-1.0, -1.0], &[(0, 1.0)]).atom, []);
}

#[test]
fn codes_are_sparse_optimal_on_their_atoms_and_report_their_true_residual() {
    for case in 0..100 {
        let mut random = Seed(case).generator();
        let train = random_matrix(&mut random, (30, 5), 0.0);
        let new = random_matrix(&mut random, (9, 5), 0.0);
        let kernel = gaussian(&train, &train, 0.7);
        let rows = gaussian(&new, &train, 0.7);
        let atom = |first: usize| vec![(first, random.random_range(0.1..2.0)), (first + 12, 0.3)];
        let dictionary = Dictionary { atoms: (0..12).map(atom).collect() };
        let a = Array2::from_shape_fn((30, 12), |(i, j)| dense(&dictionary.atoms[j], 30)[i]);
        let pursuit = Pursuit { sparsity: random.random_range(1..7), min_gain: 0.0, signed: false };

        let codes =
            Coder::new(&dictionary, kernel.view(), pursuit).code_new(&NewSamples::new(rows.view()));
        let gram = a.t().dot(&kernel).dot(&a);
        for (code, row) in codes.iter().zip(rows.rows()) {
            let x = dense(&code.weights, 12);
            let b = a.t().dot(&row);
            assert!((1..=pursuit.sparsity).contains(&code.weights.len()));
            assert!((1.0 - 2.0 * b.dot(&x) + x.dot(&gram.dot(&x)) - code.residual).abs() < 1e-12);
            let gradient = gram.dot(&x) - &b;
            assert!(code.weights.iter().all(|&(atom, _)| gradient[atom].abs() < 1e-12));
            if code.weights.len() < pursuit.sparsity {
                assert!(violation(&gram, &b, &x) < 1e-7, "case {case} stopped early");
            }
        }
    }
}

#[test]
fn the_pursuit_stops_at_a_small_gain_but_always_keeps_its_first_atom() {
    let kernel = Array2::eye(2);
    let dictionary = Dictionary { atoms: vec![vec![(0, 1.0)], vec![(1, 1.0)]] };
    let samples =
        NewSamples::new(array![[0.5, 0.0625], [0.0, 0.03125], [-0.5, 0.0], [1.5, 0.0]].view());
    let code = |min_gain| {
        Coder::new(&dictionary, kernel.view(), Pursuit { sparsity: 2, min_gain, signed: false })
            .code_new(&samples)
    };
    assert_eq!(code(0.0)[0].weights, [(0, 0.5), (1, 0.0625)]);
    let codes = code(0.01);
    assert_eq!(codes[0].weights, [(0, 0.5)]);
    assert_eq!(codes[1].weights, [(1, 0.03125)]);
    assert_eq!((codes[2].weights.len(), codes[2].residual), (0, 1.0));
    assert_eq!((codes[3].residual, codes[3].clamped, codes[0].clamped), (0.0, true, false));
}
