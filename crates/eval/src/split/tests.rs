use std::collections::BTreeSet;

use rand::RngExt;

use super::*;

struct Study {
    originals: Vec<usize>,
    labels: Labels,
    groups: Option<Labels>,
}

impl Study {
    fn of_sizes(sizes: &[usize]) -> Self {
        let names = ["a", "b", "c"].into_iter().zip(sizes);
        let labels = Labels::new(names.flat_map(|(name, &size)| std::iter::repeat_n(name, size)));
        Self { originals: (0..labels.classes().len()).collect(), labels, groups: None }
    }

    fn grouped(self, group_of: impl FnMut(usize) -> usize) -> Self {
        let names: Vec<_> =
            (0..self.originals.len()).map(group_of).map(|group| group.to_string()).collect();
        Self { groups: Some(Labels::new(names.iter().map(String::as_str))), ..self }
    }

    fn pool(&self) -> Pool<'_> {
        Pool {
            originals: &self.originals,
            labels: Some(&self.labels),
            groups: self.groups.as_ref(),
        }
    }

    fn sizes(&self, samples: &[usize]) -> Vec<usize> {
        self.labels.select(samples).members().iter().map(Vec::len).collect()
    }

    fn people(&self, samples: &[usize]) -> BTreeSet<usize> {
        samples.iter().map(|&sample| self.groups.as_ref().unwrap().classes()[sample]).collect()
    }
}

fn sorted(parts: &[&[usize]]) -> Vec<usize> {
    let mut samples = parts.concat();
    samples.sort_unstable();
    samples
}

#[test]
fn every_class_is_in_every_role_and_every_sample_in_one() {
    let study = Study::of_sizes(&[3, 20, 23]);
    let split = Split::held_out(study.pool(), Seed(1));
    assert_eq!(study.sizes(&split.train), [1, 10, 12]);
    assert_eq!(study.sizes(&split.tune), [1, 5, 5]);
    assert_eq!(study.sizes(&split.test), [1, 5, 6]);
    assert_eq!(sorted(&[&split.train, &split.tune, &split.test]), study.originals);
    assert_ne!(split, Split::held_out(study.pool(), Seed(2)));
}

#[test]
fn a_copy_goes_where_its_original_goes() {
    let originals: Vec<_> = (0..8).chain(0..8).collect();
    let pool = Pool { originals: &originals, labels: None, groups: None };
    for split in [Split::held_out(pool, Seed(0)), Split::folds(pool, 4, Seed(0)).remove(1)] {
        for (role, size) in [(split.train, 8), (split.tune, 4), (split.test, 4)] {
            assert_eq!(role.len(), size);
            assert!(role.iter().all(|sample| role.contains(&((sample + 8) % 16))));
        }
    }
}

#[test]
fn a_small_class_is_named() {
    let error = Study::of_sizes(&[5, 2]).pool().check_class_sizes().unwrap_err();
    assert!(error.problem.starts_with("class \"b\" has only 2 distinct recordings"));
}

#[test]
fn a_fixed_split_tunes_inside_train() {
    let study = Study::of_sizes(&[9, 1]);
    let split = Split::fixed(study.pool(), 14, Seed(0));
    assert_eq!(split.test, [10, 11, 12, 13]);
    assert_eq!((study.sizes(&split.train), study.sizes(&split.tune)), (vec![6, 1], vec![3]));
}

#[test]
fn folds_test_every_sample_once_and_share_each_class_evenly() {
    let study = Study::of_sizes(&[7, 20, 23]);
    let folds = Split::folds(study.pool(), 5, Seed(0));
    assert_eq!(
        sorted(&folds.iter().map(|fold| &fold.test[..]).collect::<Vec<_>>()),
        study.originals
    );
    for fold in &folds {
        assert!(matches!(study.sizes(&fold.test)[..], [1 | 2, 4, 4 | 5]) && fold.test.len() == 10);
        assert_eq!(sorted(&[&fold.train, &fold.tune, &fold.test]), study.originals);
    }
}

#[test]
fn no_group_is_tested_and_learned_from() {
    for case in 0..300 {
        let mut random = Seed(case).generator();
        let count = random.random_range(2..12);
        let mut study = Study::of_sizes(&[9, 14, 20]).grouped(|_| random.random_range(0..count));
        study.originals[8] = random.random_range(0..9);
        let units = study.pool().unit_count();
        if units < 2 {
            continue;
        }
        let mut splits = Split::folds(study.pool(), random.random_range(2..=units), Seed(case));
        assert_eq!(splits.iter().map(|split| split.test.len()).sum::<usize>(), 43);
        splits.push(Split::held_out(study.pool(), Seed(case)));
        for Split { train, tune, test } in splits {
            assert!(!train.is_empty() && !test.is_empty(), "case {case}");
            assert!(study.people(&test).is_disjoint(&study.people(&sorted(&[&train, &tune]))));
            assert_eq!(test.contains(&8), test.contains(&study.originals[8]));
        }
    }
}

#[test]
fn eight_people_split_four_two_two_and_training_keeps_a_rare_class() {
    let everyone_does_all = Study::of_sizes(&[16, 16]).grouped(|sample| sample % 8);
    let two_patients = Study::of_sizes(&[8, 24]).grouped(|sample| sample / 4);
    let mut tested = BTreeSet::new();
    for seed in (0..40).map(Seed) {
        let Split { train, tune, test } = Split::held_out(everyone_does_all.pool(), seed);
        let people = [train, tune, test].map(|role| everyone_does_all.people(&role));
        assert_eq!(people.each_ref().map(BTreeSet::len), [4, 2, 2]);
        tested.extend(people[2].iter().copied());
        assert_eq!(two_patients.sizes(&Split::held_out(two_patients.pool(), seed).train).len(), 2);
    }
    assert_eq!(tested.len(), 8);
}
