//! `compare`: where two classes differ.

use std::f64::consts::PI;
use std::ops::Range;

use nnksc_core::Seed;
use rand::RngExt;
use serde_json::{Value, json};

use crate::lab::{Lab, column};

const COMPARE: [&str; 4] = ["compare", "study.toml", "usual", "stiff"];

/// A stiff knee is 18° lower around the middle. It lies near 180°, and is written from −180° to 180°.
fn take(class: &str, person: usize, trial: usize) -> String {
    let is_stiff = class == "stiff";
    let mut random = Seed((100 * person + 2 * trial + usize::from(is_stiff)) as u64).generator();
    let frames = random.random_range(45..55);
    let lead = random.random_range(-0.08..0.08);
    let rows = (0..frames).map(|frame| {
        let time = f64::from(frame) / f64::from(frames - 1);
        let phase = time + lead * (PI * time).sin();
        let dip = f64::from(is_stiff) * 18.0 * (-((phase - 0.5) / 0.1).powi(2)).exp();
        let waves = [(2.0 * PI * phase).sin(), (2.0 * PI * phase).cos(), (3.0 * PI * phase).sin()];
        let [hip, ankle, knee] =
            waves.map(|wave| 30.0 * wave + person as f64 + random.random_range(-1.0..1.0));
        let knee = (knee - dip - 5.0).rem_euclid(360.0) - 180.0;
        format!("{},{hip:.3},{ankle:.3},{knee:.3}\n", f64::from(frame) / 50.0)
    });
    rows.fold("time,hip (deg),ankle (deg),knee (deg)\n".to_owned(), |text, row| text + &row)
}

fn lab(usual: Range<usize>, stiff: Range<usize>) -> Lab {
    let lab = Lab::empty();
    lab.write("study.toml", "data = { path = 'takes', name = '{label}_s{subject}_t{trial}.csv' }");
    for (class, people) in [("usual", usual), ("stiff", stiff)] {
        for (person, trial) in people.flat_map(|person| [(person, 0), (person, 1), (person, 2)]) {
            lab.write(&format!("takes/{class}_s{person}_t{trial}.csv"), take(class, person, trial));
        }
    }
    lab
}

fn compare(lab: &Lab, more: &[&str]) -> Value {
    lab.json(&[&COMPARE, more].concat())
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_channel_the_phase_and_the_degrees_are_named_across_the_wrap() {
    let lab = lab(0..10, 0..10);
    let result = compare(&lab, &[]);
    let found = &result["differences"][0];
    assert_eq!((&found["channel"], &found["unit"]), (&json!("knee"), &json!("deg")));
    assert!(number(&found["start"]) < 0.47 && number(&found["end"]) > 0.53, "{found}");
    assert!((number(&found["difference"]) + 18.0).abs() < 3.0, "{found}");
    assert_eq!(found["p"], 2.0 / 1024.0);
    let test = json!({"paired": 10, "unpaired": [0, 0], "permutations": 1024, "exact": true, "least_p": 2.0 / 1024.0});
    assert_eq!((&result["test"], &result["units"]), (&test, &json!("subject")));
    assert_eq!(column(&result["curves"], "channel").len(), 3);
    assert_eq!(result["curves"][2]["spread"][1].as_array().unwrap().len(), 101);
    assert_eq!((&result["timing"]["differences"], &result["warnings"]), (&json!([]), &json!([])));
    assert!((number(&result["duration"]["mean"][0]) - 1.0).abs() < 0.1);

    let text = lab.text(&COMPARE);
    let row = text.lines().find(|line| line.starts_with("knee")).unwrap();
    assert!(row.contains(" -1") && row.contains('°') && row.ends_with("0.002"), "{text}");
    assert!(text.contains("10 subjects in both classes"), "{text}");
    assert_eq!(compare(&lab, &["--threads", "1"]), result);
    assert_eq!(compare(&lab, &["--align", "linear"])["timing"], Value::Null);
    assert!(!lab.path("artifacts").exists());
}

#[test]
fn the_design_follows_who_is_in_which_class() {
    for (usual, stiff, paired, unpaired) in [(0..8, 8..16, 0, [8, 8]), (0..10, 2..13, 8, [2, 3])] {
        let result = compare(&lab(usual, stiff), &["--permutations", "1000"]);
        assert_eq!(result["test"]["paired"], paired);
        assert_eq!(result["test"]["unpaired"], json!(unpaired));
        assert_eq!(result["test"]["permutations"], 1000);
    }
    let result = compare(&lab(0..9, 0..8), &[]);
    assert!(result["warnings"][0].as_str().unwrap().ends_with("one of the classes: \"8\""));
}

#[test]
fn too_few_people_are_told_of_even_where_they_could_not_be_split() {
    for (usual, stiff, least_p) in [(0..5, 0..5, "0.062"), (0..1, 1..2, "1.000")] {
        let result = compare(&lab(usual, stiff), &[]);
        assert_eq!((&result["differences"], &result["threshold"]), (&json!([]), &Value::Null));
        let warning = result["warnings"][0].as_str().unwrap();
        assert!(warning.contains(&format!("p cannot be below {least_p}")), "{warning}");
    }
}

#[test]
fn without_several_people_each_recording_counts_and_a_warning_says_so() {
    let result = compare(&lab(0..1, 0..1), &[]);
    assert_eq!(
        (&result["units"], &result["test"]["unpaired"]),
        (&json!("recording"), &json!([3, 3]))
    );
    assert!(result["warnings"][0].as_str().unwrap().contains("says nothing of anyone else"));

    let lab = Lab::with_takes(24);
    let call = ["compare", "study.toml", "circle", "wave"];
    assert!(lab.json(&call)["warnings"][0].as_str().unwrap().starts_with("no people are named"));
    let result = lab.json(&[&call[..], &["--set", "data.group=false"]].concat());
    assert_eq!((&result["recordings"], &result["warnings"]), (&json!([8, 8]), &json!([])));
}

#[test]
fn wrong_classes_and_studies_without_curves_are_refused() {
    let lab = Lab::with_takes(9);
    let refusal = |more: &[&str]| lab.refusal(&[&["compare", "study.toml", "wave"], more].concat());
    let unknown = refusal(&["-1"]);
    assert!(unknown.contains("no class \"-1\"") && unknown.contains("\"circle\", \"shake\""));
    assert!(refusal(&["wave"]).contains("named twice"));
    assert!(refusal(&["shake", "--set", "data.labels=false"]).contains("no labels"));
    lab.text(&["export", "study.toml", "distances", "shared.parquet"]);
    lab.write("study.toml", "distance.import = 'shared.parquet'");
    assert!(refusal(&["shake"]).contains("no curves"));
}
