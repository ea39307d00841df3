use serde_json::json;

use crate::lab::{Lab, artifacts_computed, column};

const METHODS: [&str; 6] =
    ["lc-nnksc", "lc-kksvd", "knn", "kernel-kmeans", "affinity-propagation", "kernel-pca"];

fn lab() -> Lab {
    let lab = Lab::with_takes(48);
    lab.append("study.toml", &format!("baselines = {:?}\n", &METHODS[1..]));
    lab
}

#[test]
fn each_baseline_reports_the_figures_that_it_has_and_leaves_ours_as_they_were() {
    let lab = lab();
    let alone = lab.run(&["--set", "evaluate.baselines=[]"]);
    let rows = &lab.run(&[])["results"];
    assert_eq!(rows[0], alone["results"][0]);
    assert_eq!(column(rows, "method"), METHODS);
    assert_eq!(column(rows, "accuracy"), [1.0; 6]);
    assert_eq!(column(rows, "converged"), [true; 6]);
    let has = |name| {
        column(rows, name).iter().map(|value| u8::from(!value.is_null())).collect::<Vec<_>>()
    };
    assert_eq!(has("reconstruction_error"), [1, 1, 0, 0, 0, 0]);
    assert_eq!(has("worst_sp"), [1, 1, 0, 1, 1, 0]);
    assert_eq!(has("worst_ds"), [1, 1, 0, 1, 0, 0]);
    assert_eq!(rows[5]["sigma"], rows[0]["sigma"]);
}

#[test]
fn a_baseline_that_is_cut_short_says_so_in_its_row() {
    let lab = lab();
    let limit = ["--set", "baselines.max_iterations=1"];
    assert_eq!(
        column(&lab.run(&limit)["results"], "converged"),
        [true, true, true, false, false, false]
    );
    let text = lab.text(&["run", "study.toml", limit[0], limit[1]]);
    let row = text.lines().find(|line| line.starts_with("affinity-propagation")).unwrap();
    assert!(row.ends_with("did not converge"), "{text}");
}

#[test]
fn a_key_redoes_exactly_the_baselines_that_depend_on_it() {
    let lab = lab();
    lab.run(&[]);
    for (change, expected) in [
        ("model.alpha=0.5", "lc-kksvd"),
        ("model.min_gain=0", "lc-kksvd"),
        ("model.sparsity=2", "kernel-kmeans lc-kksvd"),
        ("model.restarts=2", "kernel-kmeans lc-kksvd"),
        ("model.atoms_per_class=3", "kernel-kmeans kernel-pca lc-kksvd"),
        ("gram.sigma_scale=2", "affinity-propagation kernel-kmeans kernel-pca lc-kksvd"),
        ("baselines.neighbours=1", "knn"),
        ("baselines.svm_c=2", "kernel-kmeans kernel-pca"),
        ("baselines.damping=0.75", "affinity-propagation"),
        ("baselines.max_iterations=500", "affinity-propagation kernel-kmeans kernel-pca"),
    ] {
        let report = lab.run(&["--set", change]);
        let timed = report["stages"][6]["baseline_seconds"].as_object().unwrap();
        assert_eq!(timed.keys().cloned().collect::<Vec<_>>().join(" "), expected, "{change}");
    }
    assert_eq!(artifacts_computed(&lab.run(&[]), "evaluate"), 0);
}

#[test]
fn exported_predictions_give_the_accuracy_of_the_row() {
    let lab = lab();
    lab.edit("study.toml", "repeats = 2", "repeats = 1");
    // Wrong labels, so that the methods differ.
    for take in ["00", "03", "06", "09", "12", "15", "18"] {
        lab.edit("labels.csv", &format!("{take},circle"), &format!("{take},wave"));
    }
    let accuracies = column(&lab.run(&[])["results"], "accuracy");
    assert!(accuracies.iter().any(|accuracy| accuracy != 1.0));
    for (method, accuracy) in METHODS.iter().zip(accuracies).skip(1) {
        lab.text(&["export", "study.toml", "codes", "codes.csv", "--baseline", method]);
        let mut rows = lab.rows("codes.csv");
        rows.retain(|row| row[1] == "test");
        let right = rows.iter().filter(|row| row[2] == row[3]).count();
        assert_eq!(json!(right as f64 / rows.len() as f64), accuracy, "{method}");
    }
}

#[test]
fn baselines_need_labels() {
    let message = lab().refusal(&["run", "study.toml", "--set", "data.labels=false"]);
    assert!(message.contains("study.toml, line 16: the baselines are classifiers"), "{message}");
}
