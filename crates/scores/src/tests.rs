//! Seeded simulations of studies whose truth is known.

use std::convert::Infallible;
use std::sync::Arc;

use nnksc_core::{Generator, Labels, Seed};
use nnksc_eval::{Assessment, Scores};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::{Classification, PermutationTest, Sampling, Series, TestOutput};

const STUDIES: usize = 400;
const TAKES: usize = 4;
const CLASSES: [&str; 2] = ["a", "b"];

/// Each person has [`TAKES`] samples in a row.
fn sampling(classes: &[usize], is_cross_validated: bool) -> Sampling {
    Sampling {
        labels: Labels::new(classes.iter().map(|&class| CLASSES[class])),
        groups: None,
        units: (0..classes.len()).map(|sample| sample / TAKES).collect(),
        takes: (0..classes.len()).collect(),
        bouts: (0..classes.len()).collect(),
        is_cross_validated,
    }
}

/// One split that tests every sample, so many times over.
fn series(
    method: &'static str,
    sampling: &Sampling,
    predicted: &[usize],
    repeats: usize,
) -> Series {
    let assessment = Assessment {
        scores: Scores::default(),
        predicted: predicted.iter().copied().map(Some).collect(),
        ..Assessment::default()
    };
    let output = TestOutput::new(assessment, Some(&sampling.labels), None);
    let tested = Vec::from_iter(0..predicted.len());
    let split = output.for_samples(&tested, Some(&sampling.labels), |_| false);
    Series { method, splits: vec![split; repeats], sampling: Some(Arc::new(sampling.clone())) }
}

fn scores(sampling: &Sampling, predicted: &[usize], repeats: usize) -> Classification {
    Series::rows(&[series("model", sampling, predicted, repeats)]).remove(0).classification.unwrap()
}

/// People who differ far more than their takes do, as points in a cube. Gives each sample's
/// nearest sample of another person. Of all classifiers, this one's errors are the most correlated.
fn neighbours(people: usize, random: &mut Generator) -> Vec<usize> {
    let mut points = Vec::new();
    for _ in 0..people {
        let centre = [(); 3].map(|()| random.random_range(0.0..1.0));
        points.extend(
            [(); TAKES].map(|()| centre.map(|at: f64| at + random.random_range(-0.1..0.1))),
        );
    }
    let nearest = |sample: usize| {
        let distance = |&other: &usize| -> f64 {
            points[sample].iter().zip(points[other]).map(|(a, b)| (a - b).powi(2)).sum()
        };
        let others = (0..points.len()).filter(|other| other / TAKES != sample / TAKES);
        others.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap()
    };
    (0..points.len()).map(nearest).collect()
}

/// Half of the people get each label, or else half of each person's takes.
fn arbitrary_classes(people: usize, is_by_person: bool, random: &mut Generator) -> Vec<usize> {
    let mut halves = |count: usize| {
        let mut classes = Vec::from_iter((0..count).map(|position| position % 2));
        classes.shuffle(random);
        classes
    };
    match is_by_person {
        true => halves(people).into_iter().flat_map(|class| [class; TAKES]).collect(),
        false => (0..people).flat_map(|_| halves(TAKES)).collect(),
    }
}

/// The share of studies, of 6 to 30 people, of which something holds.
fn share_of_studies(mut holds: impl FnMut(usize, &mut Generator) -> bool) -> f64 {
    let studies =
        (0..STUDIES).filter(|&study| holds(6 + study % 25, &mut Seed(study as u64).generator()));
    studies.count() as f64 / STUDIES as f64
}

#[test]
fn with_arbitrary_labels_the_interval_covers_chance() {
    for is_by_person in [true, false] {
        let covered = share_of_studies(|people, random| {
            let classes = arbitrary_classes(people, is_by_person, random);
            let predicted =
                Vec::from_iter(neighbours(people, random).iter().map(|&other| classes[other]));
            let [low, high] = scores(&sampling(&classes, true), &predicted, 1).accuracy_interval;
            (low..=high).contains(&0.5)
        });
        assert!(covered >= 0.95, "{covered}");
    }
}

#[test]
fn with_arbitrary_labels_the_permutation_test_keeps_its_size() {
    for is_by_person in [true, false] {
        let rejected = share_of_studies(|people, random| {
            let sampling = sampling(&arbitrary_classes(people, is_by_person, random), true);
            let neighbours = neighbours(people, random);
            let predict = |classes: &Vec<usize>| {
                neighbours.iter().map(|&other| Some(classes[other])).collect()
            };
            let test = PermutationTest {
                sampling: &sampling,
                permutations: 39,
                seed: Seed(random.random()),
            };
            let Ok(p_value) = test.p_value(&Vec::from_iter(0..neighbours.len()), |labellings| {
                Ok::<_, Infallible>(labellings.iter().map(predict).collect())
            });
            p_value <= 0.05
        });
        assert!((0.01..=0.07).contains(&rejected), "{rejected}");
    }
}

#[test]
fn two_methods_that_know_nothing_are_rarely_told_apart() {
    let rejected = share_of_studies(|people, random| {
        let classes = arbitrary_classes(people, true, random);
        let sampling = sampling(&classes, true);
        let methods = ["model", "baseline"].map(|method| {
            let predicted =
                Vec::from_iter(neighbours(people, random).iter().map(|&other| classes[other]));
            series(method, &sampling, &predicted, 1)
        });
        Series::rows(&methods).remove(1).classification.unwrap().p_value.unwrap() <= 0.05
    });
    assert!(rejected <= 0.07, "{rejected}");
}

#[test]
fn a_known_accuracy_is_covered_by_an_interval_little_wider_than_its_true_spread() {
    // Each person's own accuracy lies evenly within `reach` of the truth.
    for (truth, reach) in [(0.7_f64, 0.3_f64), (0.8, 0.01), (0.9, 0.1)] {
        let mut relative_widths = 0.0;
        let covered = share_of_studies(|people, random| {
            let classes = arbitrary_classes(people, false, random);
            let mut predicted = Vec::new();
            for of_person in classes.chunks(TAKES) {
                let accuracy = truth + random.random_range(-reach..reach);
                let answer =
                    |&class: &usize| if random.random_bool(accuracy) { class } else { 1 - class };
                predicted.extend(of_person.iter().map(answer));
            }
            let [low, high] = scores(&sampling(&classes, false), &predicted, 1).accuracy_interval;
            let between = reach.powi(2) / 3.0;
            let variance = between + (truth * (1.0 - truth) - between) / TAKES as f64;
            relative_widths += (high - low) / (2.0 * 1.96 * (variance / people as f64).sqrt());
            (low..=high).contains(&truth)
        });
        let relative_width = relative_widths / STUDIES as f64;
        assert!(covered >= 0.94 && relative_width < 1.4, "{truth}: {covered}, {relative_width}");
    }
}

#[test]
fn neither_more_takes_of_a_diagnosis_nor_repeats_of_a_split_narrow_the_interval() {
    let classes = arbitrary_classes(10, true, &mut Seed(0).generator());
    for repeats in [1, 7] {
        let [low, high] = scores(&sampling(&classes, false), &classes, repeats).accuracy_interval;
        assert!((low - 0.025_f64.powf(0.1)).abs() < 1e-9 && high == 1.0, "{low}");
    }
}

#[test]
fn one_person_says_next_to_nothing_of_others() {
    let classes = [0, 1, 0, 1];
    let [low, _] = scores(&sampling(&classes, false), &classes, 1).accuracy_interval;
    assert!((low - 0.025).abs() < 1e-9, "{low}");
}

#[test]
fn a_cross_validated_score_below_chance_does_not_rule_chance_out() {
    let classes = arbitrary_classes(30, true, &mut Seed(0).generator());
    let wrong = Vec::from_iter(classes.iter().map(|class| 1 - class));
    assert_eq!(scores(&sampling(&classes, true), &wrong, 1).accuracy_interval, [0.0, 0.5]);
    let [_, high] = scores(&sampling(&classes, false), &wrong, 1).accuracy_interval;
    assert!(high < 0.12, "{high}");
}
