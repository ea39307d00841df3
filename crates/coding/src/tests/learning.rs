use ndarray::Array2;
use nnksc_core::{Labels, Seed};

use super::{gaussian, random_matrix};
use crate::seeding::seed_atoms;
use crate::update::update_atoms;
use crate::{
    Classifier, Code, Dictionary, LabelRule, Learned, NewSamples, Params, Problem, Schedule, learn,
    reconstruction_error,
};

/// Three overlapping clusters, one for each class.
struct Clusters {
    kernel: Array2<f64>,
    labels: Labels,
    new: NewSamples,
}

impl Clusters {
    fn new(case: u64) -> Self {
        let mut random = Seed(case).generator();
        let mut points = |count| {
            let centres =
                Array2::from_shape_fn((count, 8), |(point, axis)| f64::from(point % 3 == axis));
            random_matrix(&mut random, (count, 8), 0.0) + 1.2 * centres
        };
        let train = points(60);
        let new = points(30);
        Self {
            kernel: gaussian(&train, &train, 4.0),
            labels: Labels::new((0..60).map(|point| ["a", "b", "c"][point % 3])),
            new: NewSamples::new(gaussian(&new, &train, 4.0).view()),
        }
    }

    fn learn(&self, params: Params, labels: Option<&Labels>) -> (Learned, Vec<Code>) {
        let learning = params.resolve(60, labels);
        let problem = Problem::new(self.kernel.view(), labels, &learning);
        let learned =
            learn(&problem, &Dictionary::default(), Schedule::UntilStalled(&self.new), Seed(0));
        let codes = problem.coder(&learned.dictionary).code_new(&self.new);
        (learned, codes)
    }
}

fn entry_count(dictionary: &Dictionary) -> usize {
    dictionary.atoms.iter().map(Vec::len).sum()
}

#[test]
fn labelled_atoms_are_pure_and_classify_new_samples() {
    for case in 0..10 {
        let data = Clusters::new(case);
        let (learned, codes) = data.learn(Params::PAPER, Some(&data.labels));
        assert!(learned.converged && learned.iterations >= 3);
        for weights in learned.dictionary.class_weights(&data.labels) {
            assert!(weights.iter().any(|weight| weight / weights.iter().sum::<f64>() > 0.99));
        }
        let classifier = Classifier::new(&learned.dictionary, &data.labels, LabelRule::Largest);
        for (sample, code) in codes.iter().enumerate() {
            assert_eq!(classifier.classify(code), Some(sample % 3), "case {case}");
        }
    }
}

#[test]
fn a_pass_over_the_atoms_lowers_the_error_and_leaves_them_of_unit_length() {
    for case in 0..10 {
        let data = Clusters::new(case);
        let learning = Params { lambda: 0.0, ..Params::PAPER }.resolve(60, Some(&data.labels));
        let problem = Problem::new(data.kernel.view(), Some(&data.labels), &learning);
        let mut dictionary =
            seed_atoms(&problem, &Dictionary::default(), &mut Seed(case).generator());
        assert_eq!(dictionary.classes(&data.labels), [0, 0, 1, 1, 2, 2]);

        let coder = problem.labelled_coder(&dictionary);
        let codes = coder.code_training();
        let products = coder.into_products();
        let before = reconstruction_error(&codes);
        assert!(update_atoms(&problem, &mut dictionary, products, codes));
        let after = reconstruction_error(&problem.labelled_coder(&dictionary).code_training());
        assert!(after < 0.8 * before, "{before} → {after}");
        for atom in &dictionary.atoms {
            let terms = atom.iter().flat_map(|a| atom.iter().map(move |b| (a, b)));
            let square: f64 = terms
                .map(|(&(i, weight_i), &(j, weight_j))| {
                    weight_i * weight_j * problem.labelled_kernel[[i, j]]
                })
                .sum();
            assert!((square - 1.0).abs() < 1e-12 && atom.iter().all(|&(_, weight)| weight > 0.0));
        }
    }
}

#[test]
fn without_labels_atoms_find_the_clusters() {
    let data = Clusters::new(1);
    let (learned, codes) = data.learn(Params { atoms: Some(3), ..Params::PAPER }, None);
    let mut classes = learned.dictionary.classes(&data.labels);
    classes.sort_unstable();
    assert_eq!(classes, [0, 1, 2]);
    assert!(reconstruction_error(&codes) < 0.35);
}

#[test]
fn shrinking_the_own_class_gives_atoms_of_fewer_recordings() {
    let data = Clusters::new(2);
    let params = Params { lambda: 10.0, ..Params::PAPER };
    let (plain, _) = data.learn(params, Some(&data.labels));
    let (shrunk, _) = data.learn(Params { shrink_own_class: true, ..params }, Some(&data.labels));
    assert!(entry_count(&shrunk.dictionary) < entry_count(&plain.dictionary));
}

#[test]
fn an_iteration_limit_of_one_is_not_convergence() {
    let data = Clusters::new(3);
    let (learned, _) =
        data.learn(Params { max_iterations: 1, ..Params::PAPER }, Some(&data.labels));
    assert_eq!((learned.iterations, learned.converged), (1, false));
}

#[test]
fn copies_become_one_atom_within_a_class_but_not_across_classes() {
    let kernel = Array2::ones((6, 6));
    let labels = Labels::new(["a", "a", "a", "b", "b", "b"]);
    let learning = Params { alpha: 0.0, beta: 0.0, ..Params::PAPER }.resolve(6, Some(&labels));
    let problem = Problem::new(kernel.view(), Some(&labels), &learning);
    let twins = Dictionary { atoms: vec![vec![(0, 1.0)], vec![(1, 1.0)], vec![(4, 1.0)]] };
    let merged = crate::merge::merge_duplicates(&problem, &twins);
    assert_eq!(merged.atoms, [vec![(0, 0.5), (1, 0.5)], vec![(4, 1.0)]]);
}

#[test]
fn a_large_label_weight_does_not_merge_atoms_that_differ() {
    let kernel = Array2::eye(4);
    let labels = Labels::new(["a", "a", "b", "b"]);
    let learning = Params { beta: 1000.0, ..Params::PAPER }.resolve(4, Some(&labels));
    let problem = Problem::new(kernel.view(), Some(&labels), &learning);
    let distinct = Dictionary { atoms: (0..4).map(|sample| vec![(sample, 1.0)]).collect() };
    assert_eq!(crate::merge::merge_duplicates(&problem, &distinct).atoms.len(), 4);
}

#[test]
fn an_unused_atom_becomes_the_sample_that_is_reconstructed_worst() {
    let kernel = Array2::eye(3);
    let learning = Params { atoms: Some(2), lambda: 0.0, ..Params::PAPER }.resolve(3, None);
    let problem = Problem::new(kernel.view(), None, &learning);
    let mut dictionary = Dictionary { atoms: vec![vec![(0, 0.6), (1, 0.8)]; 2] };
    let coder = problem.coder(&dictionary);
    let codes = coder.code_training();
    let products = coder.into_products();
    update_atoms(&problem, &mut dictionary, products, codes);
    assert_eq!(dictionary.atoms[1], [(2, 1.0)]);
}

#[test]
fn alpha_and_beta_act_through_one_weight() {
    let labels = Labels::new(["a", "a", "a", "b"]);
    let resolve = |alpha, beta| Params { alpha, beta, ..Params::PAPER }.resolve(4, Some(&labels));
    assert_eq!(resolve(0.1, 0.5).groups[0], resolve(0.2, 0.3).groups[0]);
    let groups: Vec<_> =
        resolve(1.0, 0.5).groups.iter().map(|group| (group.atoms, group.label_weight)).collect();
    assert_eq!(groups, [(2, 2.5), (1, 1.5)]);
}

#[test]
fn the_papers_rule_differs_once_a_score_passes_two() {
    let dictionary = Dictionary { atoms: vec![vec![(0, 1.0)], vec![(1, 1.0)]] };
    let labels = Labels::new(["a", "b"]);
    let classify = |rule, weights| {
        let code = Code { weights, residual: 0.0, self_similarity: 1.0, clamped: false };
        Classifier::new(&dictionary, &labels, rule).classify(&code)
    };
    assert_eq!(classify(LabelRule::Largest, vec![(1, 2.5)]), Some(1));
    assert_eq!(classify(LabelRule::NearestOne, vec![(1, 2.5)]), Some(0));
    assert_eq!(classify(LabelRule::NearestOne, vec![(0, 0.2), (1, 0.9)]), Some(1));
    assert_eq!(classify(LabelRule::Largest, vec![]), None);
}

#[test]
fn only_an_empty_code_takes_the_class_of_the_nearest_sample() {
    let dictionary = Dictionary { atoms: vec![vec![(0, 1.0)]] };
    let classifier =
        Classifier::new(&dictionary, &Labels::new(["a", "a", "b"]), LabelRule::Largest);
    let code = |weights| Code { weights, residual: 0.0, self_similarity: 1.0, clamped: false };
    assert_eq!(classifier.classify_or_nearest(&code(vec![(0, 0.5)]), 2), 0);
    assert_eq!(classifier.classify_or_nearest(&code(vec![]), 2), 1);
}

#[test]
fn the_usual_dictionary_has_half_the_samples_and_favours_small_classes() {
    let sizes = |counts: &[usize]| {
        let names =
            counts.iter().zip(["a", "b", "c", "d"]).flat_map(|(&count, name)| vec![name; count]);
        let learning = Params::default().resolve(counts.iter().sum(), Some(&Labels::new(names)));
        learning.groups.iter().map(|group| group.atoms).collect::<Vec<_>>()
    };
    assert_eq!(sizes(&[3, 4, 9]), [2, 2, 4]);
    assert_eq!(sizes(&[1, 1, 1, 8]), [1, 1, 1, 2]);
    assert_eq!(sizes(&[1, 1, 1]), [1, 1, 1]);
    assert_eq!(sizes(&[1000, 6]), [64, 3]);
}

#[test]
fn close_samples_start_in_one_atom_and_an_unusual_one_alone() {
    let points = [0.0, 9.0, 0.1, 3.0, 0.2, 3.1_f64];
    let kernel = Array2::from_shape_fn((6, 6), |(a, b)| (-(points[a] - points[b]).abs()).exp());
    let learning = Params { atoms: Some(3), ..Params::default() }.resolve(6, None);
    let atoms = crate::clustered(&Problem::new(kernel.view(), None, &learning)).atoms;
    let samples: Vec<Vec<_>> =
        atoms.iter().map(|atom| atom.iter().map(|&(sample, _)| sample).collect()).collect();
    assert_eq!(samples, [vec![0, 2, 4], vec![1], vec![3, 5]]);
}
