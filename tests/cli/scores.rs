//! The scores that a paper reports, their tests, and their exports.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::lab::{Lab, column, figure, fresh_stages, pairs_computed, sets, take};

const PEOPLE: usize = 6;
const TAKES_EACH: usize = 6;
const MANIFEST: &str = "data = { path = 'takes', labels = 'labels.csv' }\n";

/// `describe` gives a take's number, whose remainder by 3 is its movement, and its label.
fn people(describe: impl Fn(usize, usize) -> (usize, &'static str)) -> Lab {
    let lab = Lab::empty();
    let mut labels = "id,label,subject\n".to_owned();
    for position in 0..PEOPLE * TAKES_EACH {
        let person = position / TAKES_EACH;
        let (number, label) = describe(person, position);
        lab.write(&format!("takes/{position:02}.csv"), take(number));
        labels += &format!("{position:02},{label},p{person}\n");
    }
    lab.write("labels.csv", labels);
    lab.write("study.toml", MANIFEST);
    lab
}

/// Everyone makes three movements. Two takes have a wrong label.
fn learnable() -> Lab {
    people(|_, position| {
        let class = if [4, 20].contains(&position) { 0 } else { position % 3 };
        (position, ["circle", "shake", "wave"][class])
    })
}

fn interval(report: &Value) -> [f64; 2] {
    serde_json::from_value(report["results"][0]["accuracy_interval"].clone()).unwrap()
}

#[test]
fn the_figures_follow_from_the_exported_predictions() {
    let lab = learnable();
    let export = ["export", "study.toml", "predictions", "tests.csv", "--set", "evaluate.folds=3"];
    let report = lab.json(&export);
    assert!(lab.read("tests.csv").starts_with("id,group,split,label,predicted,margin\n"));
    let rows = lab.rows("tests.csv");
    assert_eq!(rows.len(), PEOPLE * TAKES_EACH);
    assert!(rows.iter().all(|row| (0.0..=1.0).contains(&row[5].parse::<f64>().unwrap())));

    let share_right_by = |column: usize| -> Vec<Value> {
        let mut outcomes = BTreeMap::<&str, Vec<bool>>::new();
        rows.iter()
            .for_each(|row| outcomes.entry(&row[column]).or_default().push(row[3] == row[4]));
        let share =
            |all: Vec<bool>| all.iter().filter(|&&right| right).count() as f64 / all.len() as f64;
        outcomes.into_values().map(|all| json!(share(all))).collect()
    };
    let model = &report["results"][0];
    assert_eq!(column(&model["per_group"], "accuracy"), share_right_by(1));
    assert_eq!(column(&model["per_split"], "accuracy"), share_right_by(2));
    assert_eq!(column(&model["per_class"], "recall"), share_right_by(3));
    assert_eq!(column(&model["per_class"], "precision"), share_right_by(4));
    let recalls: f64 = share_right_by(3).iter().filter_map(Value::as_f64).sum();
    assert_eq!(figure(&report, "balanced_accuracy"), recalls / 3.0);
    assert!((figure(&report, "chance") - 14.0 / 36.0).abs() < 1e-12);
    let (accuracy, [low, high]) = (figure(&report, "accuracy"), interval(&report));
    assert!(0.5 < low && low < accuracy && accuracy < high && high < 1.0, "{low} {high}");
    assert_eq!(model["independent_units"], PEOPLE);
}

#[test]
fn a_class_that_is_never_predicted_is_named_beside_the_balanced_accuracy() {
    let lab = Lab::with_takes(0);
    let mut labels = "id,label\n".to_owned();
    // The stumbles to learn from look like nothing else, and those to test look like walks.
    for position in 0..24 {
        let is_stumble = [0, 1, 23].contains(&position);
        lab.write(
            &format!("takes/{position:02}.csv"),
            take(3 * position + usize::from(position < 2)),
        );
        labels += &format!("{position:02},{}\n", if is_stumble { "stumble" } else { "walk" });
    }
    lab.write("labels.csv", labels);
    lab.edit("study.toml", "path = \"takes\"", "train = 'takes/0*.csv'\ntest = 'takes/[12]*.csv'");
    let report = lab.run(&[]);
    assert_eq!(report["results"][0]["never_predicted"], json!(["stumble"]));
    assert_eq!(figure(&report, "balanced_accuracy"), 0.5);
    assert_eq!(figure(&report, "accuracy"), figure(&report, "chance"));
    let output = lab.call(&["run", "study.toml"]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("never predicts \"stumble\""));
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(
        text.lines().any(|line| line.starts_with("stumble") && line.ends_with("never predicted"))
    );
}

#[test]
fn a_permutation_test_finds_a_real_difference_from_the_stored_distances() {
    let lab = learnable();
    assert!(lab.run(&[])["results"][0]["p_value"].is_null());
    let shuffling = sets(&["evaluate.permutations=39"]);
    let report = lab.run(&shuffling);
    assert_eq!(figure(&report, "p_value"), 1.0 / 40.0);
    assert_eq!((fresh_stages(&report).as_str(), pairs_computed(&report)), ("evaluate", 0));
    assert_eq!(fresh_stages(&lab.run(&shuffling)), "");

    for other in ["preset=paper", "evaluate.test_groups=['p0', 'p1']", "gram.landmarks=15"] {
        let report = lab.run(&sets(&["evaluate.permutations=39", "model.restarts=1", other]));
        assert_eq!(figure(&report, "p_value"), 1.0 / 40.0, "{other}");
    }
    let refusal = lab.refusal(&["run", "study.toml", "--set", "evaluate.permutations=9999999"]);
    assert!(refusal.contains("from 0 to 1000000"), "{refusal}");
}

#[test]
fn six_people_with_a_diagnosis_each_prove_little_however_many_their_takes() {
    let lab =
        people(|person, position| (3 * position + person % 2, ["healthy", "injured"][person % 2]));
    let report = lab.run(&sets(&["evaluate.permutations=199"]));
    assert_eq!(figure(&report, "accuracy"), 1.0);
    // Of the 20 ways to label three of six people, two fit the movements.
    assert!((0.05..0.16).contains(&figure(&report, "p_value")), "{}", report["results"]);
    let [low, high] = interval(&report);
    assert!(low < 0.5 && high == 1.0, "{low}");
}

#[test]
fn each_baseline_is_tested_against_the_model_and_has_its_own_predictions() {
    let lab = learnable();
    let export = ["export", "study.toml", "predictions", "knn.csv", "--baseline", "knn"];
    assert!(lab.refusal(&export).contains("evaluate.baselines"));
    // With more neighbours than there are recordings, the vote goes to the commonest class.
    lab.append(
        "study.toml",
        "evaluate = { baselines = 'knn', folds = 6 }\nbaselines.neighbours = 99\n",
    );
    let report = lab.json(&export);
    assert!(lab.rows("knn.csv").iter().all(|row| row[4] == "circle" && row[5].is_empty()));
    assert_eq!(column(&report["results"], "p_value_against"), [Value::Null, json!("lc-nnksc")]);
    let p_value = report["results"][1]["p_value"].as_f64().unwrap();
    assert!((2.0 / 64.0..=4.0 / 64.0).contains(&p_value), "{p_value}");
}

#[test]
fn test_rows_that_copy_training_rows_are_left_out_of_every_score() {
    let lab = Lab::with_takes(0);
    // The last take copies the first. The one before it gets a wrong label.
    lab.set_takes((0..19).chain([0]));
    lab.edit("labels.csv", "18,circle", "18,wave");
    lab.edit("study.toml", "path = \"takes\"", "train = 'takes/0*.csv'\ntest = 'takes/1*.csv'");
    let report = lab.json(&["export", "study.toml", "predictions", "tests.csv"]);
    assert_eq!(figure(&report, "accuracy"), 8.0 / 9.0);
    assert_eq!(figure(&report, "accuracy_with_copies"), 0.9);
    assert!(lab.rows("tests.csv").iter().all(|row| row[0] != "19"));
    assert!(lab.text(&["run", "study.toml"]).contains("copy training rows, accuracy is 90.0%"));
}

#[test]
fn the_table_the_report_and_the_methods_give_the_same_figures() {
    let lab = learnable();
    lab.write("labels.csv", lab.read("labels.csv").replace("subject", "<b>who"));
    lab.edit("study.toml", " }", ", group = '<b>who' }");
    lab.append("study.toml", "evaluate = { folds = 3, permutations = 19, baselines = 'knn' }\n");
    let report = lab.json(&["export", "study.toml", "results", "results.csv"]);
    let [low, high] = interval(&report).map(|end| 100.0 * end);
    assert!(
        lab.read("results.csv").lines().next().unwrap().ends_with("accuracy_low,accuracy_high")
    );

    lab.text(&["export", "study.toml", "methods", "methods.txt"]);
    lab.text(&["export", "study.toml", "methods", "methods.md"]);
    lab.text(&["report", "study.toml", "--out", "page.html"]);
    let (methods, page) = (lab.read("methods.txt"), lab.read("page.html"));
    let balanced = format!("{:.1}%", 100.0 * figure(&report, "balanced_accuracy"));
    for text in [&lab.text(&["run", "study.toml"]), &methods, &page] {
        for expected in [&format!("{low:.1} to {high:.1}%"), &balanced, "0.050", "6 groups by"] {
            assert!(text.contains(expected), "no {expected} in {text}");
        }
    }
    for expected in ["36 recordings", "3-fold", "19 permutations", "Ojala, M.", "knn", "<b>who"] {
        assert!(methods.contains(expected), "no {expected} in {methods}");
    }
    assert!(!page.contains("<b>who") && lab.read("methods.md").contains("\\<b\\>who"));
}

#[test]
fn the_methods_tell_only_of_what_the_run_did() {
    let lab = Lab::with_takes(12);
    let export = ["export", "study.toml", "methods", "methods.txt"];
    let keys =
        ["data.labels=false", "segment={by='window', length='10 frames'}", "distance.radius=4"];
    lab.text(&[&export[..], &sets(&keys)].concat());
    let methods = lab.read("methods.txt");
    for expected in ["length of 10 frames", "radius 4", "2 random splits", "Hosseini, B."] {
        assert!(methods.contains(expected), "no {expected} in {methods}");
    }
    assert!(["Accuracy", "Ojala", "Korn"].iter().all(|absent| !methods.contains(absent)));
}
