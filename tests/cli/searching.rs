//! Where `search` finds a query in long takes, and what it does with bad files.

use std::f64::consts::TAU;
use std::fs;
use std::ops::Range;

use nnksc_core::Seed;
use rand::RngExt;
use serde_json::{Value, json};

use crate::lab::{Lab, column, take};
use crate::predicting;

/// A table with a row for each of some frames.
fn table(header: &str, frames: Range<usize>, row: impl Fn(usize) -> Vec<f64>) -> String {
    let line = |frame| Vec::from_iter(row(frame).iter().map(f64::to_string)).join(",") + "\n";
    format!("{header}\n") + &String::from_iter(frames.map(line))
}

/// A smooth signal from -2 to 2 that does not repeat itself.
fn wave(time: f64, channel: usize) -> f64 {
    let pace = 2.0 + channel as f64;
    (pace * time).sin() + (0.618 * pace * time + 0.1 * time * time).cos()
}

fn noise(frame: usize) -> f64 {
    Seed(frame as u64).generator().random_range(-1.0..1.0)
}

fn frames_of(found: &Value) -> [u64; 2] {
    ["start_frame", "end_frame"].map(|name| found[name].as_u64().unwrap())
}

#[track_caller]
fn assert_near(found: &Value, expected: [u64; 2], slack: u64) {
    let is_near = frames_of(found).iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= slack);
    assert!(is_near, "{found}");
}

fn best(lab: &Lab, more: &[&str]) -> Value {
    lab.json(&[&["search", "query.csv", "--in", "take.csv"], more].concat())["occurrences"][0]
        .take()
}

/// A take of 20 s at 100 Hz on a clock that starts at 5 s, with its frames 701 to 800 as the query.
fn plain_lab() -> Lab {
    let lab = Lab::empty();
    let row = |frame: usize| {
        let time = frame as f64 / 100.0;
        vec![5.0 + time, wave(time, 0), wave(time, 1)]
    };
    lab.write("take.csv", table("time,a,b", 0..2000, row));
    lab.write("query.csv", table("time,a,b", 700..800, row));
    lab
}

#[test]
fn occurrences_have_their_files_frames_and_times_and_never_overlap() {
    let lab = plain_lab();
    let found = lab.json(&["search", "query.csv", "--in", "take.csv"]);
    let occurrences = found["occurrences"].as_array().unwrap();
    let first = &occurrences[0];
    assert_eq!((frames_of(first), &first["distance"]), ([701, 800], &json!(0.0)));
    assert_eq!(column(&found["occurrences"], "query"), ["query"; 10]);
    assert_eq!((&first["id"], &first["file"]), (&json!("take@701-800"), &json!("take.csv")));
    for (name, seconds) in [("start_time", 12.0), ("end_time", 13.0)] {
        assert!((first[name].as_f64().unwrap() - seconds).abs() < 1e-6, "{first}");
    }
    assert!(occurrences.iter().map(|found| found["distance"].as_f64()).is_sorted());
    let mut frames: Vec<_> = occurrences.iter().map(frames_of).collect();
    frames.sort_unstable();
    assert!(frames.array_windows().all(|[[_, end], [start, _]]| end < start), "{frames:?}");

    let text = lab.text(&["search", "query.csv", "--in", "take.csv"]);
    assert!(text.contains("701-800") && text.contains("12.00-13.00"), "{text}");
    assert!(!lab.path("artifacts").exists());

    let of_part = lab.json(&["search", "take.csv", "--frames", "701-800", "--in", "take.csv"]);
    assert_eq!(column(&of_part["occurrences"], "id"), column(&found["occurrences"], "id"));
}

#[test]
fn a_take_is_brought_to_the_querys_rate_and_channels() {
    let lab = plain_lab();
    let row = |frame: usize| {
        let time = frame as f64 / 250.0;
        vec![time, wave(time, 1), noise(frame), wave(time, 0)]
    };
    lab.write("take.csv", table("time,b,extra,a", 0..5000, row));
    assert_near(&best(&lab, &[]), [1751, 2000], 3);

    // A query with no clock is taken to have the take's rate, and the take keeps its times.
    lab.write("query.csv", table("b,extra,a", 500..700, |frame| row(frame)[1..].to_vec()));
    let found = lab.json(&["search", "query.csv", "--in", "take.csv"]);
    assert_eq!(frames_of(&found["occurrences"][0]), [501, 700]);
    assert!(found["occurrences"][0]["start_time"].is_f64());
    assert!(found["warnings"].to_string().contains("the query states no rate"));
}

#[test]
fn a_place_in_the_room_a_whole_turn_and_a_large_unit_do_not_hide_a_movement() {
    let lab = Lab::empty();
    let time = |frame: usize| frame as f64 / 100.0;
    let points = |offset: f64| {
        move |frame| Vec::from_iter((0..6).map(|channel| offset + wave(time(frame), channel)))
    };
    let header = "hand.x,hand.y,hand.z,foot.x,foot.y,foot.z";
    lab.write("take.csv", table(header, 0..2000, points(0.0)));
    lab.write("query.csv", table(header, 700..800, points(30.0)));
    assert_near(&best(&lab, &["--set", "prepare.positions=['*']"]), [701, 800], 3);

    let angles = |turns: f64| {
        move |frame| vec![turns * TAU + wave(time(frame), 0), wave(time(frame), 1) - turns * TAU]
    };
    lab.write("take.csv", table("knee (rad),hip (rad)", 0..2000, angles(0.0)));
    lab.write("query.csv", table("knee (rad),hip (rad)", 700..800, angles(1.0)));
    assert_eq!(frames_of(&best(&lab, &[])), [701, 800]);

    // The force is other noise in the query, and a million times as large as the movement.
    let mixed = |seed: usize| {
        move |frame| {
            let movement = (0..3).map(|channel| wave(time(frame), channel) / 1e3);
            Vec::from_iter(movement.chain([1e3 * noise(seed + frame)]))
        }
    };
    lab.write("take.csv", table("a (V),b (V),c (V),force (N)", 0..2000, mixed(0)));
    lab.write("query.csv", table("a (V),b (V),c (V),force (N)", 700..800, mixed(5000)));
    assert_near(&best(&lab, &[]), [701, 800], 15);
}

#[test]
fn a_model_labels_the_occurrences_in_long_takes_and_still_ranks_by_codes() {
    let lab = predicting::lab();
    lab.write("query.csv", take(1000));
    let among_short = lab.json(&["search", "m.nnksc", "query.csv", "--in", "takes"]);
    assert_eq!((&among_short["occurrences"], &among_short["takes"]), (&json!([]), &json!(0)));

    let values_of = |number: usize| {
        let text = take(number);
        let cells =
            |line: &str| Vec::from_iter(line.split(',').skip(1).flat_map(str::parse::<f64>));
        Vec::from_iter(text.lines().skip(1).map(cells))
    };
    let parts = [999, 1001, 1002, 1000, 1004, 1005, 1007].map(values_of);
    let (before, all) = (parts[..3].concat().len() as u64, parts.concat());
    let row = |frame: usize| [&[frame as f64 / 50.0], &all[frame][..]].concat();
    lab.write("takes/long.csv", table("time,x,y", 0..all.len(), row));
    let search = || lab.json(&["search", "m.nnksc", "query.csv", "--in", "takes"]);
    let (cold, warm) = (search(), search());
    let first = &cold["occurrences"][0];
    assert_eq!(frames_of(first), [before + 1, before + parts[3].len() as u64]);
    assert_eq!((&first["recording"], &cold["takes"]), (&json!("long"), &json!(1)));
    assert_eq!(first["best_label"], cold["queries"][0]["best_label"]);
    assert_eq!((&warm["occurrences"], &warm["coded"]), (&cold["occurrences"], &json!(0)));
    let similarities = column(&cold["queries"][0]["matches"], "similarity");
    assert!(similarities.len() == 10 && similarities.iter().rev().map(Value::as_f64).is_sorted());

    let frames = frames_of(first).map(|frame| frame.to_string()).join("-");
    let of_part =
        lab.json(&["search", "m.nnksc", "takes/long.csv", "--frames", &frames, "--in", "takes"]);
    assert_eq!(of_part["occurrences"][0]["id"], first["id"]);
    assert_eq!(of_part["queries"][0]["matches"], cold["queries"][0]["matches"]);
}

#[test]
fn a_search_goes_on_past_bad_files_with_or_without_a_model() {
    let lab = predicting::lab();
    lab.write("query.csv", take(1000));
    let of_model = ["search", "m.nnksc", "query.csv", "--in"];
    let without_model = ["search", "query.csv", "--in"];
    let clean = [&of_model[..], &without_model].map(|line| lab.json(&[line, &["takes"]].concat()));
    lab.write("takes/00-garbled.c3d", "no C3D");
    lab.write("takes/05-lacking.csv", take(7).replace(",y", ",other"));
    let in_part = |line: &[&str], folder: &str| {
        let output = lab.call(&[line, &[folder, "gone.csv", "--json"]].concat());
        assert_eq!(output.status.code(), Some(1));
        let found: Value = serde_json::from_slice(&output.stdout).unwrap();
        let [garbled, lacking] =
            ["00-garbled.c3d", "05-lacking.csv"].map(|name| format!("{folder}/{name}"));
        assert_eq!(column(&found["failed"], "file"), ["gone.csv", &garbled, &lacking]);
        assert!(found["warnings"].to_string().contains(&lacking), "{found}");
        found
    };
    assert_eq!(in_part(&of_model, "takes")["queries"], clean[0]["queries"]);
    let found = in_part(&without_model, "takes");
    assert_eq!(found["occurrences"], clean[1]["occurrences"]);
    assert!(found["failed"][2]["error"].as_str().unwrap().contains("lacks the query's \"y\""));

    fs::rename(lab.path("takes"), lab.path("moved")).unwrap();
    assert_eq!(in_part(&of_model, "moved")["coded"], 0);
    for line in [&of_model[..], &without_model] {
        let message = lab.refusal(&[line, &["moved/*-*"]].concat());
        assert!(message.contains("garbled.c3d") && message.contains("lacking.csv"), "{message}");
    }
}

#[test]
fn a_cached_warning_leaves_with_its_file() {
    let lab = predicting::lab();
    lab.write("takes/odd.csv", table("x,y", 0..30, |frame| vec![wave(frame as f64 / 9.0, 0), 0.0]));
    let warnings =
        || lab.json(&["search", "m.nnksc", "takes/00.csv", "--in", "takes"])["warnings"].take();
    let cold = warnings();
    assert!(cold.to_string().contains("odd") && warnings() == cold, "{cold}");
    fs::remove_file(lab.path("takes/odd.csv")).unwrap();
    assert_eq!(warnings(), json!([]));
}

#[test]
fn a_wrong_search_is_refused() {
    let lab = predicting::lab();
    for (more, problem) in [
        (&["m.nnksc"][..], "it is a model, and no query"),
        (&["takes/00.csv", "--frames", "5-500"], "it has only"),
        (
            &["takes/00.csv", "--set", "segment.by=cycles"],
            "has no part in a search without a model",
        ),
    ] {
        let message = lab.refusal(&[&["search", "--in=takes"], more].concat());
        assert!(message.contains(problem), "{message}");
    }
    let backwards = lab.call(&["search", "takes/00.csv", "--frames", "9-5", "--in", "takes"]);
    assert_eq!(backwards.status.code(), Some(2));
}
