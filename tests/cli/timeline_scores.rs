//! Timelines of whole takes: their rows, their scores, and the files that they are written to.

use std::f64::consts::TAU;
use std::ops::Range;

use nnksc_core::Seed;
use rand::RngExt;
use serde_json::{Value, json};

use crate::lab::{Lab, artifacts_computed, column, fresh_stages, sets};

const RATE: f64 = 25.0;
const FRAMES: usize = 400;
const TAKES: usize = 6;
/// The second is what a spreadsheet would run, and XML would take for markup.
pub const CLASSES: [&str; 2] = ["circle", "=<shake> & \"stir\""];
pub const ACTIONS: [Range<usize>; 4] = [30..90, 120..180, 210..270, 300..360];
const TIMELINE: &str = "evaluate.timeline=true";

fn class_at(take: usize, frame: usize) -> Option<usize> {
    Some((take + ACTIONS.iter().position(|action| action.contains(&frame))?) % 2)
}

/// The lines of a noisy recording, below its header.
pub fn frames(seed: usize, count: usize, class_at: impl Fn(usize) -> Option<usize>) -> Vec<String> {
    let mut random = Seed(seed as u64).generator();
    let line = |frame: usize| {
        let angle = TAU * frame as f64 / 20.0;
        let values = match class_at(frame) {
            Some(0) => [angle.sin(), angle.cos()],
            Some(_) => [(3.0 * angle).sin(), 1.0],
            None => [0.0, 0.0],
        };
        let [x, y] = values.map(|value| value + random.random_range(-0.1..0.1));
        format!("{},{x:.4},{y:.4}", frame as f64 / RATE)
    };
    (0..count).map(line).collect()
}

pub fn write_take(lab: &Lab, name: &str, lines: &[String]) {
    lab.write(name, format!("time,x,y\n{}\n", lines.join("\n")));
}

fn quoted(label: &str) -> String {
    format!("\"{}\"", label.replace('"', "\"\""))
}

/// Three people have two takes each, with four actions and rest between them.
pub fn study_of_spans() -> Lab {
    let lab = Lab::empty();
    let mut table = "recording,start_frame,end_frame,label,subject\n".to_owned();
    for take in 0..TAKES {
        let lines = frames(take, FRAMES, |frame| class_at(take, frame));
        write_take(&lab, &format!("takes/t{take}.csv"), &lines);
        for Range { start, end } in ACTIONS {
            let label = quoted(CLASSES[class_at(take, start).unwrap()]);
            table += &format!("t{take},{},{end},{label},p{}\n", start + 1, take / 2);
        }
    }
    lab.write("spans.csv", table);
    lab.write("study.toml", "data.path = 'takes'\nsegment.table = 'spans.csv'\n");
    lab
}

pub fn frames_of(row: &Value) -> Range<usize> {
    let frame = |name: &str| row[name].as_u64().unwrap() as usize;
    frame("start_frame") - 1..frame("end_frame")
}

fn timeline_scores(lab: &Lab, keys: &[&str]) -> Value {
    lab.run(&sets(&[&[TIMELINE], keys].concat()))["results"][0]["timeline"].take()
}

pub fn export_model(lab: &Lab, keys: &[&str]) {
    lab.text(&[&["export", "study.toml", "model", "m.nnksc"], &sets(keys)[..]].concat());
}

/// Each frame is in one row, and each labelled row names a prediction that says the same.
#[track_caller]
fn assert_consistent(predicted: &Value) {
    let rows = predicted["timeline"].as_array().unwrap();
    assert!(rows.iter().flat_map(frames_of).eq(0..FRAMES), "{rows:?}");
    for row in rows.iter().filter(|row| !row["label"].is_null()) {
        let mut predictions = predicted["predictions"].as_array().unwrap().iter();
        let named = predictions.find(|prediction| prediction["id"] == row["prediction"]).unwrap();
        assert_eq!(named["label"], row["label"]);
        assert!(frames_of(row).any(|frame| frames_of(named).contains(&frame)));
        assert!(named["atoms"][0]["weight"].is_number() && named["explanation"].is_object());
    }
}

#[test]
fn windows_with_a_step_give_rows_that_cover_each_frame_once() {
    let lab = Lab::empty();
    for take in 0..8 {
        let lines = frames(take, 100, |_| Some(take % 2));
        write_take(&lab, &format!("takes/{}/{take}.csv", ["circle", "shake"][take % 2]), &lines);
    }
    lab.write(
        "study.toml",
        "data.path = 'takes'\nsegment = { by = 'window', length = '40 frames' }",
    );
    write_take(&lab, "new.csv", &frames(9, FRAMES, |frame| Some(frame / 200)));
    export_model(&lab, &[]);
    let predict = |step: &str| {
        let step = format!("segment.step={step} frames");
        let predicted =
            lab.json(&["predict", "m.nnksc", "new.csv", "--refuse", "0", "--set", &step]);
        assert_consistent(&predicted);
        predicted["timeline"].clone()
    };
    let rows = predict("10");
    assert_eq!(column(&rows, "label"), ["circle", "shake"]);
    assert!(frames_of(&rows[0]).end.abs_diff(200) <= 15, "{rows}");

    let rows = predict("100");
    assert_eq!((frames_of(&rows[1]), &rows[1]["label"]), (40..100, &Value::Null));
    assert_eq!((&rows[1]["segments"], &rows[1]["prediction"]), (&json!(0), &Value::Null));
}

#[test]
fn overlapping_spans_give_rows_that_do_not_overlap() {
    let lab = study_of_spans();
    export_model(&lab, &[]);
    lab.write("new.csv", "recording,start_frame,end_frame\nt0,31,130\nt0,81,180\nt0,100,120\n");
    let table = "segment.table=new.csv";
    let call = ["predict", "m.nnksc", "takes/t0.csv", "--refuse", "0", "--set", table];
    assert_consistent(&lab.json(&call));
}

#[test]
fn the_scores_are_those_of_what_predict_finds_with_the_splits_model() {
    let lab = study_of_spans();
    let protocol = "evaluate.test_groups=['p1']";
    for cutting in [&[][..], &["segment.by=window", "segment.length=1.2", "segment.step=0.4"]] {
        let keys = [&[protocol], cutting].concat();
        let scores = timeline_scores(&lab, &keys);
        export_model(&lab, &keys);
        let (mut right, mut found) = (0, 0);
        for take in [2, 3] {
            let predicted = lab.json(&["predict", "m.nnksc", &format!("takes/t{take}.csv")]);
            assert_consistent(&predicted);
            for row in predicted["timeline"].as_array().unwrap() {
                let truth = |frame| class_at(take, frame).map(|class| CLASSES[class]);
                right +=
                    frames_of(row).filter(|&frame| truth(frame) == row["label"].as_str()).count();
                found += u64::from(row["label"].is_string());
            }
        }
        assert_eq!(scores["frame_accuracy"], right as f64 / (2 * FRAMES) as f64);
        let count = |name: &str| scores[name].as_u64().unwrap();
        assert_eq!((count("takes"), count("true_events")), (2, 8));
        assert_eq!(count("hits") + count("false_alarms"), found);
        let per_minute = count("false_alarms") as f64 / (2.0 * FRAMES as f64 / RATE / 60.0);
        assert!((scores["false_alarms_per_minute"].as_f64().unwrap() - per_minute).abs() < 1e-6);
    }
}

#[test]
fn actions_that_nobody_marked_are_no_false_alarms_if_unlabelled_frames_are_unknown() {
    let lab = study_of_spans();
    // Actions follow each other without rest, and the tested person's last two go unmarked.
    let mut table = "recording,start_frame,end_frame,label,subject\n".to_owned();
    for take in 0..TAKES {
        let lines = frames(take, FRAMES, |frame| Some((take + frame / 100) % 2));
        write_take(&lab, &format!("takes/t{take}.csv"), &lines);
        let person = take / 2;
        for action in 0..if person == 1 { 2 } else { 4 } {
            let (start, label) = (100 * action, quoted(CLASSES[(take + action) % 2]));
            table += &format!("t{take},{},{},{label},p{person}\n", start + 1, start + 100);
        }
    }
    lab.write("spans.csv", table);
    let protocol = "evaluate.test_groups=['p1']";
    let idle = timeline_scores(&lab, &[protocol]);
    assert!(idle["false_alarms"].as_u64().unwrap() >= 3, "{idle}");

    let unknown = timeline_scores(&lab, &[protocol, "segment.unlabelled=unknown"]);
    assert_eq!(unknown["unlabelled_frames"], "left_out");
    assert_eq!((&unknown["true_events"], &unknown["false_alarms"]), (&json!(4), &json!(0)));
    assert!(unknown["frame_accuracy"].as_f64().unwrap() > 0.9, "{unknown}");
}

#[test]
fn a_files_own_labels_do_not_help_to_find_its_timeline() {
    let lab = Lab::empty();
    for take in 0..TAKES {
        // The motion is the same throughout, so only the column could tell where a span ends.
        let lines = frames(take, FRAMES, |_| None).into_iter().enumerate();
        let lines = lines
            .map(|(frame, line)| format!("{line},{}\n", ["a", "b"][(frame + 7 * take) / 45 % 2]));
        lab.write(
            &format!("takes/t{take}.csv"),
            format!("time,x,y,label\n{}", String::from_iter(lines)),
        );
    }
    lab.write("study.toml", "data.path = 'takes'\nsegment.by = 'table'\nevaluate.folds = 2");
    let scores = timeline_scores(&lab, &[]);
    assert_eq!(scores["takes"], TAKES);
    assert_ne!(scores["start_error_frames"], 0.0, "{scores}");
}

#[test]
fn found_timelines_are_cached_until_a_frame_between_the_spans_changes() {
    let lab = study_of_spans();
    lab.run(&[]);
    let first = lab.run(&sets(&[TIMELINE]));
    assert_eq!(
        (fresh_stages(&first).as_str(), artifacts_computed(&first, "evaluate")),
        ("evaluate", 3)
    );
    let again = lab.run(&sets(&[TIMELINE]));
    assert_eq!((fresh_stages(&again).as_str(), &again["results"]), ("", &first["results"]));
    assert_eq!(fresh_stages(&lab.json(&["plan", "study.toml", "--set", TIMELINE])), "");
    let cold = lab.run(&["--set", TIMELINE, "--threads", "1", "--artifacts", "other"]);
    assert_eq!(cold["results"], first["results"]);

    let mut lines = frames(0, FRAMES, |frame| class_at(0, frame));
    lines[5] = format!("{},0.2,0.2", 5.0 / RATE);
    write_take(&lab, "takes/t0.csv", &lines);
    assert!(artifacts_computed(&lab.run(&sets(&[TIMELINE])), "evaluate") >= 3);
}

#[test]
fn a_take_that_shares_frames_with_training_is_not_scored() {
    let lab = study_of_spans();
    // Only the rest at the end is copied, so no span of either take shows it.
    let mut lines = frames(2, FRAMES, |frame| class_at(2, frame));
    lines[362..].clone_from_slice(&frames(0, FRAMES, |frame| class_at(0, frame))[362..]);
    write_take(&lab, "takes/t2.csv", &lines);
    let report = lab.run(&sets(&[TIMELINE, "evaluate.test_groups=['p1']"]));
    assert_eq!(report["results"][0]["timeline"]["takes"], 1);
    let warning = "the timeline's scores leave out 1 take with frames that training saw: \"t2\"";
    assert!(report["warnings"].as_array().unwrap().contains(&json!(warning)));
}

#[test]
fn a_study_with_nothing_to_score_is_refused_before_any_write() {
    let lab = study_of_spans();
    let spans = lab.read("spans.csv");
    lab.write("spans.csv", Vec::from_iter(spans.lines().take(1 + 2 * ACTIONS.len())).join("\n"));
    let keys = sets(&[TIMELINE, "data.group=false", "evaluate.folds=4"]);
    let message = lab.refusal(&[&["run", "study.toml"], &keys[..]].concat());
    assert!(message.contains("data.group = \"recording\""), "{message}");
    assert!(lab.artifacts("artifacts").is_empty());

    let whole = Lab::with_takes(18);
    for call in [
        &["run", "study.toml", "--set", TIMELINE][..],
        &["export", "study.toml", "timeline", "t.csv"],
    ] {
        assert!(whole.refusal(call).contains("segment.table"));
    }
    assert!(!whole.text(&["run", "study.toml"]).contains("given spans"));
}

#[test]
fn the_scores_reach_the_terminal_the_tables_and_the_methods() {
    let lab = study_of_spans();
    let plain = lab.text(&["run", "study.toml"]);
    assert!(plain.contains("for given spans") && plain.contains("evaluate.timeline = true"));

    lab.append("study.toml", "evaluate.timeline = true\nevaluate.baselines = ['knn']\n");
    let accuracy = timeline_scores(&lab, &[])["frame_accuracy"].as_f64().unwrap();
    let percent = format!("{:.1}%", 100.0 * accuracy);
    let shown = lab.text(&["run", "study.toml"]);
    let row = shown.lines().find(|line| line.contains("6 whole takes")).unwrap();
    assert!(row.contains(&percent) && !shown.contains("evaluate.timeline = true"), "{shown}");

    lab.text(&["export", "study.toml", "methods", "methods.txt"]);
    assert!(lab.read("methods.txt").contains(&format!("{percent} of the frames were right")));
    lab.text(&["export", "study.toml", "results", "results.csv"]);
    let header = lab.read("results.csv").lines().next().unwrap().to_owned();
    let position = header.split(',').position(|name| name == "timeline_frame_accuracy").unwrap();
    let rows = lab.rows("results.csv");
    assert!((rows[0][position].parse::<f64>().unwrap() - accuracy).abs() < 1e-12);
    assert_eq!(rows[1][position], "");
}

#[test]
fn an_exported_timeline_is_a_table_of_spans_and_corrections_to_it_are_kept() {
    let lab = study_of_spans();
    let export = ["export", "study.toml", "timeline", "found.csv"];
    lab.text(&export);
    lab.text(&export);
    lab.append("found.csv", "t5,395,400,circle,p2\n");
    let corrected = lab.read("found.csv");
    assert!(lab.refusal(&export).contains("may have been corrected"));
    assert_eq!(lab.read("found.csv"), corrected);

    let table = "segment.table=found.csv";
    lab.text(&["export", "study.toml", "segments", "back.csv", "--set", table]);
    let without_people = corrected.lines().map(|line| line.rsplit_once(',').unwrap().0);
    let [mut exported, mut read] = [
        without_people.map(String::from).collect::<Vec<_>>(),
        lab.read("back.csv").lines().map(String::from).collect(),
    ];
    exported.sort();
    read.sort();
    assert_eq!(exported, read);
    let data = &lab.run(&sets(&[table]))["data"];
    assert_eq!((&data["group_column"], &data["groups"]), (&json!("subject"), &json!(3)));
    assert!(data["class_counts"][CLASSES[1]].is_number(), "{data}");
}

#[test]
fn predict_writes_the_labelled_rows_as_spans_and_for_elan() {
    let lab = study_of_spans();
    export_model(&lab, &[]);
    let predict =
        |file| ["predict", "m.nnksc", "takes/t0.csv", "--refuse", "0", "--timeline", file];
    let predicted = lab.json(&predict("found.csv"));
    let rows = predicted["timeline"].as_array().unwrap().iter();
    let events = Vec::from_iter(rows.filter(|row| row["label"].is_string()).map(frames_of));
    let written = lab.rows("found.csv").into_iter();
    let written = written.map(|row| row[1].parse::<usize>().unwrap() - 1..row[2].parse().unwrap());
    assert_eq!(Vec::from_iter(written), events);

    lab.text(&predict("found.eaf"));
    lab.text(&predict("found.eaf"));
    let elan = lab.read("found.eaf");
    assert_eq!(elan.matches("<ALIGNABLE_ANNOTATION ").count(), events.len());
    assert!(elan.contains(&format!("\"ts2\" TIME_VALUE=\"{}\"", 40 * events[0].end)), "{elan}");
    assert!(elan.contains(">=&lt;shake&gt; &amp; &quot;stir&quot;<"), "{elan}");
    lab.edit("found.eaf", ">circle<", ">wave<");
    assert!(lab.refusal(&predict("found.eaf")).contains("may have been corrected"));
    assert!(lab.refusal(&predict("takes/t0.csv")).contains("is an input"));
    assert!(lab.refusal(&predict("spans.json")).contains(".eaf"));
}

#[test]
fn without_a_rate_the_scores_are_in_frames_and_elan_is_refused() {
    let lab = study_of_spans();
    for take in 0..TAKES {
        let name = format!("takes/t{take}.csv");
        let text = lab.read(&name);
        let lines = text.lines().map(|line| line.split_once(',').unwrap().1);
        lab.write(&name, Vec::from_iter(lines).join("\n"));
    }
    assert!(lab.refusal(&["export", "study.toml", "timeline", "t.eaf"]).contains("data.rate"));
    let scores = timeline_scores(&lab, &[]);
    assert!(scores["false_alarms_per_minute"].is_null() && scores["false_alarms"].is_number());
    export_model(&lab, &[]);
    let message = lab.refusal(&["predict", "m.nnksc", "takes/t0.csv", "--timeline", "t.eaf"]);
    assert!(message.contains("data.rate") && !lab.path("t.eaf").exists());
}
