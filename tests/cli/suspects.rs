//! `export suspects`: every label is checked by a model that has not seen its recording.

use std::collections::BTreeSet;

use crate::lab::{Lab, fresh_stages, sets, take};

const TAKES: usize = 60;

/// A lab whose takes 07 and 52 are shakes that are labelled as waves.
fn with_wrong_labels(manifest: &str) -> Lab {
    let lab = Lab::with_takes(TAKES);
    lab.write("study.toml", manifest);
    lab.edit("labels.csv", "07,shake", "07,wave");
    lab.edit("labels.csv", "52,shake", "52,wave");
    lab
}

fn suspects(lab: &Lab, keys: &[&str]) -> Vec<Vec<String>> {
    lab.text(&[&["export", "study.toml", "suspects", "s.csv"][..], &sets(keys)].concat());
    lab.rows("s.csv")
}

#[track_caller]
fn assert_finds(rows: &[Vec<String>], wrong: &[&str], count: usize) {
    let ids = |rows: &[Vec<String>]| BTreeSet::from_iter(rows.iter().map(|row| row[0].clone()));
    assert_eq!((rows.len(), ids(rows).len()), (count, count));
    let (first, rest) = rows.split_at(wrong.len());
    assert_eq!(Vec::from_iter(ids(first)), wrong);
    assert!(first.iter().all(|row| row[1..3] == ["wave", "shake"]), "{first:?}");
    assert!(rest.iter().filter(|row| row[1] != row[2]).count() <= 3, "{rest:?}");
    assert!(rows.is_sorted_by_key(|row| -row[3].parse::<f64>().unwrap()));
}

#[test]
fn wrong_labels_come_first_under_every_protocol_and_each_recording_once() {
    let lab = with_wrong_labels("data = { path = 'takes', labels = 'labels.csv' }");
    let protocols: [&[&str]; 4] = [
        &[],
        &["evaluate.folds=3", "evaluate.repeats=2"],
        &["distance.normalize=none"],
        &["gram.landmarks=24"],
    ];
    for keys in protocols {
        assert_finds(&suspects(&lab, keys), &["07", "52"], TAKES);
    }
    assert!(lab.read("s.csv").starts_with("id,label,predicted,suspicion,"));
    assert_eq!(fresh_stages(&lab.json(&["export", "study.toml", "suspects", "s.csv"])), "");
}

#[test]
fn both_sides_of_a_fixed_split_are_tested_and_a_copy_does_not_vouch_for_its_original() {
    let lab = with_wrong_labels(
        "data = { train = 'takes/[0-2]*', test = 'takes/[3-6]*', labels = 'labels.csv' }",
    );
    lab.write("takes/60.csv", take(7));
    lab.append("labels.csv", "60,wave\n");
    let before = lab.run(&[]);
    for keys in [&[][..], &["distance.normalize=none"]] {
        assert_finds(&suspects(&lab, keys), &["07", "52", "60"], TAKES + 1);
    }
    let after = lab.run(&[]);
    assert_eq!((fresh_stages(&after).as_str(), &after["results"]), ("", &before["results"]));
}

#[test]
fn a_person_does_not_vouch_for_their_own_mistake() {
    let lab = Lab::with_takes(TAKES);
    let mut labels = "id,label,subject\n".to_owned();
    for number in 0..TAKES {
        let (person, class) = (number / 12, number % 3);
        let label =
            if person == 0 && class == 1 { "wave" } else { ["circle", "shake", "wave"][class] };
        labels += &format!("{number:02},{label},p{person}\n");
    }
    lab.write("labels.csv", labels);
    lab.write("study.toml", "data = { path = 'takes', labels = 'labels.csv' }");
    for keys in [&[][..], &["evaluate.test_groups=p4"]] {
        let rows = suspects(&lab, keys);
        assert_finds(&rows, &["01", "04", "07", "10"], TAKES);
        assert_eq!(rows[0][6], "p0");
    }
}

#[test]
fn suspects_need_labels() {
    let lab = Lab::with_takes(12);
    lab.write("study.toml", "data = { path = 'takes', labels = false }");
    assert!(lab.refusal(&["export", "study.toml", "suspects", "s.csv"]).contains("need labels"));
    assert!(!lab.path("s.csv").exists());
}
