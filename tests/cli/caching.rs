use std::fs;

use crate::lab::{Lab, fresh_stages, pairs_computed, take};

const EVERY_STAGE: &str = "ingest segment distance split gram train evaluate";

#[test]
fn a_second_run_computes_nothing_and_gives_the_same_results() {
    let lab = Lab::with_takes(24);
    let cold = lab.run(&[]);
    assert_eq!((fresh_stages(&cold).as_str(), pairs_computed(&cold)), (EVERY_STAGE, 276));
    let cache = lab.files("artifacts");

    lab.edit("study.toml", "[model]", "# a comment\n[model]\nbeta = 1");
    let warm = lab.run(&[]);
    assert_eq!((fresh_stages(&warm).as_str(), pairs_computed(&warm)), ("", 0));
    assert_eq!(warm["results"], cold["results"]);
    assert_eq!(lab.files("artifacts"), cache);
}

#[test]
fn each_key_redoes_its_own_stage_and_those_after_it() {
    let lab = Lab::with_takes(24);
    lab.run(&[]);
    let (distances, training) = ("distance gram train evaluate", "train evaluate");
    for (change, expected) in [
        ("data.rate=10", "ingest segment"),
        ("data.labels=false", "split gram train evaluate"),
        ("distance.normalize=zscore", distances),
        ("distance.warping=independent", distances),
        ("distance.radius=3", distances),
        ("gram.sigma=20", "gram train evaluate"),
        ("gram.sigma_scale=0.5", "gram train evaluate"),
        ("model.alpha=0.5", training),
        ("model.beta=0.5", training),
        ("model.sparsity=2", training),
        ("model.min_gain=0", training),
        ("model.atoms_per_class=1", training),
        ("model.lambda=0.2", training),
        ("model.shrink_own_class=true", training),
        ("model.max_iterations=2", training),
        ("model.restarts=2", training),
        ("model.label_rule=nearest-one", training),
        ("evaluate.seed=1", "split gram train evaluate"),
        ("evaluate.repeats=1", "split"),
        ("evaluate.folds=3", "split gram train evaluate"),
        ("evaluate.baselines=all", "evaluate"),
    ] {
        let plan = lab.json(&["plan", "study.toml", "--set", change]);
        assert_eq!(fresh_stages(&plan), expected, "plan with {change}");
        assert_eq!(fresh_stages(&lab.run(&["--set", change])), expected, "run with {change}");
    }
    let unlabelled = lab.run(&["--set", "data.labels=false", "--set", "model.atoms=2"]);
    assert_eq!(fresh_stages(&unlabelled), training);
    // 2 · 0.5 + 2 is the default's 2 · 1 + 1.
    assert_eq!(fresh_stages(&lab.run(&["--set", "model.alpha=0.5", "--set", "model.beta=2"])), "");
}

#[test]
fn only_new_pairs_are_computed_and_they_equal_a_cold_run() {
    let lab = Lab::with_takes(40);
    assert_eq!(pairs_computed(&lab.run(&[])), 780);
    lab.set_takes(0..45);
    let plan = lab.json(&["plan", "study.toml"]);
    assert_eq!(plan["stages"][2]["reason"], "5 new recordings: 210 pairs");
    assert_eq!(pairs_computed(&lab.run(&[])), 210);

    lab.set_takes((2..44).rev());
    lab.edit("labels.csv", "wave", "hello");
    let reused = lab.run(&[]);
    assert_eq!(pairs_computed(&reused), 0);
    assert_eq!(reused["results"], lab.run(&["--artifacts", "cold"])["results"]);
    assert_eq!(lab.matrix("distances", &[]), lab.matrix("distances", &["--artifacts", "cold"]));
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let lab = Lab::with_takes(12);
    lab.run(&[]);
    let path = lab.path("takes/03.csv");
    let modified = path.metadata().unwrap().modified().unwrap();
    lab.write("takes/03.csv", take(3).replacen(",0.", ",9.", 1));
    fs::File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
    assert_eq!(pairs_computed(&lab.run(&[])), 11);
}

#[test]
fn until_stops_and_force_redoes_one_stage() {
    let lab = Lab::with_takes(12);
    let partial = lab.run(&["--until", "distance"]);
    assert_eq!(fresh_stages(&partial), "ingest segment distance");
    assert_eq!(partial["stages"].as_array().unwrap().len(), 3);
    assert_eq!(partial["results"], serde_json::json!([]));

    let whole = lab.run(&[]);
    assert_eq!(fresh_stages(&whole), "split gram train evaluate");
    for stage in EVERY_STAGE.split(' ') {
        let forced = lab.run(&["--force", stage]);
        assert_eq!(
            (fresh_stages(&forced).as_str(), &forced["results"]),
            (stage, &whole["results"])
        );
    }
}

#[test]
fn a_study_that_changes_does_not_displace_another_studys_recordings() {
    let lab = Lab::with_takes(9);
    let other = ["--until", "segment", "--set", "data.path=takes/0[0-4].csv"];
    lab.run(&other);
    for count in 10..16 {
        lab.set_takes(0..count);
        lab.run(&["--until", "segment"]);
    }
    assert_eq!(fresh_stages(&lab.run(&other)), "");
}

#[test]
fn many_small_additions_leave_few_tiles_and_lose_no_pair() {
    let lab = Lab::with_takes(0);
    let run = |takes: std::ops::Range<usize>| {
        lab.set_takes(takes);
        pairs_computed(&lab.run(&["--until", "distance"]))
    };
    run(0..10);
    // The first two recordings leave, and their pairs must outlast every merge.
    for count in 11..=70 {
        assert_eq!(run(2..count), count as u64 - 3);
        assert!(lab.artifacts("artifacts/distance").len() <= 22);
    }
    assert_eq!(lab.matrix("distances", &[]), lab.matrix("distances", &["--artifacts", "cold"]));
    assert_eq!(run(0..10), 0);
    assert_eq!(
        ["ingest", "segment"].map(|stage| lab.artifacts(&format!("artifacts/{stage}")).len()),
        [3, 3]
    );
}

/// Keys hold each stage's revision and the digests of its inputs, so these names change when a
/// stage's output does. If this fails, raise the `REVISION` of the first stage that differs, or
/// users' caches will serve stale results. Later stages go through faer, whose last bits depend
/// on the processor; `results::the_figures_of_a_small_study_are_pinned` covers them.
#[test]
fn the_early_artifacts_are_pinned() {
    let lab = Lab::with_takes(12);
    lab.write("study.toml", crate::lab::PAPER);
    lab.run(&["--until", "gram"]);
    let names = ["ingest", "segment", "distance", "split", "gram"].map(|stage| {
        let (path, _) = lab.files(&format!("artifacts/{stage}")).pop_first().unwrap();
        path.file_stem().unwrap().to_str().unwrap()[..8].to_owned()
    });
    assert_eq!(names, ["8a56e633", "998b461c", "6c8ec243", "f184e124", "d72dfe7f"]);
}
