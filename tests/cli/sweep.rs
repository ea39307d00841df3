use serde_json::{Value, json};

use crate::lab::{Lab, artifacts_computed, column, fresh_stages, pairs_computed, wait_for};

/// Twelve points. 2α + β takes five values, so with T they need ten trainings for each split.
const GRID: &str = "\
[sweep]
\"model.alpha\" = [0.1, 0.2, 1]
\"model.beta\" = [0.3, 0.5]
\"model.sparsity\" = [1, 3]
";

fn lab(grid: &str) -> Lab {
    let lab = Lab::with_takes(30);
    lab.append("study.toml", grid);
    lab
}

fn sweep(lab: &Lab, more: &[&str]) -> Value {
    lab.json(&[&["sweep", "study.toml"], more].concat())
}

/// Runs each point on its own, in a cache that the sweep has not touched.
fn assert_each_point_is_a_plain_run(lab: &Lab, report: &Value) {
    for rows in report["results"].as_array().unwrap().chunk_by(|a, b| a["rank"] == b["rank"]) {
        let settings = rows[0]["settings"].as_object().unwrap().iter();
        let settings: Vec<_> =
            settings.map(|(key, value)| format!("--set={key}={value}")).collect();
        let arguments: Vec<_> =
            settings.iter().map(String::as_str).chain(["--artifacts=plain"]).collect();
        let mut rows = rows.to_vec();
        for row in &mut rows {
            row.as_object_mut().unwrap().retain(|key, _| key != "rank" && key != "settings");
        }
        assert_eq!(json!(rows), lab.run(&arguments)["results"], "{settings:?}");
    }
}

#[test]
fn points_share_their_work_and_each_equals_a_plain_run() {
    let lab = lab(&format!("baselines = ['knn', 'lc-kksvd']\n{GRID}"));
    let report = sweep(&lab, &[]);
    assert_eq!(
        (report["points"].as_u64(), column(&report["results"], "rank").len()),
        (Some(12), 36)
    );
    assert_eq!(pairs_computed(&report), 435);
    let computed = ["gram", "train", "evaluate"].map(|stage| artifacts_computed(&report, stage));
    assert_eq!(computed, [2, 20, 20 + 20 + 2]);
    assert_eq!(column(&report["headline"], "method"), ["lc-nnksc", "knn", "lc-kksvd"]);
    assert_each_point_is_a_plain_run(&lab, &report);

    let rows = report["results"].as_array().unwrap().iter().step_by(3);
    let scores = rows.map(|row| {
        (-row["tune_accuracy"].as_f64().unwrap(), row["tune_reconstruction_error"].as_f64())
    });
    assert!(scores.is_sorted());
}

#[test]
fn any_key_can_be_swept_and_other_splits_get_their_own_headline() {
    let lab = lab(
        "[sweep]\n'distance.radius' = [2, 'none']\n'evaluate.seed' = [0, 1]\n'gram.sigma_scale' = [1, 2]",
    );
    let report = sweep(&lab, &[]);
    assert_eq!(pairs_computed(&report), 2 * 435);
    assert_each_point_is_a_plain_run(&lab, &report);
    assert_eq!(
        column(&report["headline"], "settings"),
        [0, 1].map(|seed| json!({"evaluate.seed": seed}))
    );
}

#[test]
fn a_widened_grid_computes_only_its_new_points() {
    let lab = lab(GRID);
    let first = sweep(&lab, &[]);
    let again = sweep(&lab, &[]);
    assert_eq!((fresh_stages(&again).as_str(), &again["results"]), ("", &first["results"]));
    let wider = sweep(&lab, &["--set", "sweep.model.sparsity=[1, 2, 3]"]);
    assert_eq!(
        (fresh_stages(&wider).as_str(), artifacts_computed(&wider, "train")),
        ("train evaluate", 10)
    );
}

#[test]
fn a_sweep_that_is_killed_resumes_where_it_stopped() {
    let lab = lab(GRID);
    lab.edit("study.toml", "restarts = 3", "restarts = 400");
    let mut child = lab.spawn(&["sweep", "study.toml", "--threads", "1"]);
    let trained = || lab.artifacts("artifacts/train").len() as u64;
    wait_for(&mut child, || trained() >= 2);
    child.kill().unwrap();
    child.wait().unwrap();
    let kept = trained();

    let resumed = sweep(&lab, &[]);
    assert!(kept >= 2);
    assert_eq!((artifacts_computed(&resumed, "train"), pairs_computed(&resumed)), (20 - kept, 0));
    assert_eq!(resumed["results"], sweep(&lab, &["--artifacts", "cold"])["results"]);
}

#[test]
fn the_results_are_printed_and_exported_with_their_settings() {
    let lab = lab("[sweep]\n'model.alpha' = [1, 0.5]\n'distance.radius' = [2, 'none']");
    let text = lab.text(&["sweep", "study.toml", "--out", "grid.csv"]);
    assert!(text.contains("rank   model.alpha   distance.radius   tune accuracy"), "{text}");
    assert!(text.contains("To report: "), "{text}");
    assert!(
        lab.read("grid.csv")
            .starts_with("rank,model.alpha,distance.radius,method,splits,accuracy,")
    );
    let mut points: Vec<_> = lab.rows("grid.csv").iter().map(|row| row[1..3].join(" ")).collect();
    points.sort();
    assert_eq!(points, ["0.5 2", "0.5 none", "1.0 2", "1.0 none"]);
    lab.text(&["sweep", "study.toml", "--out", "grid.parquet"]);
    assert!(std::fs::read(lab.path("grid.parquet")).unwrap().starts_with(b"PAR1"));
}

#[test]
fn a_fault_in_the_last_point_is_found_before_any_work() {
    for (grid, out, expected) in [
        ("'evaluate.folds' = [2, 31]", "out.csv", "study.toml, line 17: the data have 30 distinct"),
        (
            "'model.atoms' = ['none', 3]",
            "out.csv",
            "study.toml, line 17: model.atoms is for data without",
        ),
        ("'model.alpha' = [1, 2]", "labels.csv", "this file is an input"),
    ] {
        let lab = lab(&format!("[sweep]\n{grid}"));
        let message = lab.refusal(&["sweep", "study.toml", "--out", out]);
        assert!(message.contains(expected) && !lab.path("artifacts").exists(), "{message}");
    }
}
