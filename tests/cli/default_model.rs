//! What the default model sees beside shape, what it says of that, and how it is shared.

use std::f64::consts::TAU;

use nnksc_core::Seed;
use rand::RngExt;
use serde_json::Value;

use crate::lab::{Lab, figure, fresh_stages, pairs_computed};

const RATE: f64 = 100.0;
const FIXED: &str =
    "[data]\ntrain = \"takes/[01]*\"\ntest = \"takes/[23]*\"\nlabels = \"labels.csv\"\n";

/// Forty takes of slow, random motion in x and y. In every second one, `change` alters it.
fn study(frames: usize, change: impl Fn(&mut Vec<[f64; 2]>, f64)) -> Lab {
    let lab = Lab::empty();
    let mut labels = "id,label\n".to_owned();
    for take in 0..40 {
        let mut random = Seed(take).generator();
        let waves = [0; 2].map(|_| [0.2..0.5, 0.0..TAU].map(|range| random.random_range(range)));
        let mut values = Vec::from_iter((0..frames).map(|frame| {
            let wave = |[hertz, phase]: [f64; 2]| (TAU * hertz * frame as f64 / RATE + phase).sin();
            waves.map(wave)
        }));
        if take % 2 == 1 {
            change(&mut values, random.random());
        }
        let rows = values.iter().enumerate().map(|(frame, values)| {
            let [x, y] = values.map(|value| value + random.random_range(-0.05..0.05));
            format!("{},{x:.4},{y:.4}\n", frame as f64 / RATE)
        });
        lab.write(
            &format!("takes/{take:02}.csv"),
            rows.fold("time,x,y\n".to_owned(), |text, row| text + &row),
        );
        labels += &format!("{take:02},{}\n", ["plain", "changed"][take as usize % 2]);
    }
    lab.write("labels.csv", labels);
    lab.write("study.toml", FIXED);
    lab
}

fn shake(values: &mut [[f64; 2]], hertz: f64, phase: f64) {
    for (frame, [_, y]) in values.iter_mut().enumerate() {
        *y += 0.2 * (TAU * (hertz * frame as f64 / RATE + phase)).sin();
    }
}

fn share(report: &Value, of: &str, name: &str) -> f64 {
    report["chosen"][0][of][name].as_f64().unwrap()
}

#[test]
fn a_tremor_is_seen_and_its_channel_and_band_are_named() {
    let lab = study(1000, |values, phase| shake(values, 6.0, phase));
    let report = lab.run(&[]);
    assert_eq!(figure(&report, "accuracy"), 1.0);
    assert!(share(&report, "channels", "y") > 0.6 && share(&report, "views", "shape") < 0.1);
    let band = &report["chosen"][0]["band"];
    let [low, high] = ["low", "high"].map(|end| band[end].as_f64().unwrap());
    assert!(band["unit"] == "Hz" && low < 6.0 && 6.0 < high, "{band}");
    assert!(lab.text(&["run", "study.toml"]).contains(" Hz in y"));

    lab.text(&["export", "study.toml", "model", "m.nnksc"]);
    assert_eq!(lab.json(&["inspect", "m.nnksc"])["models"][0]["grounds"]["band"], *band);
}

#[test]
fn an_impact_is_seen_wherever_it_falls() {
    let lab = study(600, |values, place| {
        let frame = 50 + (500.0 * place) as usize;
        values[frame][0] += 5.0;
        values[frame + 1][0] -= 5.0;
    });
    assert_eq!(figure(&lab.run(&[]), "accuracy"), 1.0);
}

#[test]
fn the_same_movement_at_half_the_pace_is_another() {
    let lab =
        study(150, |values, _| *values = values.iter().flat_map(|&frame| [frame; 2]).collect());
    let report = lab.run(&[]);
    assert_eq!(figure(&report, "accuracy"), 1.0);
    assert!(share(&report, "views", "duration") > share(&report, "views", "shape"));
}

#[test]
fn a_kind_that_training_never_saw_is_unknown() {
    let lab = Lab::with_takes(90);
    let labels = lab.read("labels.csv");
    let known = labels.lines().enumerate().filter(|(line, _)| *line == 0 || line % 3 != 0);
    lab.write("labels.csv", known.fold(String::new(), |text, (_, line)| text + line + "\n"));
    for number in 0..90 {
        let folder = match (number % 3, number < 60) {
            (2, _) => "novel",
            (_, false) => "later",
            _ => continue,
        };
        let name = format!("{number:02}.csv");
        lab.write(&format!("{folder}/{name}"), lab.read(&format!("takes/{name}")));
        std::fs::remove_file(lab.path(&format!("takes/{name}"))).unwrap();
    }
    lab.write("study.toml", "[data]\npath = \"takes\"\nlabels = \"labels.csv\"\n");
    lab.text(&["export", "study.toml", "model", "m.nnksc", "--split", "all"]);
    let unknown = |folder: &str| {
        let found = lab.json(&["predict", "m.nnksc", folder]);
        let predictions = found["predictions"].as_array().unwrap();
        let is_remote =
            |prediction: &&Value| prediction["strangeness"].as_f64() > found["threshold"].as_f64();
        assert!(
            predictions.iter().filter(is_remote).all(|prediction| prediction["label"].is_null())
        );
        predictions.iter().filter(is_remote).count()
    };
    assert!(unknown("novel") >= 28 && unknown("later") <= 2);
}

#[test]
fn a_new_alpha_repeats_nothing_upstream() {
    let lab = study(60, |values, phase| shake(values, 10.0, phase));
    lab.run(&[]);
    let report = lab.run(&["--set", "model.alpha=0.5"]);
    assert_eq!(fresh_stages(&report), "train evaluate");
    assert_eq!(crate::lab::artifacts_computed(&report, "evaluate"), 1);
}

/// Runs a shared file alone. Gives the report, and whether it said that results differ.
fn as_colleague(lab: &Lab, file: &str) -> (Value, bool) {
    lab.write("alone.toml", format!("[distance]\nimport = \"{file}\"\n[evaluate]\nrepeats = 1\n"));
    let output = lab.call(&["run", "alone.toml", "--json", "--artifacts", "alone"]);
    let says_so = String::from_utf8_lossy(&output.stderr).contains("results differ");
    (serde_json::from_slice(&output.stdout).unwrap(), says_so)
}

#[test]
fn under_a_fixed_split_a_file_without_recordings_gives_the_same_model() {
    let lab = study(60, |values, phase| shake(values, 10.0, phase));
    let original = lab.run(&[]);
    lab.text(&["export", "study.toml", "distances", "d.parquet"]);
    let (alone, says_so) = as_colleague(&lab, "d.parquet");
    assert!(!says_so && figure(&alone, "accuracy") == figure(&original, "accuracy"));
    let [theirs, ours] = [&alone, &original].map(|report| figure(report, "reconstruction_error"));
    assert!((theirs - ours).abs() < 1e-5);

    lab.text(&["export", "alone.toml", "model", "m.nnksc"]);
    let found = lab.json(&["predict", "m.nnksc", "d.parquet"]);
    assert_eq!(found["predictions"][39]["best_label"], "changed");
}

#[test]
fn under_random_splits_a_file_says_that_it_differs_unless_it_holds_the_recordings() {
    let lab = study(60, |values, phase| shake(values, 10.0, phase));
    lab.write(
        "study.toml",
        "[data]\npath = \"takes\"\nlabels = \"labels.csv\"\n[evaluate]\nrepeats = 1\n",
    );
    let original = lab.run(&[]);
    let export = |more: &[&str]| {
        let exported = lab.json(&[&["export", "study.toml", "distances"], more].concat());
        exported["notes"][0].as_str().unwrap().to_owned()
    };
    assert!(export(&["bare.parquet"]).contains("will differ"));
    let (bare, says_so) = as_colleague(&lab, "bare.parquet");
    assert!(says_so && figure(&bare, "accuracy") >= 0.9);
    let beside = lab.run(&["--set", "distance.import=bare.parquet", "--artifacts", "beside"]);
    assert_eq!((pairs_computed(&beside), &beside["results"]), (0, &original["results"]));

    assert!(export(&["whole.parquet", "--with-recordings"]).contains("recordings in full"));
    let (whole, says_so) = as_colleague(&lab, "whole.parquet");
    assert!(!says_so && whole["results"] == original["results"]);
    let predictions = ["study.toml", "alone.toml"].map(|manifest| {
        lab.text(&["export", manifest, "model", "m.nnksc"]);
        lab.json(&["predict", "m.nnksc", "takes/07.csv"])["predictions"].take()
    });
    assert_eq!(predictions[0], predictions[1]);
}
