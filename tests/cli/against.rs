//! `predict --against`: how a recording departs from a class.

use std::f64::consts::PI;
use std::ops::Range;

use nnksc_core::Seed;
use rand::RngExt;
use serde_json::Value;

use crate::lab::{Lab, shipped};

const PEOPLE: u64 = 8;
const REPETITIONS: u64 = 5;
const SECONDS: f64 = 3.0;

/// A squat of three seconds on a clock that starts at 10 s. The knee is 18° lower in `shallow`.
fn squat(person: u64, repetition: u64, rate: usize, shallow: Range<f64>) -> String {
    let mut of_person = Seed(person).generator();
    let postures: [f64; 3] = std::array::from_fn(|_| of_person.random_range(-2.0..2.0));
    let mut random = Seed(100 * person + repetition + 50).generator();
    let mut text = "time,left knee (deg),hip (deg),spine (deg)\n".to_owned();
    for frame in 0..SECONDS as usize * rate {
        let time = frame as f64 / rate as f64;
        let depth = (PI * time / SECONDS).sin().powi(2);
        let [knee, hip, spine] = [(0, 90.0), (1, 70.0), (2, 15.0)]
            .map(|(joint, range)| range * depth + postures[joint] + random.random_range(-0.7..0.7));
        let knee = knee - if shallow.contains(&time) { 18.0 } else { 0.0 };
        text += &format!("{},{knee:.3},{hip:.3},{spine:.3}\n", 10.0 + time);
    }
    text
}

/// A lab with `m.nnksc`, which has seen only correct squats.
fn with_model_of_correct_squats(keys: &str) -> Lab {
    let lab = Lab::empty();
    for (person, repetition) in
        (0..PEOPLE).flat_map(|person| (0..REPETITIONS).map(move |n| (person, n)))
    {
        lab.write(
            &format!("squats/correct/p{person}_{repetition}.csv"),
            squat(person, repetition, 30, 0.0..0.0),
        );
    }
    lab.write(
        "study.toml",
        format!("[data]\npath = 'squats'\nname = '{{label}}/p{{subject}}_*'\n{keys}"),
    );
    lab.text(&["export", "study.toml", "model", "m.nnksc", "--split", "all"]);
    lab.write("shallow.csv", squat(20, 0, 30, 1.2..1.8));
    lab
}

fn judged(lab: &Lab, file: &str) -> Value {
    lab.json(&["predict", "m.nnksc", file, "--against", "correct"])["predictions"][0].take()
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= tolerance, "{found} is not {expected}");
}

#[test]
fn a_model_of_one_class_or_of_none_names_the_channel_the_time_and_the_size() {
    for keys in ["", "labels = false", "[distance]\nnormalize = 'zscore'"] {
        let lab = with_model_of_correct_squats(keys);
        let found = judged(&lab, "shallow.csv");
        let first = &found["deviations"][0];
        assert_eq!((&first["channel"], &first["unit"]), (&"left knee".into(), &"deg".into()));
        assert_near(&first["difference"], -18.0, 4.0);
        assert_near(&first["start_frame"], 37.0, 3.0);
        assert_near(&first["end_frame"], 54.0, 3.0);
        assert!(found["conformity"].as_f64().unwrap() < 0.01, "{found}");

        let text = lab.text(&[
            "predict",
            "m.nnksc",
            "shallow.csv",
            "--against",
            "correct",
            "--out",
            "p.csv",
            "--figure",
            "f.svg",
        ]);
        assert!(
            text.contains("left knee ") && text.contains("° lower than usual, from 11."),
            "{text}"
        );
        assert!(lab.read("p.csv").lines().next().unwrap().contains("conformity"));
        assert!(
            ["left knee (deg)", "usual for correct"]
                .iter()
                .all(|text| lab.read("f.svg").contains(text))
        );
    }
}

#[test]
fn frames_and_times_are_those_of_a_file_at_another_rate_that_skips_some() {
    let lab = with_model_of_correct_squats("");
    let text = squat(20, 0, 120, 1.2..1.8);
    // Every second frame of the first second is lost, so the stretch begins 60 rows earlier.
    let kept = text.lines().enumerate().filter(|&(row, _)| row > 120 || row % 2 == 1 || row == 0);
    lab.write("fast.csv", Vec::from_iter(kept.map(|(_, line)| line)).join("\n"));
    let first = judged(&lab, "fast.csv")["deviations"][0].take();
    assert_near(&first["start_frame"], 85.0, 12.0);
    assert_near(&first["end_frame"], 156.0, 12.0);
    assert_near(&first["start_time"], 11.2, 0.1);
    assert_near(&first["end_time"], 11.8, 0.1);
}

#[test]
fn new_people_conform_as_the_model_holds_its_own_people_out() {
    let lab = with_model_of_correct_squats("");
    for person in 100..140 {
        lab.write(&format!("new/{person}.csv"), squat(person, 0, 30, 0.0..0.0));
    }
    let found = lab.json(&["predict", "m.nnksc", "new", "--against", "correct"]);
    assert_eq!(found["warnings"], serde_json::json!([]));
    let predictions = found["predictions"].as_array().unwrap();
    let flagged = predictions.iter().filter(|found| found["conformity"].as_f64().unwrap() < 0.05);
    assert!(flagged.count() <= 6, "{found}");
    let labelled = predictions.iter().filter(|found| found["label"] == "correct");
    assert!(labelled.count() >= 30, "{found}");
}

#[test]
fn what_cannot_be_judged_or_scored_is_refused_with_the_remedy() {
    let lab = with_model_of_correct_squats("");
    let message = lab.refusal(&["predict", "m.nnksc", "shallow.csv", "--against", "Correct"]);
    assert!(
        message.contains("no class \"Correct\"") && message.contains("one of \"correct\""),
        "{message}"
    );
    assert!(lab.refusal(&["run", "study.toml"]).contains("predict --against"));
    let plain = lab.json(&["predict", "m.nnksc", "shallow.csv"]);
    assert!(plain["predictions"][0].get("conformity").is_none());
}

#[test]
fn a_model_that_does_not_know_its_people_judges_and_says_so() {
    let take = shipped("tests/formats/1/takes/04.csv");
    for version in [1, 3] {
        let model = shipped(&format!("tests/formats/{version}/model.nnksc"));
        let conformity = |class| {
            let found = Lab::empty().json(&["predict", &model, &take, "--against", class]);
            let warnings = found["warnings"].to_string();
            assert!(warnings.contains("export it again") && warnings.contains("rough"), "{found}");
            found["predictions"][0]["conformity"].as_f64().unwrap()
        };
        assert!(conformity("circle") < 0.05, "{version}");
        // The first model has only two other recordings of the class, and both may be nearer to it.
        assert!(version == 1 || conformity("shake") > 0.05);
    }
}
