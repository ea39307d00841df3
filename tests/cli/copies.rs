//! No score comes from frames that were learned, however the study is split.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use nnksc_core::Seed;
use rand::RngExt;
use serde_json::json;

use crate::lab::{Lab, column, figure, sets};

const QUICK: &str = "distance.normalize = 'none'\ngram.sigma_scale = 1\nmodel = { atoms_per_class = 2, alpha = 1, sparsity = 2 }\n";
const CLASSES: [&str; 2] = ["slow", "fast"];

/// Some frames of a long noisy take, whose class is its number's parity. Each file counts its own time.
fn excerpt(take: usize, frames: Range<usize>) -> String {
    let mut random = Seed(take as u64).generator();
    let rows = (0..frames.end).map(|frame| {
        let angle = frame as f64 * [0.15, 0.6][take % 2];
        [angle.sin(), angle.cos()].map(|value| value + random.random_range(-0.3..0.3))
    });
    let rows = rows.skip(frames.start).zip(0..);
    let rows = rows.map(|([x, y], row)| format!("{},{x:.4},{y:.4}\n", f64::from(row) / 50.0));
    format!("time,x,y\n{}", rows.collect::<String>())
}

fn lab(data: &str) -> Lab {
    let lab = Lab::empty();
    lab.write("study.toml", format!("{QUICK}{data}\n"));
    lab
}

/// Eight takes to train on and eight to test. The first `overlapping` tests are half training frames.
fn fixed_lab(overlapping: usize) -> Lab {
    let lab = lab("data = { train = 'train', test = 'test' }");
    for take in 0..8 {
        let class = CLASSES[take % 2];
        lab.write(&format!("train/{class}/a{take}.csv"), excerpt(take, 0..60));
        let frames = if take < overlapping { 30..90 } else { 60..120 };
        lab.write(&format!("test/{class}/b{take}.csv"), excerpt(take, frames));
    }
    lab
}

/// Each person has four takes of their own, in files such as `p3_slow_12.csv`.
fn lab_of_people(people: usize) -> Lab {
    let lab = lab("data = { path = 'takes', name = '{subject}_{label}_*.csv' }");
    for take in 0..4 * people {
        let name = format!("takes/p{}_{}_{take}.csv", take / 4, CLASSES[take % 2]);
        lab.write(&name, excerpt(take, 0..40));
    }
    lab
}

fn warnings(lab: &Lab, keys: &[&str]) -> String {
    let output = lab.call(&[vec!["run", "study.toml"], sets(keys)].concat());
    let message = String::from_utf8(output.stderr).unwrap().replace('\\', "/");
    assert!(output.status.success(), "{message}");
    message
}

/// For each split, the roles that the samples have, by what their ids start with.
fn roles_by_prefix(lab: &Lab, keys: &[&str]) -> Vec<BTreeMap<String, BTreeSet<String>>> {
    let of_split = |split: usize| {
        let export = ["export", "study.toml", "codes", "codes.csv", "--split", &split.to_string()];
        lab.text(&[export.to_vec(), sets(keys)].concat());
        let mut roles = BTreeMap::<_, BTreeSet<_>>::new();
        for row in lab.rows("codes.csv") {
            let prefix = row[0].split(['_', '@']).next().unwrap().to_owned();
            roles.entry(prefix).or_default().insert(row[1].clone());
        }
        roles
    };
    (1..=figure(&lab.run(&sets(keys)), "splits") as usize).map(of_split).collect()
}

/// The prefixes that each split tests. None of them may have another role too.
fn tested(lab: &Lab, keys: &[&str]) -> Vec<Vec<String>> {
    let of_split = |roles: BTreeMap<String, BTreeSet<String>>| {
        let tested = roles.into_iter().filter(|(_, roles)| roles.contains("test"));
        let whole = tested.inspect(|(prefix, roles)| assert_eq!(roles.len(), 1, "{prefix}"));
        whole.map(|(prefix, _)| prefix).collect()
    };
    let mut tested: Vec<_> = roles_by_prefix(lab, keys).into_iter().map(of_split).collect();
    tested.sort();
    tested
}

#[test]
fn a_test_set_that_repeats_training_frames_is_refused_however_it_is_prepared() {
    let lab = fixed_lab(3);
    for keys in [&[][..], &["prepare.smooth=5", "prepare.rate=35", "prepare.differentiate=1"]] {
        let message = lab.refusal(&[vec!["run", "study.toml"], sets(keys)].concat());
        let message = message.replace('\\', "/");
        assert!(message.contains("3 of 8 test samples repeat"), "{message}");
        let pair = "frames 1 to 30 of test/slow/b0.csv are frames 31 to 60 of train/slow/a0.csv";
        assert!(message.contains(pair), "{message}");
    }
    assert!(!lab.path("artifacts").exists());
    assert!(!warnings(&fixed_lab(0), &[]).contains("frames"));
}

#[test]
fn a_few_copies_are_named_also_from_the_cache_and_in_a_shared_matrix() {
    let lab = fixed_lab(1);
    lab.write("test/slow/b2.csv", excerpt(3, 0..60));
    let expected = json!([{"id": "b0", "copy_of": "a0"}, {"id": "b2", "copy_of": "a3"}]);
    assert_eq!(lab.run(&[])["data"]["copies"], expected);
    let message = warnings(&lab, &[]);
    assert!(message.contains("test/slow/b2.csv equals train/fast/a3.csv"), "{message}");
    assert!(message.contains("frames 1 to 30 of test/slow/b0.csv"), "{message}");

    lab.text(&["export", "study.toml", "distances", "shared.parquet"]);
    lab.write("shared.toml", "distance.import = 'shared.parquet'");
    assert_eq!(lab.json(&["run", "shared.toml"])["data"]["copies"], expected);
}

#[test]
fn only_the_windows_that_hold_repeated_frames_are_copies() {
    let report = fixed_lab(1).run(&sets(&["segment.by=window", "segment.length=20 frames"]));
    assert_eq!(column(&report["data"]["copies"], "id"), ["b0@1-20", "b0@21-40"]);
}

#[test]
fn an_idle_sensor_makes_no_copies_and_merges_no_people() {
    let lab = lab_of_people(4);
    let idle = (0..40).map(|frame| format!("{},0,1\n", f64::from(frame) / 50.0));
    let idle = format!("time,x,y\n{}", idle.collect::<String>());
    for number in 0..16 {
        lab.write(&format!("takes/p{}_idle_{number}.csv", number / 4), &idle);
    }
    assert_eq!(tested(&lab, &[]), [["p0"], ["p1"], ["p2"], ["p3"]]);
    assert_eq!(lab.run(&sets(&["evaluate.test_groups=['p3']"]))["data"]["copies"], json!([]));
}

#[test]
fn files_that_the_user_cut_with_overlap_stay_on_one_side() {
    // With four takes the classes are too small to deal, and the chains become groups.
    for takes in [8, 4] {
        let lab = lab("data.path = 'takes'");
        for (take, start) in (0..takes).flat_map(|take| [0, 20, 40].map(|start| (take, start))) {
            let name = format!("takes/{}/t{take}_{start}.csv", CLASSES[take % 2]);
            lab.write(&name, excerpt(take, start..start + 40));
        }
        assert!(warnings(&lab, &[]).contains("some recordings share frames"));
        for keys in ["evaluate.repeats=3", "evaluate.folds=2"] {
            assert!(tested(&lab, &[keys]).iter().all(|takes| !takes.is_empty()));
        }
    }
}

#[test]
fn a_person_who_copies_others_is_merged_with_them_and_is_no_test_set() {
    let lab = lab_of_people(4);
    for (take, frames) in [(0, 0..40), (1, 0..40), (12, 10..50), (13, 10..50)] {
        lab.write(&format!("takes/p4_{}_{take}.csv", CLASSES[take % 2]), excerpt(take, frames));
    }
    assert_eq!(lab.run(&[])["data"]["merged_groups"], json!([["p0", "p3", "p4"]]));
    assert!(warnings(&lab, &[]).contains("\"p0\", \"p3\", \"p4\" hold copies"));
    assert_eq!(tested(&lab, &[]), [vec!["p0", "p3", "p4"], vec!["p1"], vec!["p2"]]);

    let message = lab.refusal(&["run", "study.toml", "--set", "evaluate.test_groups=['p4']"]);
    assert!(message.contains("subject p4 copies p0 and p3"), "{message}");
    lab.text(&["export", "study.toml", "distances", "shared.parquet"]);
    lab.write("shared.toml", "distance.import = 'shared.parquet'\nevaluate.test_groups = ['p0']");
    assert!(lab.refusal(&["run", "shared.toml"]).contains("subject p0 copies p4"));
}

#[test]
fn one_sensor_gives_a_copy_away_although_joining_changes_its_values() {
    let lab = lab(
        "data = { train = 'train', test = 'test', name = '{label}_{take}_{sensor}.csv', align = 'stretch' }",
    );
    for take in 0..8 {
        let (side, name) = (["train", "test"][take / 6], CLASSES[take % 2]);
        lab.write(&format!("{side}/{name}_{take}_acc.csv"), excerpt(take + 10, 0..100 + take));
        let (source, frames) = if take == 6 { (0, 25..70) } else { (take, 0..50) };
        lab.write(&format!("{side}/{name}_{take}_gyro.csv"), excerpt(source, frames));
    }
    let message = lab.refusal(&["run", "study.toml"]);
    assert!(
        message.contains("1 of 2 test samples repeats") && message.contains("slow_0"),
        "{message}"
    );
}

#[test]
fn by_default_every_group_is_tested_once() {
    let few = lab_of_people(3);
    assert_eq!(tested(&few, &[]), [["p0"], ["p1"], ["p2"]]);
    for (keys, splits) in
        [("preset=paper", 10.0), ("evaluate.repeats=2", 2.0), ("evaluate.folds=2", 2.0)]
    {
        assert_eq!(figure(&few.run(&sets(&[keys])), "splits"), splits, "{keys}");
    }
    assert_eq!(figure(&lab_of_people(10).run(&[]), "splits"), 10.0);
    let of_many = tested(&lab_of_people(11), &[]);
    let people = of_many.concat();
    assert_eq!((of_many.len(), people.len(), BTreeSet::from_iter(&people).len()), (5, 11, 11));
}

#[test]
fn two_takes_of_a_class_are_kept_apart_and_one_is_refused() {
    let lab = lab("data.path = 'takes'\nsegment = { by = 'window', length = '20 frames' }");
    let add = |take: usize| {
        lab.write(&format!("takes/{}/t{take}.csv", CLASSES[take % 2]), excerpt(take, 0..120));
    };
    (0..2).for_each(add);
    let message = lab.refusal(&["run", "study.toml"]);
    assert!(
        message.contains("one take alone") && message.contains("data.group = false"),
        "{message}"
    );
    lab.run(&sets(&["data.group=false"]));
    (2..4).for_each(add);
    assert_eq!(tested(&lab, &[]), [["t0"], ["t1"], ["t2"], ["t3"]]);
}
