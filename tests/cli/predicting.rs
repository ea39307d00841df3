//! `predict` and `search`, with nothing but a model file.

use std::f64::consts::TAU;
use std::fs;

use nnksc_core::Seed;
use rand::RngExt;
use serde_json::{Value, json};

use crate::cutting::long_takes;
use crate::lab::{Lab, column, shipped, take};

/// A lab with `m.nnksc`, made from 30 takes and the default settings.
pub fn lab() -> Lab {
    let lab = Lab::with_takes(30);
    lab.write("study.toml", "[data]\npath = 'takes'\nlabels = 'labels.csv'\n");
    lab.text(&["export", "study.toml", "model", "m.nnksc", "--split", "all"]);
    lab
}

fn predicted(lab: &Lab, text: &str, more: &[&str]) -> Value {
    lab.write("new.csv", text);
    lab.json(&[&["predict", "m.nnksc", "new.csv"], more].concat())["predictions"][0].take()
}

/// A take, with each row of time, x and y changed.
fn changed(number: usize, header: &str, change: impl Fn(usize, [f64; 3]) -> Vec<f64>) -> String {
    let text = take(number);
    let rows = text.lines().skip(1).enumerate().map(|(frame, line)| {
        let values = Vec::from_iter(line.split(',').map(|cell| cell.parse().unwrap()));
        Vec::from_iter(change(frame, values.try_into().unwrap()).iter().map(f64::to_string))
            .join(",")
    });
    Vec::from_iter([header.to_owned()].into_iter().chain(rows)).join("\n")
}

#[test]
fn a_model_file_alone_gives_the_codes_of_the_run() {
    for (name, preset) in [("JapaneseVowels", "none"), ("BasicMotions", "paper")] {
        let lab = Lab::empty();
        let [train, test] =
            ["TRAIN", "TEST"].map(|half| shipped(&format!("data/{name}/{name}_{half}.ts")));
        lab.write(
            "study.toml",
            format!("preset = '{preset}'\n[data]\ntrain = '{train}'\ntest = '{test}'"),
        );
        lab.text(&["export", "study.toml", "codes", "codes.csv"]);
        let told =
            String::from_utf8(lab.call(&["export", "study.toml", "model", "m.nnksc"]).stderr)
                .unwrap();
        assert!(told.contains("training recordings in full"), "{told}");
        fs::remove_dir_all(lab.path("artifacts")).unwrap();
        fs::remove_file(lab.path("study.toml")).unwrap();

        let found = lab.json(&["predict", "m.nnksc", &test])["predictions"].take();
        let expected: Vec<_> =
            lab.rows("codes.csv").into_iter().filter(|row| row[1] == "test").collect();
        assert_eq!(
            column(&found, "best_label"),
            Vec::from_iter(expected.iter().map(|row| json!(row[3])))
        );
        let residuals = column(&found, "residual").into_iter().zip(&expected);
        assert!(
            residuals
                .map(|(residual, row)| residual.as_f64().unwrap() - row[4].parse::<f64>().unwrap())
                .all(|gap| gap.abs() < 1e-9)
        );
        assert!(
            10 * column(&found, "label").iter().filter(|label| label.is_null()).count()
                < expected.len()
        );
        assert!(!lab.path("artifacts").exists());
    }
}

#[test]
fn channels_are_matched_by_name_and_brought_to_the_models_rate() {
    let lab = lab();
    let plain = predicted(&lab, &take(100), &[]);
    assert_eq!((&plain["label"], &plain["atoms"][0]["label"]), (&json!("shake"), &json!("shake")));
    assert!(
        plain["margin"].as_f64().unwrap() > 0.5
            && plain["atoms"][0]["recordings"][0]["id"].is_string(),
        "{plain}"
    );
    assert_eq!(
        predicted(&lab, &changed(100, "Y,more,time,x", |_, [t, x, y]| vec![y, 7.0, t, x]), &[]),
        plain
    );

    let rows = (0..120)
        .map(|frame| f64::from(frame) / 200.0)
        .map(|t| format!("{t},{},{}\n", (2.0 * TAU * t / 0.6).sin(), (2.0 * TAU * t / 0.6).cos()));
    let fast = predicted(&lab, &format!("time,x,y\n{}", String::from_iter(rows)), &[]);
    assert_eq!((&fast["best_label"], &fast["end_frame"]), (&json!("shake"), &json!(120)));

    lab.write("new.csv", changed(100, "time,x,z", |_, row| row.into()));
    assert!(
        lab.refusal(&["predict", "m.nnksc", "new.csv"])
            .contains("new.csv: it lacks the model's \"y\"")
    );
    assert!(
        lab.refusal(&["predict", "m.nnksc", "new.csv", "--set", "model.alpha=1"])
            .contains("settled in training")
    );
}

#[test]
fn what_is_no_known_movement_is_unknown_but_has_a_best_label() {
    let lab = lab();
    let noise =
        |frame: usize, axis| Seed(frame as u64).derive(axis).generator().random_range(-1.0..1.0);
    let unknowns = [
        (changed(100, "time,x,y", |_, [t, x, y]| vec![t, 1000.0 * x, y]), "\"x\" is far outside"),
        (changed(100, "time,x,y", |_, [t, x, y]| vec![t, 1e30 * x, 1e30 * y]), "is far outside"),
        (
            changed(100, "time,x,y", |_, [t, x, y]| vec![t, x / 1000.0, y / 1000.0]),
            "moves far less",
        ),
        (
            changed(100, "time,x,y", |frame, [t, ..]| vec![t, noise(frame, 0), noise(frame, 1)]),
            "noise",
        ),
        (
            changed(100, "time,x,y", |_, [t, ..]| vec![t, 3.0 * t - 1.0, 1.0 - 3.0 * t]),
            "far from every training recording",
        ),
    ];
    for (text, reason) in unknowns {
        let found = predicted(&lab, &text, &[]);
        assert!(found["label"].is_null() && found["best_label"].is_string(), "{found}");
        assert!(found["unknown"].as_str().unwrap().contains(reason), "{found}");
        assert_eq!(predicted(&lab, &text, &["--refuse", "0"])["label"], found["best_label"]);
    }
}

#[test]
fn the_explanation_names_the_channel_and_the_phase_that_were_spoiled() {
    let lab = lab();
    let frames = take(99).lines().count() - 1;
    let spoiled = changed(99, "time,x,y", |frame, [t, x, y]| {
        vec![t, x, y - 2.0 * f64::from(5 * frame / frames == 2)]
    });
    let found = predicted(&lab, &spoiled, &["--explain"])["explanation"].take();
    assert!(
        found["channels"][0]["id"] == "y" && found["phases"][2]["weight"].as_f64().unwrap() > 0.5,
        "{found}"
    );
    let path = found["path"].as_array().unwrap();
    assert_eq!((&path[0], &path[path.len() - 1][0]), (&json!([1, 1]), &json!(frames)));
    assert!(lab.text(&["predict", "m.nnksc", "new.csv"]).contains("most in y"));
}

#[test]
fn a_long_take_is_cut_as_in_training_and_gives_a_timeline() {
    let lab = long_takes(5);
    for by in ["window", "cycles", "table"] {
        lab.text(&[
            "export",
            "study.toml",
            "model",
            "m.nnksc",
            "--set",
            &format!("segment.by={by}"),
        ]);
        let mut timeline =
            lab.json(&["predict", "m.nnksc", "takes/t2.csv", "--refuse", "0"])["timeline"].take();
        timeline.as_array_mut().unwrap().retain(|row| !row["label"].is_null());
        assert_eq!(column(&timeline, "label"), ["circle", "shake"], "{by}: {timeline}");
        assert!((timeline[1]["start_time"].as_f64().unwrap() - 8.0).abs() < 0.8, "{timeline}");
    }
    lab.write("spans.csv", "recording,start_frame,end_frame\nt2,451,800\n");
    let found =
        lab.json(&["predict", "m.nnksc", "takes/t2.csv", "--set", "segment.table=spans.csv"]);
    assert_eq!(column(&found["predictions"], "id"), ["t2@451-800"]);
}

#[test]
fn a_collection_is_coded_once_and_ranked_with_or_without_labels() {
    let lab = lab();
    // From fifteen takes without labels, the default model does not part these kinds cleanly.
    let by_shape = ["--set", "data.labels=false", "--set", "distance.views=['raw-band', 'zscore']"];
    lab.text(&[&["export", "study.toml", "model", "u.nnksc"], &by_shape[..]].concat());
    lab.set_takes(102..162);
    lab.write("takes/labels.csv", lab.read("labels.csv"));
    lab.write("query.csv", take(1000));
    for model in ["m.nnksc", "u.nnksc"] {
        let search = || lab.json(&["search", model, "query.csv", "--in", "takes", "--top", "20"]);
        let (cold, warm) = (search(), search());
        assert_eq!(
            (&cold["coded"], &warm["coded"], &warm["queries"]),
            (&json!(60), &json!(0), &cold["queries"])
        );
        let ids = column(&cold["queries"][0]["matches"], "id");
        assert!(
            ids.len() == 20
                && ids.iter().all(|id| id.as_str().unwrap().parse::<usize>().unwrap() % 3 == 1),
            "{model}: {ids:?}"
        );
    }
    let groups = column(&lab.json(&["predict", "u.nnksc", "takes"])["groups"], "ids");
    let kinds = |ids: &Value| {
        std::collections::HashSet::<_>::from_iter(
            ids.as_array()
                .unwrap()
                .iter()
                .map(|id| id.as_str().unwrap().parse::<usize>().unwrap() % 3),
        )
        .len()
    };
    assert!(groups.len() >= 3 && groups.iter().all(|ids| kinds(ids) == 1));

    lab.write("takes/00.csv", take(1000));
    let found = lab.json(&["search", "m.nnksc", "query.csv", "--in", "takes"]);
    assert!(
        (1..10).contains(&found["coded"].as_u64().unwrap())
            && found["queries"][0]["matches"][0]["id"] == "00"
    );
    assert_eq!(lab.json(&["cache", "verify"])["damaged"], json!([]));
}

#[test]
fn with_one_view_the_path_costs_what_that_views_distance_does() {
    let lab = Lab::with_takes(12);
    // The second channel is far smaller, so a path by each channel's shape would be another.
    let values = |number: usize| {
        let text = crate::lab::take(number);
        let cells =
            |line: &str| Vec::from_iter(line.split(',').map(|cell| cell.parse::<f64>().unwrap()));
        Vec::from_iter(
            text.lines()
                .skip(1)
                .map(cells)
                .map(|row| [row[1] + number as f64 / 9.0, row[2] / 20.0]),
        )
    };
    for number in 0..13 {
        let rows = values(number).into_iter().map(|[x, y]| format!("{x},{y}\n"));
        lab.write(
            &format!("takes/{number:02}.csv"),
            rows.fold("x,y\n".to_owned(), |text, row| text + &row),
        );
    }
    lab.append("labels.csv", "12,circle\n");
    lab.write(
        "study.toml",
        "data = { path = 'takes', labels = 'labels.csv' }\nmodel.atom_share = 1\n\
         distance = { normalize = 'none', radius = 3 }",
    );
    let distances = lab.matrix("distances", &[]);
    lab.text(&["export", "study.toml", "model", "m.nnksc"]);
    let found = lab.json(&["predict", "m.nnksc", "takes", "--explain"]);
    let mut compared = 0;
    for (number, found) in found["predictions"].as_array().unwrap().iter().enumerate() {
        let [member] = &found["atoms"][0]["recordings"].as_array().unwrap()[..] else { continue };
        if member["weight"] != 1.0 {
            continue;
        }
        let other: usize = member["id"].as_str().unwrap().parse().unwrap();
        let path: Vec<[usize; 2]> =
            serde_json::from_value(found["explanation"]["path"].clone()).unwrap();
        let (a, b) = (values(number), values(other));
        let step =
            |[i, j]: [usize; 2]| (0..2).map(|c| (a[i - 1][c] - b[j - 1][c]).powi(2)).sum::<f64>();
        let cost = path.into_iter().map(step).sum::<f64>().sqrt();
        assert!((cost - distances[[number, other]]).abs() < 1e-9, "{number}: {cost}");
        compared += usize::from(other != number);
    }
    assert!(compared >= 3, "{compared}");
}
