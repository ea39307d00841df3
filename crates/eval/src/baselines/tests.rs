use std::ops::Range;

use ndarray::Array2;
use nnksc_coding::{LabelRule, NewSamples};
use nnksc_core::{Distance, DistanceMatrix, Labels};
use rand::RngExt;

use super::*;
use crate::training_data::{ExtraSamples, HeldOut, Refit, TrainingData, TrainingSet};

fn kernel_baselines() -> impl Iterator<Item = Baseline> {
    Baseline::NAMES
        .into_iter()
        .map(|(_, baseline)| baseline)
        .filter(|baseline| baseline.needs_kernel())
}

/// Three clusters, one for each class: 45 points train, 15 tune and 30 test.
fn clusters(noise: f64, refits: bool) -> Evidence {
    let mut random = Seed(0).generator();
    let points = Array2::from_shape_fn((90, 6), |(point, axis)| {
        f64::from(point % 3 == axis) + noise * random.random::<f64>()
    });
    let kernel = |rows: Range<usize>, columns| {
        Array2::from_shape_fn((rows.len(), columns), |(a, b)| {
            (-(&points.row(rows.start + a) - &points.row(b)).pow2().sum() / 2.0).exp()
        })
    };
    let labels = |count| Some(Labels::new((0..count).map(|point| ["a", "b", "c"][point % 3])));
    let set = |count| TrainingSet { kernel: kernel(0..count, count), labels: labels(count) };
    let held_out = |rows: Range<usize>, columns| HeldOut {
        labels: labels(rows.len()),
        nearest: vec![0; rows.len()],
        samples: NewSamples::new(kernel(rows, columns).view()),
    };
    let data = TrainingData {
        iterations: None,
        train: set(45),
        tune: held_out(45..60, 45),
        refit: refits.then(|| Refit { set: set(60), positions: (0..45).collect() }),
        warm_atoms: Vec::new(),
        extra: ExtraSamples::default(),
    };
    Evidence::Kernels { data, asked: held_out(60..90, if refits { 60 } else { 45 }) }
}

/// Five training samples on a line, and two more to ask about.
fn points_on_a_line() -> Evidence {
    let places: [f64; 7] = [0.0, 1.0, 2.0, 10.0, 11.0, 0.1, 7.0];
    let matrix = DistanceMatrix::from_fn(7, |a, b| Distance((places[a] - places[b]).abs()));
    let samples = || LabelledDistances {
        distances: matrix.select(&[5, 6], &[0, 1, 2, 3, 4]),
        trained: Labels::new(["c", "a", "a", "c", "b"]),
        truth: Labels::new(["a", "c"]),
    };
    Evidence::Distances { tune: samples(), asked: samples() }
}

fn assess(baseline: Baseline, evidence: &Evidence, limit: Option<usize>) -> Assessment {
    let params = Params { max_iterations: limit.unwrap_or(30), ..Params::PAPER };
    let settings = Settings { max_iterations: limit, ..Settings::default() };
    baseline.assess(evidence, &params, settings, Seed(1))
}

#[test]
fn every_baseline_tells_clusters_apart_and_reports_a_limit() {
    for evidence in [clusters(0.5, false), clusters(0.5, true)] {
        for baseline in kernel_baselines() {
            let Assessment { scores, codes, width, .. } = assess(baseline, &evidence, None);
            assert_eq!((scores.accuracy, scores.tune.accuracy), (Some(1.0), Some(1.0)));
            assert!(scores.converged);
            assert!(codes.iter().flatten().all(|&(position, _)| position < width));
            assert!(!assess(baseline, &evidence, Some(1)).scores.converged);
        }
    }
}

#[test]
fn classes_of_exact_copies_are_still_told_apart() {
    let evidence = clusters(0.0, false);
    for baseline in [Baseline::LcKksvd, Baseline::KernelKmeans, Baseline::KernelPca] {
        let assessment = assess(baseline, &evidence, None);
        assert_eq!(assessment.scores.accuracy, Some(1.0));
        assert!(assessment.codes.iter().flatten().all(|(_, value)| value.is_finite()));
    }
}

#[test]
fn kmeans_has_as_many_centres_as_atoms_and_keeps_t_of_them() {
    let scores = assess(Baseline::KernelKmeans, &clusters(0.5, false), None).scores;
    assert_eq!((scores.atoms, scores.atoms_per_code), (Some(6), Some(4.0)));
    assert_eq!(scores.ds.unwrap().worst, 1.0);
}

#[test]
fn affinity_propagation_finds_one_exemplar_for_each_cluster() {
    let scores = assess(Baseline::AffinityPropagation, &clusters(0.3, false), None).scores;
    assert_eq!((scores.atoms, scores.train_sp.unwrap().worst), (Some(3), 1.0));
}

#[test]
fn the_majority_of_the_neighbours_wins_and_a_tie_goes_to_the_first_name() {
    let vote = |neighbours| {
        let settings = Settings { neighbours, ..Settings::default() };
        Baseline::Knn.assess(&points_on_a_line(), &Params::default(), settings, Seed(0))
    };
    let Assessment { codes, predicted, scores, .. } = vote(3);
    assert_eq!(codes, [vec![(0, 2.0), (2, 1.0)], vec![(0, 1.0), (1, 1.0), (2, 1.0)]]);
    assert_eq!((predicted, scores.accuracy), (vec![Some(0); 2], Some(0.5)));
    assert_eq!(vote(9).codes[0], [(0, 2.0), (1, 1.0), (2, 2.0)]);
}

/// A baseline that read a setting which it does not declare would silently get the default.
#[test]
fn every_baseline_declares_the_settings_that_it_uses() {
    // No field has its default.
    let params = Params {
        alpha: 0.3,
        beta: 0.7,
        sparsity: 2,
        min_gain: 0.02,
        atoms_per_class: 3,
        atom_share: Some(0.15),
        atoms: Some(5),
        lambda: 0.2,
        shrink_own_class: true,
        max_iterations: 4,
        restarts: 3,
        starts_clustered: false,
        label_rule: LabelRule::NearestOne,
        signed: true,
    };
    let settings = Settings { neighbours: 1, svm_c: 3.0, damping: 0.8, max_iterations: Some(7) };
    for (name, baseline) in Baseline::NAMES {
        let evidence =
            if baseline.needs_kernel() { clusters(1.5, true) } else { points_on_a_line() };
        let unfiltered = baseline.method().assess(&evidence, &params, settings, Seed(1));
        assert_eq!(baseline.assess(&evidence, &params, settings, Seed(1)), unfiltered, "{name}");
    }
}

#[test]
fn only_lc_kksvd_depends_on_alpha() {
    for (name, baseline) in Baseline::NAMES {
        let relevant =
            |alpha| baseline.relevant(&Params { alpha, ..Params::PAPER }, Settings::default());
        assert_eq!(relevant(0.1) != relevant(0.2), baseline == Baseline::LcKksvd, "{name}");
    }
}

#[test]
fn code_columns_count_from_one_and_votes_name_their_class() {
    let classes = ["run", "walk"].map(String::from);
    let column = |baseline: Baseline| baseline.code_column(1, &classes);
    assert_eq!(column(Baseline::LcKksvd), "atom_2");
    assert_eq!(column(Baseline::Knn), "votes_walk");
    assert_eq!(column(Baseline::KernelKmeans), "cluster_2");
    assert_eq!(column(Baseline::AffinityPropagation), "exemplar_2");
    assert_eq!(column(Baseline::KernelPca), "component_2");
}
