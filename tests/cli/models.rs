//! Model files, their prototypes, and what they lend to other trainings.

use ndarray::s;
use serde_json::json;

use crate::lab::{Lab, column, figure, fresh_stages, of_a_newer_format, take};
use crate::predicting::lab;

#[test]
fn a_damaged_or_foreign_file_is_refused_with_its_cause() {
    let lab = lab();
    lab.text(&["export", "study.toml", "distances", "d.parquet"]);
    let whole = std::fs::read(lab.path("m.nnksc")).unwrap();
    let flipped = (0..whole.len()).step_by(whole.len() / 40).map(|offset| {
        let mut bytes = whole.clone();
        bytes[offset] ^= 4;
        (bytes, "model")
    });
    let (_, cache_file) = lab.artifacts("artifacts").pop_last().unwrap();
    let others = [
        (whole[..whole.len() / 2].to_vec(), "damaged"),
        (Vec::new(), "is not an nnksc model"),
        (take(0).into(), "is not an nnksc model"),
        (std::fs::read(lab.path("d.parquet")).unwrap(), "is not an nnksc model"),
        (cache_file, "is not an nnksc model"),
        (of_a_newer_format(&whole), "upgrade nnksc"),
    ];
    for (bytes, cause) in flipped.chain(others) {
        lab.write("bad.nnksc", bytes);
        let message = lab.refusal(&["predict", "bad.nnksc", "takes/00.csv"]);
        assert!(message.contains("bad.nnksc: ") && message.contains(cause), "{message}");
    }
    assert_eq!(
        lab.json(&["inspect", "m.nnksc"])["models"][0]["classes"],
        json!({"circle": 5, "shake": 5, "wave": 5})
    );
}

#[test]
fn a_model_of_a_matrix_predicts_from_rows_of_distances() {
    let lab = Lab::with_takes(24);
    let distances = lab.matrix("distances", &[]);
    lab.text(&["export", "study.toml", "distances", "d.csv"]);
    lab.text(&["export", "study.toml", "codes", "codes.csv"]);
    let expected = Vec::from_iter(lab.rows("codes.csv").iter().map(|row| json!(row[3])));
    let manifest = lab.read("study.toml").replace("path = \"takes\"", "");
    lab.write(
        "study.toml",
        manifest.replace("normalize = \"none\"", "import = 'squares.npy'\nvalues = 'squared'"),
    );
    ndarray_npy::write_npy(lab.path("squares.npy"), &distances.pow2()).unwrap();
    lab.text(&["export", "study.toml", "model", "m.nnksc"]);
    let labels = |more: &[&str]| {
        column(&lab.json(&[&["predict", "m.nnksc"], more].concat())["predictions"], "best_label")
    };
    assert_eq!(labels(&["squares.npy"]), expected);
    assert_eq!(labels(&["d.csv", "--set", "distance.values=distance"]), expected);

    ndarray_npy::write_npy(lab.path("row.npy"), &distances.row(4).pow2()).unwrap();
    lab.write(
        "row.csv",
        Vec::from_iter(distances.row(5).pow2().iter().map(f64::to_string)).join(","),
    );
    assert_eq!(labels(&["row.npy", "row.csv"]), expected[4..6]);
    ndarray_npy::write_npy(lab.path("short.npy"), &distances.slice(s![..2, ..23])).unwrap();
    assert!(
        lab.refusal(&["predict", "m.nnksc", "short.npy"]).contains("short.npy: it has 23 columns")
    );
    assert!(lab.refusal(&["export", "study.toml", "prototypes", "p.csv"]).contains("no motions"));
}

#[test]
fn a_model_of_shared_views_predicts_from_another_such_file() {
    let lab = lab();
    lab.append("study.toml", "[distance]\nviews = ['zscore', 'spread']\n");
    lab.text(&["export", "study.toml", "model", "m.nnksc", "--split", "all"]);
    lab.text(&["export", "study.toml", "distances", "d.parquet"]);
    lab.write("shared.toml", "distance.import = 'd.parquet'");
    lab.text(&["export", "shared.toml", "model", "s.nnksc", "--split", "all"]);
    lab.set_takes(0..33);
    lab.text(&["export", "study.toml", "distances", "more.parquet"]);
    let residuals =
        |model, file| column(&lab.json(&["predict", model, file])["predictions"], "residual");
    assert_eq!(residuals("s.nnksc", "more.parquet"), residuals("m.nnksc", "takes"));
}

#[test]
fn a_prototype_is_smoother_than_its_recordings_and_of_their_class() {
    let lab = lab();
    lab.text(&["export", "study.toml", "prototypes", "p.csv", "--set", "model.atoms_per_class=1"]);
    assert!(lab.read("p.csv").starts_with("atom,label,frame,time,x,y\n1,circle,1,0.0,"));
    // Without noise a take would keep to the unit circle.
    let wobble = |rows: Vec<Vec<String>>| {
        let radius = |row: &Vec<String>| {
            row[row.len() - 2].parse::<f64>().unwrap().hypot(row[row.len() - 1].parse().unwrap())
        };
        rows.iter().map(|row| (radius(row) - 1.0).abs()).sum::<f64>() / rows.len() as f64
    };
    assert!(wobble(lab.rows("p.csv")) < 0.8 * wobble(lab.rows("takes/00.csv")));
    let found = lab.json(&["predict", "m.nnksc", "p.csv", "--set", "data.id=atom"]);
    assert_eq!(column(&found["predictions"], "best_label"), ["circle", "shake", "wave"]);
    assert!(lab.refusal(&["export", "study.toml", "prototypes", "p.bvh"]).contains("no skeleton"));
    assert!(
        lab.refusal(&["export", "study.toml", "prototypes", "p.csv", "--atom", "99"])
            .contains("no atom 99")
    );
}

#[test]
fn a_warm_start_from_some_classes_is_ahead_after_one_iteration() {
    let lab = Lab::with_takes(60);
    lab.text(&["export", "study.toml", "model", "old.nnksc", "--split", "all"]);
    lab.set_takes(100..160);
    lab.edit("labels.csv", "wave", "new");
    let brief = [
        "model.max_iterations=1",
        "model.restarts=1",
        "model.start=samples",
        "evaluate.repeats=20",
    ];
    let call = |more: &[&'static str]| {
        Vec::from_iter(brief.iter().chain(more).flat_map(|&key| ["--set", key]))
    };
    let cold = lab.run(&call(&[]));
    let warm = lab.run(&call(&["model.warm_start=old.nnksc"]));
    assert_eq!(fresh_stages(&warm), "train evaluate");
    let one_class = lab.run(&call(&["model.warm_start=old.nnksc", "model.warm_classes=shake"]));
    let errors =
        [&cold, &one_class, &warm].map(|report| figure(report, "tune_reconstruction_error"));
    assert!(errors[0] > errors[1] && errors[1] > errors[2], "{errors:?}");
    let wrong = [
        vec!["run", "study.toml"],
        call(&["model.warm_start=old.nnksc", "model.warm_classes=wave"]),
    ]
    .concat();
    assert!(lab.refusal(&wrong).contains("\"wave\" is not a class of both"));
}

#[test]
fn recordings_that_are_tuned_or_tested_on_lend_nothing() {
    let lab = Lab::with_takes(36);
    lab.write("lender.toml", "data = { path = 'takes/[23]*', labels = 'labels.csv' }");
    lab.text(&["export", "lender.toml", "model", "old.nnksc", "--split", "all"]);
    let fixed = [
        "--set",
        "data.train=takes/[01]*",
        "--set",
        "data.test=takes/[23]*",
        "--set",
        "model.start=samples",
        "--set",
        "model.restarts=1",
    ];
    let cold = lab.run(&fixed);
    let warm = lab.run(&[&fixed[..], &["--set", "model.warm_start=old.nnksc"]].concat());
    assert_eq!(
        (fresh_stages(&warm).as_str(), &warm["results"]),
        ("train evaluate", &cold["results"])
    );
}
