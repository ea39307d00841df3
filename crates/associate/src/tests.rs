use ndarray::{Array1, Array2, ArrayView2, Axis, array, s};
use nnksc_core::Seed;
use rand::RngExt;

use super::*;

const SEED: Seed = Seed(0);
const NARROW: Kernel = Kernel::Gaussian(Width(0.3));

fn fit(patterns: &Array2<f64>, kernel: Kernel, components: usize) -> Potential {
    Potential::fit(patterns.view(), kernel, components, Solver::Lanczos, SEED).unwrap()
}

#[track_caller]
fn assert_close(found: impl IntoIterator<Item = f64>, expected: &[f64], within: f64) {
    let found: Vec<_> = found.into_iter().collect();
    assert!(
        found.len() == expected.len()
            && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= within),
        "{found:?} {expected:?}"
    );
}

/// The RMS error on a sine wave that is moved up by `lift`.
fn wave_error(lift: f64, recall: impl Fn(ArrayView2<f64>) -> Array2<f64>) -> f64 {
    let queries =
        Array2::from_shape_fn((101, 2), |(row, axis)| [0.1 + 0.06 * row as f64, f64::NAN][axis]);
    recall(queries.view())
        .map_axis(Axis(1), |point| point[1] - lift - sine(point[0]))
        .pow2()
        .mean()
        .unwrap()
        .sqrt()
}

#[test]
fn four_points_give_the_known_potentials() {
    let points = array![[0.0, 0.0], [1.0, 0.0], [0.0, 2.0], [3.0, 1.0]];
    for solver in [Solver::Lanczos, Solver::Power] {
        let potential =
            Potential::fit(points.view(), Kernel::Gaussian(Width(1.0)), 2, solver, SEED).unwrap();
        let eigenvalues = potential
            .cylinder
            .coefficients
            .rows()
            .into_iter()
            .skip(1)
            .map(|axis| axis.dot(&axis).recip());
        assert_close(eigenvalues, &[1.166276, 0.987326], 2e-6);
        let (values, gradients) = potential.values_and_gradients(array![[0.5, 0.5]].view());
        let spherical = potential.spherical().values(array![[0.5, 0.5]].view());
        assert_close(
            spherical.into_iter().chain(values).chain(gradients),
            &[0.423499, 0.217286, 0.066949, 0.577481],
            3e-6,
        );
    }
    let refusal = Potential::fit(points.view(), NARROW, 4, Solver::Lanczos, SEED).unwrap_err();
    assert!(refusal.problem.ends_with("hold only 3"));
}

#[test]
fn gradients_match_central_differences_and_the_mean_potential_what_is_left() {
    let patterns = Planar::Vortex.generate(120, SEED);
    let points = Planar::Sine.generate(20, SEED) / 4.0;
    for kernel in [NARROW, Kernel::InverseMultiquadric(Width(0.5))] {
        let full = fit(&patterns, kernel, 9);
        let left = (1.0 - full.explained())
            * (kernel.diagonal() - full.centres.rows(patterns.view()).mean().unwrap());
        assert_close(Array1::from(full.values(patterns.view())).mean(), &[left], 1e-12);
        for potential in [full.spherical(), full.reduced(12, Placement::Gradients(50), SEED), full]
        {
            let (_, gradients) = potential.values_and_gradients(points.view());
            for (axis, step) in [array![1e-5, 0.0], array![0.0, 1e-5]].iter().enumerate() {
                let [ahead, behind] = [&points + step, &points - step]
                    .map(|moved| Array1::from(potential.values(moved.view())));
                assert_close((ahead - behind) / 2e-5, &gradients.column(axis).to_vec(), 1e-7);
            }
        }
    }
}

#[test]
fn the_solvers_and_the_landmarks_give_one_potential() {
    let patterns = Planar::RingLineSquare.generate(400, SEED);
    let points = Planar::Sine.generate(50, SEED).abs();
    let (centres, cylinder) = landmarks::fit(patterns.view(), NARROW, 10, SEED).unwrap();
    let exact = fit(&patterns, NARROW, 10);
    let power = Potential::fit(patterns.view(), NARROW, 10, Solver::Power, SEED).unwrap();
    for other in
        [power, Potential { centres, cylinder }, exact.reduced(400, Placement::KMeans, SEED)]
    {
        assert_close(
            other.values(points.view()).into_iter().chain([other.explained()]),
            &[exact.values(points.view()), vec![exact.explained()]].concat(),
            2e-4,
        );
    }
}

#[test]
fn the_regions_have_their_stated_areas() {
    let mut random = SEED.generator();
    for set in [Planar::RingLineSquare, Planar::Vortex] {
        let inside = (0..200_000)
            .map(|_| set.bounds().map(|(low, high)| random.random_range(low..high)))
            .filter(|&[x, y]| set.contains(x, y));
        let region = set.region().unwrap();
        assert_close([inside.count() as f64 / 2e5 * region.box_area() / region.area], &[1.0], 0.02);
    }
}

#[test]
fn the_arm_takes_the_known_postures() {
    let cases = [
        (array![-20.0, -30.0, 80.0, 20.0, 50.0, -60.0], [33.957, -208.304, 154.322], false),
        (array![10.0, 60.0, -100.0, 0.0, 30.0, 45.0], [149.943, 168.771, 255.005], true),
    ];
    for (angles, tip, collides) in cases {
        let (found_tip, found_collision) = arm::posed(angles.view());
        assert_close(found_tip, &tip, 1e-3);
        assert_eq!(found_collision, collides);
    }
    assert_eq!(arm::generate(40, SEED).column(9).sum(), 20.0);
}

#[test]
fn a_start_from_zero_stalls_where_a_near_one_does_not() {
    let patterns = Planar::Sine.generate(850, SEED) + array![0.0, 4.0];
    let potential = fit(&patterns, NARROW, 15);
    let error =
        |start| wave_error(4.0, |queries| potential.recall(queries, patterns.view(), start));
    assert!(error(Start::Zero) > 3.0 && error(Start::Near) < 0.04);
}

#[test]
fn the_chosen_settings_recall_better_than_the_thesiss_and_than_copying() {
    let patterns = Planar::Sine.generate(850, SEED);
    let choice =
        Choice { kernel: NARROW, width: None, components: None, outputs: None, is_sequence: false };
    let (kernel, components) = choose(patterns.view(), choice, SEED).unwrap();
    let potential = fit(&patterns, kernel, components);
    let error = wave_error(0.0, |queries| potential.recall(queries, patterns.view(), Start::Near));
    assert!(
        error < 0.025 && error < wave_error(0.0, |queries| copy_nearest(queries, patterns.view())),
        "{error} {kernel:?} {components}"
    );
}

#[test]
fn ngpca_has_the_known_likelihood_and_recalls_a_plane_exactly() {
    let schedule = Schedule {
        units: 10,
        components: 2,
        steps: 30_000,
        rho: [1.0, 0.001],
        epsilon: [0.5, 0.001],
    };
    let patterns = Planar::RingLineSquare.generate(850, SEED);
    assert_close(
        [Mixture::fit(patterns.view(), schedule, SEED).log_likelihood(patterns.view())],
        &[-1.68],
        0.03,
    );

    let flat = patterns.dot(&array![[1.0, 0.0, 2.0], [0.0, 1.0, -1.0]]);
    let mut queries = flat.slice(s![..30, ..]).to_owned();
    (0..30).for_each(|row| queries[[row, row % 3]] = f64::NAN);
    let recalled = Mixture::fit(flat.view(), schedule, SEED).recall(queries.view());
    assert_close(recalled, flat.slice(s![..30, ..]).as_slice().unwrap(), 1e-3);
}
