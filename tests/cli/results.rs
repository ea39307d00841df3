use ndarray::{Array2, s};

use crate::lab::{Lab, figure, shipped};

#[test]
fn the_shipped_pipelines_learn_pure_atoms_that_classify() {
    let lab = Lab::empty();
    for name in ["basic-motions", "japanese-vowels", "exercises", "shared/study"] {
        let report = lab.json(&["run", &shipped(&format!("pipelines/{name}.toml"))]);
        assert_eq!(report["results"][0]["method"], "lc-nnksc");
        assert!(
            figure(&report, "accuracy") > 0.93 && figure(&report, "worst_ds") > 0.99,
            "{report}"
        );
    }
}

/// If this fails, raise the `REVISION` of the stage that changed before updating the figures.
#[test]
fn the_figures_of_a_small_study_are_pinned() {
    let lab = Lab::with_takes(36);
    lab.write("study.toml", crate::lab::PAPER);
    let report = lab.run(&[]);
    let names = [
        "sigma",
        "negative_eigenvalue_share",
        "tune_reconstruction_error",
        "reconstruction_error",
        "atoms",
    ];
    assert_pinned(&report, names, [58.72691, 0.000271688, 0.064629, 0.0655625, 6.0]);
}

#[test]
fn threads_and_instruction_sets_do_not_change_a_result() {
    let lab = Lab::empty();
    let manifest = shipped("pipelines/japanese-vowels.toml");
    let run = |folder, more: &[&str]| {
        let arguments = [
            "run",
            &manifest,
            "--set",
            "evaluate.repeats=2",
            "--set",
            "evaluate.baselines=all",
            "--artifacts",
            folder,
        ];
        lab.json(&[&arguments, more].concat())["results"].take()
    };
    let expected = run("one", &["--threads", "1"]);
    assert_eq!(run("two", &["--threads", "2", "--simd", "scalar"]), expected);
    assert_eq!(run("seven", &["--threads", "7"]), expected);
    assert_eq!(run("seven", &["--threads", "3", "--force", "evaluate"]), expected);
}

#[test]
fn a_copy_is_never_tested_against_its_original() {
    let lab = Lab::with_takes(0);
    lab.set_takes((0..12).chain(0..12));
    lab.text(&["export", "study.toml", "codes", "codes.csv"]);
    let codes = lab.read("codes.csv");
    let roles: Vec<_> = codes.lines().skip(1).map(|line| line.split(',').nth(1)).collect();
    assert_eq!(roles[..12], roles[12..]);
    assert!(roles.contains(&Some("test")));
}

#[test]
fn unlabelled_recordings_give_an_unsupervised_model() {
    let lab = Lab::with_takes(30);
    lab.edit("study.toml", "labels = \"labels.csv\"", "");
    let report = lab.run(&["--set", "model.atoms=3"]);
    let row = &report["results"][0];
    assert_eq!(row["method"], "nnksc");
    assert!(row["accuracy"].is_null() && row["worst_ds"].is_null());
    assert!(figure(&report, "reconstruction_error") < 0.1 && figure(&report, "atoms") == 3.0);
}

#[test]
fn the_smallest_studies_still_run() {
    let two_to_train = Lab::with_takes(4).run(&["--set", "data.labels=false"]);
    assert_eq!(figure(&two_to_train, "atoms"), 2.0);
    assert_eq!(Lab::with_takes(1).matrix("distances", &[]), Array2::<f64>::zeros((1, 1)));

    let lab = Lab::with_takes(9);
    assert_eq!(figure(&lab.run(&[]), "accuracy"), 1.0);
    lab.edit(
        "study.toml",
        "path = \"takes\"",
        "train = \"takes/0[0-2].csv\"\ntest = \"takes/0[3-8].csv\"",
    );
    assert_eq!(figure(&lab.run(&[]), "accuracy"), 1.0);
}

#[test]
fn a_training_that_is_cut_short_says_so() {
    let lab = Lab::with_takes(12);
    assert_eq!(lab.run(&[])["results"][0]["converged"], true);
    assert_eq!(lab.run(&["--set", "model.max_iterations=1"])["results"][0]["converged"], false);
    assert!(
        lab.text(&["run", "study.toml", "--set", "model.max_iterations=1"])
            .contains("did not converge")
    );
}

fn basic_motions() -> Lab {
    let lab = Lab::empty();
    let [train, test] =
        ["TRAIN", "TEST"].map(|half| shipped(&format!("data/BasicMotions/BasicMotions_{half}.ts")));
    lab.write("study.toml", format!("[data]\ntrain = '{train}'\ntest = '{test}'\n"));
    lab
}

#[test]
fn warping_matters_to_the_nearest_neighbour() {
    let lab = basic_motions();
    lab.text(&["export", "study.toml", "segments", "segments.csv"]);
    let segments = lab.read("segments.csv");
    let labels: Vec<_> = segments.lines().skip(1).map(|line| line.rsplit(',').next()).collect();
    let right = |distances: Array2<f64>| {
        let is_right = |&test: &usize| {
            let row = distances.slice(s![test, ..40]);
            labels[(0..40).min_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap()] == labels[test]
        };
        (40..80).filter(is_right).count()
    };
    assert_eq!(right(lab.matrix("distances", &["--set", "distance.radius=0"])), 24);
    assert_eq!(right(lab.matrix("distances", &["--set", "distance.radius=none"])), 39);
}

#[test]
fn a_sigma_that_makes_the_kernel_the_identity_is_refused() {
    let message = basic_motions().refusal(&["run", "study.toml", "--set", "gram.sigma=0.001"]);
    assert!(
        message.contains("σ = 0.001 is so small") && message.contains("the typical distance is"),
        "{message}"
    );
}

/// If this fails after a change to the default model, raise the `REVISION` of each stage whose
/// output has changed, and then pin the new figures.
#[test]
fn the_figures_of_the_default_model_are_pinned() {
    let manifest = shipped("pipelines/japanese-vowels.toml");
    let report = Lab::empty().json(&["run", &manifest]);
    let names = [
        "sigma",
        "tune_reconstruction_error",
        "reconstruction_error",
        "atoms",
        "atoms_per_code",
        "accuracy",
    ];
    assert_pinned(&report, names, [4.003816, 0.3682455, 0.3585651, 135.0, 7.735135, 0.9864865]);
    assert_eq!(report["data"]["views"].as_array().unwrap().len(), 2);
}

/// Long recordings are thinned, and many get landmarks. Neither happens to the vowels.
#[test]
fn the_figures_of_the_default_model_on_long_recordings_and_landmarks_are_pinned() {
    let lab = crate::cutting::long_takes(12);
    let report = lab.run(&["--set", "gram.landmarks=10"]);
    assert_pinned(&report, ["sigma", "reconstruction_error", "atoms"], [3.479068, 0.04395696, 5.0]);
}

/// The last bits of a figure depend on the processor, so it need only be near its pinned value.
#[track_caller]
fn assert_pinned<const N: usize>(report: &serde_json::Value, names: [&str; N], pinned: [f64; N]) {
    let found = names.map(|name| figure(report, name));
    assert!(found.iter().zip(pinned).all(|(a, b)| (a - b).abs() < 1e-4 * b), "{found:?}");
}
