use ndarray::{Array2, ArrayView2, Axis, array};
use nnksc_core::{Distance, DistanceMatrix, DistanceRows, Seed};
use rand::RngExt;

use crate::{Bandwidth, GramMap, KernelPca, Scatter, dense, leading};

fn square(matrix: &DistanceMatrix, count: usize) -> DistanceRows {
    let rows: Vec<_> = (0..count).collect();
    matrix.select(&rows, &rows)
}

fn with_sigma(sigma: f64) -> Bandwidth {
    Bandwidth { sigma: Some(sigma), ..Bandwidth::default() }
}

/// Random distances break the triangle inequality, and so need clipping.
fn non_metric(count: usize, seed: u64) -> DistanceMatrix {
    let mut random = Seed(seed).generator();
    DistanceMatrix::from_fn(count, |_, _| Distance(random.random_range(1.0..9.0)))
}

fn largest_gap(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    (a - b).fold(0.0, |largest, gap| gap.abs().max(largest))
}

#[test]
fn one_negative_eigenvalue_is_clipped_and_reported() {
    // The DTW distances of [0], [1] and [1, 1, 1, 1].
    let matrix = DistanceMatrix::from_fn(3, |a, b| Distance([1.0, 2.0, 0.0][a + b - 1]));
    let map = GramMap::fit(&square(&matrix, 3), with_sigma(1.0)).unwrap();
    for (found, expected) in map.eigenvalues.iter().zip([-0.0597, 0.9881, 2.0716]) {
        assert!((found - expected).abs() < 1e-4, "{}", map.eigenvalues);
    }
    assert_eq!((map.negative_count(), map.clipped.nrows()), (1, 1));
    assert!((map.negative_share() - 0.0597 / 3.1194).abs() < 1e-4);
}

#[test]
fn clipping_zeroes_the_negative_eigenvalues_and_keeps_the_rest() {
    let train = square(&non_metric(300, 1), 300);
    let map = GramMap::fit(&train, Bandwidth::default()).unwrap();
    assert!(map.negative_count() > 50);
    let kernel = map.train_kernel(&train);
    assert_eq!(kernel, kernel.t());
    let (after, _) = dense::eigen(kernel, |_| 0).unwrap();
    for (after, before) in after.iter().zip(&map.eigenvalues) {
        assert!((after - before.max(0.0)).abs() < 1e-10);
    }
}

#[test]
fn a_training_sample_presented_as_new_gets_its_clipped_row() {
    let matrix = non_metric(40, 2);
    let train = square(&matrix, 40);
    let map = GramMap::fit(&train, Bandwidth::default()).unwrap();
    let kernel = map.train_kernel(&train);
    assert!(largest_gap(&map.transform(train.clone()), &kernel) < 1e-12);
    let single_row = map.transform(matrix.select(&[7], &(0..40).collect::<Vec<_>>()));
    assert!(largest_gap(&single_row, &kernel.select(Axis(0), &[7])) < 1e-12);
}

#[test]
fn a_kernel_that_needs_no_clipping_is_left_as_it_is() {
    let matrix = DistanceMatrix::from_fn(3, |a, b| Distance([3.0, 4.0, 5.0][a + b - 1]));
    let bandwidth = Bandwidth { sigma: None, sigma_scale: 0.5 };
    let map = GramMap::fit(&square(&matrix, 3), bandwidth).unwrap();
    assert_eq!((map.sigma, map.negative_count()), (2.0 * 4.0 * 4.0 * 0.5, 0));
    assert_eq!(map.train_kernel(&square(&matrix, 3))[[0, 2]], (-1.0f64).exp());
}

#[test]
fn a_sigma_that_tells_nothing_apart_is_refused() {
    let train = square(&DistanceMatrix::from_fn(5, |_, _| Distance(30.0)), 5);
    let error = GramMap::fit(&train, with_sigma(1.0)).unwrap_err();
    assert_eq!(
        error.problem,
        "σ = 1 is so small that the kernel is the identity: the typical distance is 30"
    );
    assert!(GramMap::fit(&train, with_sigma(1e12)).unwrap_err().problem.contains("constant"));
    let error = GramMap::fit(
        &square(&DistanceMatrix::from_fn(4, |_, _| Distance(0.0)), 4),
        Bandwidth::default(),
    );
    assert!(error.unwrap_err().problem.contains("distance 0"));
}

fn gaussian_of_points(count: usize, dimensions: usize, seed: u64) -> Array2<f64> {
    let mut random = Seed(seed).generator();
    let points = Array2::from_shape_simple_fn((count, dimensions), || random.random::<f64>());
    Array2::from_shape_fn((count, count), |(a, b)| {
        (-(&points.row(a) - &points.row(b)).pow2().sum()).exp()
    })
}

#[test]
fn lanczos_finds_the_eigenpairs_of_the_direct_solver() {
    for (size, dimensions, count) in [(400, 3, 5), (500, 12, 30), (300, 1, 4)] {
        let matrix = gaussian_of_points(size, dimensions, 3);
        let fast = leading::lanczos(matrix.view(), count).unwrap();
        let direct = leading::direct(leading::centred(matrix.view()), count).unwrap();
        assert!((&fast.values - &direct.values).abs().sum() < 1e-9);
        let cosines = fast.vectors.dot(&direct.vectors.t()).abs();
        assert!(largest_gap(&cosines, &Array2::eye(count)) < 1e-7);
    }
}

#[test]
fn repeated_and_vanishing_eigenvalues_are_all_found() {
    for (classes, expected) in [(20, 25.0 * 12.0), (4, 375.0), (1, 0.0)] {
        let matrix =
            Array2::from_shape_fn((500, 500), |(a, b)| f64::from(a % classes == b % classes));
        let found = leading::leading(matrix.view(), 12).unwrap();
        assert!((found.values.sum() - expected).abs() < 1e-8, "{}", found.values);
        assert!(largest_gap(&found.vectors.dot(&found.vectors.t()), &Array2::eye(12)) < 1e-9);
    }
}

#[test]
fn kernel_pca_of_a_linear_kernel_is_plain_pca() {
    let points = array![[14.0, 5.0], [9.0, 7.0], [9.0, 4.0], [9.0, 4.0], [9.0, 5.0]];
    let (pca, fitted) = KernelPca::fit(points.dot(&points.t()).view(), 3).unwrap();
    assert!(largest_gap(&fitted, &pca.project(points.dot(&points.t()).view())) < 1e-9);
    let new = array![[14.0, 5.0], [12.0, 2.0]];
    let projected = pca.project(points.dot(&new.t()).view());
    assert!(largest_gap(&projected, &array![[4.0, 0.0, 0.0], [2.0, -3.0, 0.0]]) < 1e-9);
}

fn euclidean(rows: ArrayView2<f64>, columns: ArrayView2<f64>) -> DistanceRows {
    let distance = |(a, b)| (&rows.row(a) - &columns.row(b)).pow2().sum().sqrt();
    DistanceRows::new(Array2::from_shape_fn((rows.nrows(), columns.nrows()), distance))
}

/// Two classes that differ a little along x, and each vary much along y.
fn two_classes(count: usize) -> (Array2<f64>, Vec<usize>) {
    let mut random = Seed(4).generator();
    let points = Array2::from_shape_fn((count, 3), |(point, axis)| match axis {
        0 => (point % 2) as f64 + random.random_range(-0.1..0.1),
        _ => random.random_range(-5.0..5.0),
    });
    (points, (0..count).map(|point| point % 2).collect())
}

#[test]
fn whitening_shrinks_the_directions_in_which_a_class_varies() {
    let (points, classes) = two_classes(80);
    let (references, new) = points.view().split_at(Axis(0), 40);
    let among = euclidean(references, references);
    let whitening = Scatter::new(&among).unwrap().into_whitening(&classes[..40]).unwrap();
    let right = |distances: DistanceRows| {
        distances
            .nearest()
            .iter()
            .zip(&classes[40..])
            .filter(|&(nearest, class)| nearest % 2 == *class)
            .count()
    };
    assert!(right(euclidean(new, references)) < 36);
    assert_eq!(right(whitening.apply(euclidean(new, references))), 40);
}

#[test]
fn rows_beside_the_references_whiten_as_references_would() {
    let (points, classes) = two_classes(20);
    let among = euclidean(points.view(), points.view());
    let alone = Scatter::new(&among).unwrap().into_whitening(&classes).unwrap();
    // Each point once more doubles the scatter and the ridge, which changes no direction.
    let mut doubled = Scatter::new(&among).unwrap();
    doubled.add(among.clone(), &classes);
    let doubled = doubled.into_whitening(&classes).unwrap();
    let gaps = alone.among_references().view().to_owned() - doubled.among_references().view();
    assert!(gaps.iter().all(|gap| gap.abs() < 0.02));
    assert!(Scatter::new(&DistanceRows::new(Array2::zeros((3, 3)))).is_none());
}

/// The sizes end within a strip, a panel and a block of reflectors. A matrix of blocks has columns
/// that need no reflector.
#[test]
fn eigenvectors_give_their_matrix_back_at_every_size() {
    for size in (1..40).chain([65, 150, 301]) {
        let whole = square(&non_metric(size, size as u64), size).into_array();
        let in_blocks = |(a, b)| if a / 3 == b / 3 { whole[[a, b]] } else { 0.0 };
        for matrix in [Array2::from_shape_fn(whole.dim(), in_blocks), whole.clone()] {
            let (values, vectors) = dense::eigen(matrix.clone(), |_| size).unwrap();
            assert!(largest_gap(&vectors.dot(&vectors.t()), &Array2::eye(size)) < 1e-12, "{size}");
            assert!(
                largest_gap(&(&vectors.t() * &values).dot(&vectors), &matrix) < 1e-10,
                "{size}"
            );
        }
    }
}
