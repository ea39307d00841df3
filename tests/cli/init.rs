//! Whatever `init` writes must run.

use std::fs;

use serde_json::Value;

use crate::cutting::long_takes;
use crate::lab::{Lab, shipped, take};

/// The manifest's lines that are not comments, and the data that a run of it reports.
fn init(lab: &Lab, path: &str) -> (String, Value) {
    fs::remove_file(lab.path("study.toml")).ok();
    lab.text(&["init", path]);
    let text = lab.read("study.toml");
    let keys: Vec<_> =
        text.lines().filter(|line| line.contains(" = ") && !line.starts_with('#')).collect();
    assert!(text.starts_with("# "));
    (keys.join("\n"), lab.run(&["--set", "evaluate.repeats=1"])["data"].clone())
}

#[test]
fn it_finds_the_label_table_in_or_beside_the_folder() {
    let lab = Lab::with_takes(9);
    lab.write("takes/README.txt", "Recorded in the small hall, in May 2024.");
    for path in [".", "takes"] {
        let (keys, data) = init(&lab, path);
        assert_eq!(
            (keys.as_str(), &data["classes"]),
            ("path = \"takes/*.csv\"\nlabels = \"labels.csv\"", &3.into())
        );
    }
    assert!(lab.refusal(&["init", "."]).contains("study.toml: this file exists"));
}

#[test]
fn it_sees_a_fixed_split() {
    let (keys, data) = init(&Lab::empty(), &shipped("data/BasicMotions"));
    assert!(keys.starts_with("train = ") && keys.ends_with("BasicMotions_TEST.ts\""), "{keys}");
    assert_eq!(data["recordings"], 80);
}

#[test]
fn it_cuts_long_takes_as_finely_as_a_split_needs() {
    let (keys, _) = init(&long_takes(3), ".");
    assert!(keys.ends_with("table = \"segments.csv\"\nby = \"table\""));
    let lab = long_takes(1);
    let (keys, _) = init(&lab, ".");
    assert!(keys.ends_with("by = \"cycles\""));
    fs::remove_file(lab.path("segments.csv")).unwrap();
    let (_, data) = init(&lab, ".");
    assert_eq!(data["segments"], 16);
}

#[test]
fn it_works_round_gaps_strays_small_classes_and_odd_names_and_says_so() {
    let lab = Lab::empty();
    for number in 0..7 {
        let class = ["up", "down", "rare"][number / 3];
        lab.write(&format!("a \"[b]\"/{class}/{number}.csv"), take(number));
    }
    lab.write("a \"[b]\"/up/0.csv", take(0).replace("\n0.1,", "\n0.09,,1\n0.1,"));
    lab.write("a \"[b]\"/up/other\n.csv", "p,q\n1,2\n");
    let (keys, data) = init(&lab, "a \"[b]\"");
    assert!(
        keys.contains("max_gap = \"1 frame\"") && keys.ends_with("labels = [\"down\", \"up\"]"),
        "{keys}"
    );
    assert!(
        data["segments"] == 6
            && lab
                .read("study.toml")
                .contains("other .csv, as it has another format or other channels")
    );
}

#[test]
fn its_suggestions_are_keys_that_run() {
    let lab = long_takes(4);
    init(&lab, ".");
    lab.write("labels.csv", "id,label\nt0,a\nt1,a\nt2,b\nt3,b\n");
    let text = lab.read("study.toml");
    let lines = text
        .lines()
        .map(|line| line.strip_prefix('#').filter(|rest| !rest.starts_with(' ')).unwrap_or(line));
    lab.write("study.toml", lines.collect::<Vec<_>>().join("\n"));
    assert_eq!(lab.run(&[])["data"]["channels"], 1);
}
