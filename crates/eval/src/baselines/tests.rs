use ndarray::Array2;
use nnksc_coding::NewSamples;
use nnksc_core::{Distance, DistanceMatrix};
use rand::RngExt;

use super::*;
use crate::training_data::Refit;

type Method = fn(&BaselineTask) -> Assessment;
const METHODS: [Method; 4] = [
    |contest| contest.lc_kksvd(),
    |contest| contest.kernel_kmeans(),
    |contest| contest.affinity_propagation(),
    |contest| contest.kernel_pca(),
];

/// Three clusters, one for each class: 45 points train, 15 tune and 30 test.
fn clusters(noise: f64, refits: bool) -> (TrainingData, HeldOut) {
    let mut random = Seed(0).generator();
    let points = Array2::from_shape_fn((90, 6), |(point, axis)| {
        f64::from(point % 3 == axis) + noise * random.random::<f64>()
    });
    let kernel = |rows: std::ops::Range<usize>, columns| {
        Array2::from_shape_fn((rows.len(), columns), |(a, b)| {
            (-(&points.row(rows.start + a) - &points.row(b)).pow2().sum() / 2.0).exp()
        })
    };
    let labels = |count| Some(Labels::new((0..count).map(|point| ["a", "b", "c"][point % 3])));
    let set = |count| TrainingSet { kernel: kernel(0..count, count), labels: labels(count) };
    let held_out = |rows: std::ops::Range<usize>, columns| HeldOut {
        labels: labels(rows.len()),
        nearest: vec![0; rows.len()],
        samples: NewSamples::new(kernel(rows, columns).view()),
    };
    let whole = refits.then(|| Refit { set: set(60), positions: (0..45).collect() });
    let test = held_out(60..90, if refits { 60 } else { 45 });
    (
        TrainingData {
            train: set(45),
            tune: held_out(45..60, 45),
            whole,
            warm_atoms: Vec::new(),
            extra: Default::default(),
        },
        test,
    )
}

fn judge(method: Method, data: &(TrainingData, HeldOut), limit: Option<usize>) -> Assessment {
    let params = Params { max_iterations: limit.unwrap_or(30), ..Params::PAPER };
    let settings = Settings { max_iterations: limit, ..Settings::default() };
    method(&BaselineTask {
        course: &data.0,
        asked: &data.1,
        params: &params,
        settings,
        seed: Seed(1),
    })
}

#[test]
fn every_baseline_tells_clusters_apart_and_owns_up_to_a_limit() {
    for data in [clusters(0.5, false), clusters(0.5, true)] {
        for method in METHODS {
            let Assessment { scores, codes, width, .. } = judge(method, &data, None);
            assert_eq!((scores.accuracy, scores.tune.accuracy), (Some(1.0), Some(1.0)));
            assert!(scores.converged && codes.iter().flatten().all(|&(at, _)| at < width));
            assert!(!judge(method, &data, Some(1)).scores.converged);
        }
    }
}

#[test]
fn classes_of_exact_copies_are_still_told_apart() {
    let data = clusters(0.0, false);
    for method in [METHODS[0], METHODS[1], METHODS[3]] {
        let verdict = judge(method, &data, None);
        assert_eq!(verdict.scores.accuracy, Some(1.0));
        assert!(verdict.codes.iter().flatten().all(|(_, value)| value.is_finite()));
    }
}

#[test]
fn kmeans_has_as_many_centres_as_atoms_and_keeps_t_of_them() {
    let scores = judge(METHODS[1], &clusters(0.5, false), None).scores;
    assert_eq!((scores.atoms, scores.atoms_per_code), (Some(6), Some(4.0)));
    assert_eq!(scores.ds.unwrap().worst, 1.0);
}

#[test]
fn affinity_propagation_finds_one_exemplar_for_each_cluster() {
    let scores = judge(METHODS[2], &clusters(0.3, false), None).scores;
    assert_eq!((scores.atoms, scores.train_sp.unwrap().worst), (Some(3), 1.0));
}

#[test]
fn the_majority_of_the_neighbours_wins_and_a_tie_goes_to_the_first_name() {
    let places: [f64; 7] = [0.0, 1.0, 2.0, 10.0, 11.0, 0.1, 7.0];
    let matrix = DistanceMatrix::from_fn(7, |a, b| Distance((places[a] - places[b]).abs()));
    let lookup = LabelledDistances {
        distances: matrix.select(&[5, 6], &[0, 1, 2, 3, 4]),
        trained: Labels::new(["c", "a", "a", "c", "b"]),
        truth: Labels::new(["a", "c"]),
    };
    let verdict = nearest_neighbours(3, &lookup, &lookup);
    assert_eq!(verdict.codes, [vec![(0, 2.0), (2, 1.0)], vec![(0, 1.0), (1, 1.0), (2, 1.0)]]);
    assert_eq!((verdict.predicted, verdict.scores.accuracy), (vec![Some(0); 2], Some(0.5)));
    assert_eq!(nearest_neighbours(9, &lookup, &lookup).codes[0], [(0, 2.0), (1, 1.0), (2, 2.0)]);
}
