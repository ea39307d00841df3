//! What is chosen for named views, and that several views are cached and shared like a single one.

use serde_json::Value;

use crate::lab::{Lab, fresh_stages, pairs_computed, take};

const BARE: &str = "[data]\npath = \"takes\"\nlabels = \"labels.csv\"\n[evaluate]\nrepeats = 1\n";
const NAMED: &str = "[distance]\nviews = [\"raw-band\", \"zscore\", \"spread:x\", \"spread:y\"]\n";
const FIXED: &str =
    "[data]\ntrain = \"takes/[01]*\"\ntest = \"takes/[2-9]*\"\nlabels = \"labels.csv\"\n";

fn lab(manifest: &str) -> Lab {
    let lab = Lab::with_takes(30);
    lab.write("study.toml", manifest);
    lab
}

fn keys(report: &Value) -> Vec<&str> {
    let settings = report["chosen"][0]["settings"].as_object().into_iter().flatten();
    settings.map(|(key, _)| key.as_str()).collect()
}

#[test]
fn new_recordings_cost_only_their_own_pairs() {
    let lab = lab(BARE);
    assert_eq!(pairs_computed(&lab.run(&[])), 435);
    assert_eq!(fresh_stages(&lab.run(&[])), "");
    lab.set_takes(0..33);
    assert_eq!(lab.json(&["plan", "study.toml"])["pairs"], 93);
    let grown = lab.run(&[]);
    assert_eq!(pairs_computed(&grown), 93);
    assert_eq!(grown["results"], lab.run(&["--artifacts", "other", "--threads", "1"])["results"]);
}

#[test]
fn a_key_that_is_set_is_not_chosen() {
    let lab = lab(BARE);
    assert!(keys(&lab.run(&[])).is_empty());
    lab.append("study.toml", NAMED);
    let every_key = [
        "distance.views",
        "distance.weights",
        "gram.sigma_scale",
        "model.atom_share",
        "model.sparsity",
        "model.beta",
    ];
    assert_eq!(keys(&lab.run(&[])), every_key);
    assert_eq!(fresh_stages(&lab.run(&["--set", "model.sparsity=3"])), "train evaluate");
    lab.write("study.toml", BARE);
    let set = lab.run(&[
        "--set",
        "distance.radius=5",
        "--set",
        "model.atoms_per_class=1",
        "--set",
        "model.sparsity=1",
    ]);
    assert_eq!(keys(&set), ["gram.sigma_scale", "model.beta"]);
    assert_eq!(
        (&set["results"][0]["atoms"], &set["results"][0]["atoms_per_code"]),
        (&3.0.into(), &1.0.into())
    );
    assert!(keys(&lab.run(&["--set", "preset=paper"])).is_empty());
}

#[test]
fn exported_settings_give_the_same_model_from_another_folder() {
    let lab = lab(&format!("{FIXED}{NAMED}"));
    lab.write("kept/note.txt", "");
    lab.text(&["export", "study.toml", "settings", "kept/fixed.toml"]);
    let chosen = lab.matrix("codes", &[]);
    lab.text(&["export", "kept/fixed.toml", "codes", "again.npy"]);
    let again: ndarray::Array2<f64> = ndarray_npy::read_npy(lab.path("again.npy")).unwrap();
    assert!(again.dim() == chosen.dim() && (again - chosen).abs().iter().all(|&gap| gap < 1e-6));
}

#[test]
fn one_file_shares_every_view() {
    let lab = lab(&format!("{BARE}{NAMED}"));
    let original = lab.run(&[]);
    lab.text(&["export", "study.toml", "distances", "all.parquet"]);
    lab.write("alone.toml", "[distance]\nimport = \"all.parquet\"\n[evaluate]\nrepeats = 1\n");
    let alone = lab.json(&["run", "alone.toml", "--artifacts", "alone"]);
    let beside = lab.run(&["--set", "distance.import=all.parquet", "--artifacts", "beside"]);
    for other in [alone, beside] {
        assert_eq!((pairs_computed(&other), &other["results"]), (0, &original["results"]));
    }
    assert!(lab.refusal(&["export", "study.toml", "distances", "all.npy"]).contains("--view"));
    // These takes are too short to be thinned.
    let named = lab.matrix("distances", &["--view", "zscore"]);
    lab.write("study.toml", BARE);
    assert_eq!(named, lab.matrix("distances", &["--set", "distance.normalize=zscore"]));
    let view =
        ["--view", "zscore", "--set", "distance.import=all.parquet", "--artifacts", "picked"];
    assert_eq!(named, lab.matrix("distances", &view));
    assert!(
        lab.refusal(&["export", "study.toml", "distances", "a.npy", "--view", "zscore:z"])
            .contains("no view")
    );
}

#[test]
fn test_recordings_sway_no_choice_and_skip_unused_views() {
    let lab = lab(FIXED);
    let before = lab.run(&[]);
    assert_eq!(pairs_computed(&before), 190 + 200);
    lab.write("takes/29.csv", take(1000));
    let after = lab.run(&[]);
    assert_eq!(
        (fresh_stages(&after).as_str(), &after["chosen"]),
        ("ingest segment distance evaluate", &before["chosen"])
    );

    let views = ["--set", "distance.views=[\"raw\", \"spread\"]", "--artifacts", "few"];
    lab.run(&[&views[..], &["--set", "distance.weights=[1, 0]"]].concat());
    assert_eq!(
        pairs_computed(&lab.run(&[&views[..], &["--set", "distance.weights=[1, 1]"]].concat())),
        200
    );
}

#[test]
fn single_precision_is_close_cached_apart_and_kept_by_a_model() {
    let lab = Lab::with_takes(24);
    let exact = lab.matrix("distances", &[]);
    let single = ["--set", "distance.precision=f32"];
    assert_eq!(pairs_computed(&lab.run(&single)), 276);
    let errors = (lab.matrix("distances", &single) - &exact).abs();
    assert!(
        errors.sum() > 0.0
            && errors.iter().zip(&exact).all(|(error, distance)| *error <= 1e-5 * distance)
    );
    assert_eq!(lab.json(&["cache", "verify", "--pairs", "1000"])["pairs_recomputed"], 552);
    lab.text(&[&["export", "study.toml", "model", "m.nnksc"], &single[..]].concat());
    lab.text(&[&["export", "study.toml", "codes", "codes.csv"], &single[..]].concat());
    let residual =
        lab.json(&["predict", "m.nnksc", "takes/00.csv"])["predictions"][0]["residual"].as_f64();
    assert!(
        (residual.unwrap() - lab.rows("codes.csv")[0][4].parse::<f64>().unwrap()).abs() < 1e-12
    );
}
