//! What `plan` says of a run: its reasons, and its estimates.

use serde_json::Value;

use crate::lab::{Lab, MANIFEST, column, take};

fn reasons(lab: &Lab, manifest: &str) -> Vec<Value> {
    column(&lab.json(&["plan", manifest])["stages"], "reason")
}

#[test]
fn the_reasons_owe_nothing_to_another_study_in_the_cache() {
    let lab = Lab::with_takes(12);
    for number in 20..29 {
        lab.write(&format!("others/{}/{number}.csv", ["a", "b", "c"][number % 3]), take(number));
    }
    lab.write("other.toml", "preset = 'paper'\ndata.path = 'others'\ndata.name = '{label}/*'");
    let alone = reasons(&lab, "other.toml");
    lab.run(&[]);
    assert_eq!(reasons(&lab, "other.toml"), alone);

    // A second manifest of the same recordings uses their files, but has no training to compare with.
    lab.write("second.toml", MANIFEST.replace("sparsity = 4", "sparsity = 2"));
    assert_eq!(reasons(&lab, "second.toml")[4..6], [Value::Null, "not stored yet".into()]);
}

#[test]
fn every_stage_has_its_seconds_under_every_kind_of_model() {
    let lab = Lab::with_takes(24);
    let default = "data = { path = 'takes', labels = 'labels.csv' }\n";
    let with = |more: &str| format!("{default}{more}");
    for manifest in [
        MANIFEST.to_owned(),
        with("evaluate = { baselines = 'all', permutations = 10 }"),
        with("distance.views = ['raw', 'zscore-band']"),
        with("gram.landmarks = 10"),
        "data.path = 'takes'".to_owned(),
    ] {
        lab.write("study.toml", &manifest);
        let plan = lab.json(&["plan", "study.toml"]);
        let seconds = column(&plan["stages"], "seconds");
        let seconds: Vec<_> = seconds.iter().map(|seconds| seconds.as_f64().unwrap()).collect();
        assert!(seconds.len() == 7 && seconds.iter().all(|&seconds| seconds > 0.0), "{manifest}");
        assert_eq!(plan["seconds"], seconds.iter().sum::<f64>());
    }
}
