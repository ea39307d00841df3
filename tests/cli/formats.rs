//! Files that an earlier release wrote must keep opening. Never write these samples anew: add a
//! folder for each new format version.

use std::fs;

use serde_json::json;

use crate::lab::{Lab, figure, pairs_computed, shipped};

/// Twelve takes, the manifest that was run on them, its cache, and its exported distances.
fn version_1() -> Lab {
    let lab = Lab::empty();
    let root = std::path::PathBuf::from(shipped("tests/formats/1"));
    for (path, bytes) in lab.files(root.to_str().unwrap()) {
        lab.write(path.strip_prefix(&root).unwrap().to_str().unwrap(), bytes);
    }
    lab
}

#[test]
fn a_cache_of_version_1_is_sound_and_serves_all_its_pairs() {
    let lab = version_1();
    let verified = lab.json(&["cache", "verify"]);
    assert_eq!((&verified["files"], &verified["pairs_recomputed"]), (&json!(10), &json!(66)));
    assert_eq!(lab.json(&["cache", "list"])["shelves"].as_array().unwrap().len(), 7);
    let report = lab.run(&[]);
    assert_eq!((pairs_computed(&report), figure(&report, "accuracy")), (0, 1.0));
}

#[test]
fn a_shared_matrix_of_version_1_opens_whole() {
    let lab = version_1();
    let matrix = &lab.json(&["inspect", "shared.parquet"])["matrices"][0];
    assert_eq!(matrix["labels"], json!({"circle": 4, "shake": 4, "wave": 4}));
    assert_eq!(matrix["groups"], json!({"S1": 3, "S2": 3, "S3": 3, "S4": 3}));

    fs::remove_dir_all(lab.path("artifacts")).unwrap();
    let computed = lab.matrix("distances", &["--artifacts", "cold"]);
    let import = ["--set", "distance.import=shared.parquet"];
    assert_eq!(pairs_computed(&lab.run(&import)), 0);
    assert_eq!(lab.matrix("distances", &import), computed);
}

/// It is the default model's matrix of the takes of version 1, with its recordings.
#[test]
fn a_shared_matrix_of_version_2_gives_the_results_of_its_recordings() {
    let lab = version_1();
    lab.write("shared.parquet", fs::read(shipped("tests/formats/2/shared.parquet")).unwrap());
    lab.write("study.toml", "distance.import = 'shared.parquet'\nevaluate.repeats = 1");
    let imported = lab.run(&[]);
    assert_eq!((pairs_computed(&imported), &imported["data"]["groups"]), (0, &json!(4)));

    lab.write(
        "study.toml",
        "data = { path = 'takes', labels = 'labels.csv' }\nevaluate.repeats = 1",
    );
    let computed = lab.run(&["--artifacts", "cold"]);
    for name in ["accuracy", "reconstruction_error"] {
        assert!((figure(&imported, name) - figure(&computed, name)).abs() < 1e-6, "{name}");
    }
}

#[test]
fn a_model_of_version_1_gives_the_predictions_that_it_gave() {
    let found =
        version_1().json(&["predict", "model.nnksc", "takes/04.csv"])["predictions"][0].take();
    assert_eq!(found["best_label"], "shake");
    assert!((found["residual"].as_f64().unwrap() - 0.191947874353).abs() < 1e-9, "{found}");
    assert!((found["novelty"].as_f64().unwrap() - 0.143786186006).abs() < 1e-9, "{found}");
}

/// It was exported from the study of version 1, with `prepare.differentiate = 1`.
#[test]
fn a_model_of_version_2_gives_the_predictions_that_it_gave() {
    let (lab, model) = (version_1(), shipped("tests/formats/2/model.nnksc"));
    assert_eq!(lab.json(&["inspect", &model])["models"][0]["settings"]["prepare.differentiate"], 1);
    let found = lab.json(&["predict", &model, "takes/04.csv"])["predictions"][0].take();
    assert_eq!(found["best_label"], "shake");
    assert!((found["residual"].as_f64().unwrap() - 0.019066842084).abs() < 1e-9, "{found}");
}

/// It is the default model of all the takes of version 1.
#[test]
fn a_model_of_version_3_gives_the_predictions_that_it_gave() {
    let (lab, model) = (version_1(), shipped("tests/formats/3/model.nnksc"));
    let found = lab.json(&["predict", &model, "takes/04.csv"])["predictions"][0].take();
    assert_eq!(found["label"], "shake");
    for (name, given) in [("residual", 0.037563672), ("strangeness", 0.176263202)] {
        assert!((found[name].as_f64().unwrap() - given).abs() < 1e-5, "{found}");
    }
}

#[test]
fn an_association_model_of_version_1_gives_the_potentials_that_it_gave() {
    let found = version_1().json(&["associate", "score", "association.nnksc", "takes/05.csv"]);
    assert!((found["rows"][0]["potential"].as_f64().unwrap() - 0.023418057397).abs() < 1e-9);
}
