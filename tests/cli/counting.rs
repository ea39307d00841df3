//! Repetitions, with and without a model.

use std::f64::consts::PI;
use std::ops::Range;

use serde_json::{Value, json};

use crate::lab::{Lab, column, sets};
use crate::timeline_scores::{ACTIONS, CLASSES, frames_of, study_of_spans};

const RATE: f64 = 50.0;
const SQUATS: [Range<usize>; 5] = [100..200, 200..290, 290..410, 700..800, 800..930];
const DEPTHS: [f64; 5] = [90.0, 85.0, 80.0, 75.0, 70.0];
const FRAMES: usize = 1100;

fn knee_at(frame: usize) -> f64 {
    let squat = SQUATS.iter().zip(DEPTHS).find(|(squat, _)| squat.contains(&frame));
    squat.map_or(0.0, |(squat, depth)| {
        depth * (PI * (frame - squat.start) as f64 / squat.len() as f64).sin().powi(2)
    })
}

fn write_rows(lab: &Lab, name: &str, header: &str, row: impl Fn(usize) -> String) {
    lab.write(name, (0..FRAMES).fold(header.to_owned(), |text, frame| text + &row(frame) + "\n"));
}

/// `set.csv` holds the squats, and `still.csv` none.
fn squats() -> Lab {
    let lab = Lab::empty();
    for (name, size) in [("set.csv", 1.0), ("still.csv", 0.0)] {
        write_rows(&lab, name, "time,hip (deg),knee (deg)\n", |frame| {
            let knee = size * knee_at(frame);
            format!("{},{:.3},{knee:.3}", frame as f64 / RATE, knee / 2.0)
        });
    }
    lab
}

fn counts(lab: &Lab, arguments: &[&str]) -> Value {
    lab.json(&[&["count"], arguments].concat())["counts"].clone()
}

#[track_caller]
fn assert_are_the_squats(count: &Value) {
    assert_eq!(count["count"], SQUATS.len(), "{count}");
    for (repetition, squat) in count["repetitions"].as_array().unwrap().iter().zip(SQUATS) {
        let frames = frames_of(repetition);
        let error = frames.start.abs_diff(squat.start).max(frames.end.abs_diff(squat.end));
        assert!(error <= 12, "{frames:?} for {squat:?}");
    }
}

#[test]
fn each_repetition_has_its_frames_duration_and_range() {
    let lab = squats();
    let found = counts(&lab, &["set.csv", "still.csv"]);
    assert_are_the_squats(&found[0]);
    assert_eq!(found[1], json!({"id": "still", "label": null, "count": 0, "repetitions": []}));
    for (repetition, depth) in found[0]["repetitions"].as_array().unwrap().iter().zip(DEPTHS) {
        assert_eq!(repetition["channel"], "knee");
        assert!((repetition["range"].as_f64().unwrap() - depth).abs() < 3.0, "{repetition}");
        let seconds = frames_of(repetition).len() as f64 / RATE;
        assert!((repetition["duration"].as_f64().unwrap() - seconds).abs() < 1e-9);
    }
    let text = lab.text(&["count", "set.csv", "--channel", "hip"]);
    assert!(text.contains("set: 5 repetitions") && text.contains("range of hip (deg)\n"), "{text}");
}

#[test]
fn frames_are_the_files_and_those_of_the_segments() {
    let lab = squats();
    assert_are_the_squats(&counts(&lab, &["set.csv", "--set=prepare.rate=20"])[0]);
    lab.write("study.toml", "data.path = 'set.csv'\nsegment.by = 'cycles'\n");
    lab.text(&["export", "study.toml", "segments", "segments.csv"]);
    lab.text(&["count", "set.csv", "--out", "repetitions.csv"]);
    let frames = |name: &str, first: usize| {
        Vec::from_iter(lab.rows(name).into_iter().map(|row| row[first..first + 2].to_vec()))
    };
    assert_eq!(frames("repetitions.csv", 3), frames("segments.csv", 1));
}

#[test]
fn sensors_without_headers_are_joined() {
    let lab = Lab::empty();
    write_rows(&lab, "a_knee.txt", "", |frame| format!("{:.3} 0", knee_at(frame)));
    write_rows(&lab, "a_hip.txt", "", |frame| format!("{:.5} 1", knee_at(frame) / 100.0));
    let keys = sets(&["data.name={take}_{sensor}.txt", "data.align=start"]);
    let found = counts(&lab, &[&["a_knee.txt", "a_hip.txt"], &keys[..]].concat());
    assert_eq!(found.as_array().unwrap().len(), 1);
    assert_are_the_squats(&found[0]);
    assert_eq!(found[0]["repetitions"][0]["duration"], Value::Null);
}

#[test]
fn a_rough_period_joins_left_and_right() {
    let lab = Lab::empty();
    write_rows(&lab, "steps.csv", "height\n", |frame| {
        (PI * frame as f64 / 55.0).sin().powi(2).to_string()
    });
    assert_eq!(counts(&lab, &["steps.csv"])[0]["count"], 20);
    assert_eq!(counts(&lab, &["steps.csv", "--set=segment.period=100 frames"])[0]["count"], 10);
}

#[test]
fn a_model_counts_each_class() {
    let lab = study_of_spans();
    lab.text(&["export", "study.toml", "model", "model.nnksc"]);
    let found = counts(&lab, &["takes/t0.csv", "--model", "model.nnksc"]);
    assert_eq!(column(&found, "label"), CLASSES);
    // Each class occurs twice, with three circles or nine shakes.
    assert_eq!(found[0]["count"], 6);
    // A shake is so brief that the edge of a bout can cut one off.
    assert!((17..=18).contains(&found[1]["count"].as_u64().unwrap()), "{found}");
    let first = frames_of(&found[0]["repetitions"][0]);
    assert!(first.start.abs_diff(ACTIONS[0].start) < 8, "{first:?}");
    assert!(lab.refusal(&["count", "model.nnksc", "takes/t0.csv"]).contains("--model"));
}

#[test]
fn a_bad_file_spares_the_others_and_no_input_is_replaced() {
    let lab = squats();
    lab.write("bad.csv", "time,knee\n");
    let output = lab.call(&["count", "bad.csv", "set.csv", "--json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(column(&report["failed"], "file"), ["bad.csv"]);
    assert_are_the_squats(&report["counts"][0]);

    assert!(lab.refusal(&["count", "set.csv", "--channel=ankle"]).contains("knee"));
    assert!(lab.refusal(&["count", "set.csv", "--set=model.alpha=1"]).contains("model.alpha"));
    assert!(lab.refusal(&["count", "set.csv", "--out=set.csv", "--overwrite"]).contains("set.csv"));
    for out in ["--out=none.csv", "--out=none.json", "--out=none.parquet"].repeat(2) {
        lab.text(&["count", "still.csv", out]);
    }
    assert!(lab.read("none.csv").starts_with("recording,repetition,label,start_frame"));
}
