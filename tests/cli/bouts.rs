//! A model of labelled spans finds the bouts of new takes by itself.

use std::ops::Range;

use serde_json::Value;

use crate::lab::{Lab, column, sets};
use crate::timeline_scores::{
    CLASSES, export_model, frames, frames_of, study_of_spans, write_take,
};

/// The new take has the classes in another order, and rests of other lengths, than any in training.
const SCRIPT: [(Range<usize>, usize); 4] =
    [(70..125, 1), (150..215, 1), (600..660, 0), (690..745, 1)];
const NEW_FRAMES: usize = 800;

fn write_new_take(lab: &Lab) {
    let class_at =
        |frame| SCRIPT.iter().find(|(frames, _)| frames.contains(&frame)).map(|&(_, class)| class);
    write_take(lab, "new.csv", &frames(99, NEW_FRAMES, class_at));
}

fn predict(lab: &Lab, file: &str, keys: &[&str]) -> Value {
    lab.json(&[&["predict", "m.nnksc", file], &sets(keys)[..]].concat())
}

#[track_caller]
fn assert_follows_script(predicted: &Value) {
    let rows = predicted["timeline"].as_array().unwrap();
    assert!(rows.iter().flat_map(frames_of).eq(0..NEW_FRAMES), "{rows:?}");
    assert_eq!(rows.len(), 2 * SCRIPT.len() + 1, "{rows:?}");
    assert!(rows.iter().step_by(2).all(|row| row["label"].is_null()));
    for (row, (frames, class)) in rows.iter().skip(1).step_by(2).zip(SCRIPT) {
        assert_eq!(row["label"], CLASSES[class]);
        let found = frames_of(row);
        assert!(
            found.start.abs_diff(frames.start).max(found.end.abs_diff(frames.end)) <= 10,
            "{row}"
        );
    }
    for row in rows {
        let mut predictions = predicted["predictions"].as_array().unwrap().iter();
        let named = predictions.find(|prediction| prediction["id"] == row["prediction"]).unwrap();
        assert_eq!(named["label"], row["label"]);
        assert!(named["atoms"].is_array() && named["unknown"].is_null() != row["label"].is_null());
    }
}

#[test]
fn each_action_gets_a_row_with_its_code_and_the_rests_get_none() {
    let lab = study_of_spans();
    write_new_take(&lab);
    export_model(&lab, &[]);
    let predicted = predict(&lab, "new.csv", &[]);
    assert_follows_script(&predicted);
    assert_eq!(predicted["warnings"], serde_json::json!([]));
    assert!(predicted["predictions"][1]["explanation"]["phases"].is_array());
}

#[test]
fn a_take_at_another_rate_gets_its_rows_in_its_own_frames() {
    let lab = study_of_spans();
    write_new_take(&lab);
    export_model(&lab, &["prepare.rate=40"]);
    assert_follows_script(&predict(&lab, "new.csv", &[]));
}

#[test]
fn a_model_of_windows_in_spans_cuts_each_bout_into_windows() {
    let lab = study_of_spans();
    write_new_take(&lab);
    export_model(
        &lab,
        &["segment.by=window", "segment.length=20 frames", "segment.step=10 frames"],
    );
    let predicted = predict(&lab, "new.csv", &[]);
    assert_follows_script(&predicted);
    let predictions = predicted["predictions"].as_array().unwrap();
    assert!(predictions.iter().all(|prediction| frames_of(prediction).len() <= 30));
    assert!(predicted["timeline"][1]["segments"].as_u64().unwrap() >= 3);
}

#[test]
fn a_clip_stays_whole_and_a_named_way_of_cutting_is_obeyed() {
    let lab = study_of_spans();
    write_new_take(&lab);
    write_take(&lab, "clip.csv", &frames(98, 60, |_| Some(0)));
    export_model(&lab, &[]);
    let of_clip = predict(&lab, "clip.csv", &[]);
    assert_eq!(column(&of_clip["predictions"], "id"), ["clip"]);
    assert_eq!(of_clip["predictions"][0]["label"], CLASSES[0]);

    let of_windows = predict(&lab, "new.csv", &["segment.by=window", "segment.length=100 frames"]);
    assert_eq!(column(&of_windows["predictions"], "end_frame")[..2], [100, 200]);
}

#[test]
fn actions_in_frames_that_were_not_looked_at_are_not_learned_as_rest() {
    let lab = study_of_spans();
    // Only the first two of each take's four actions stay in the table.
    let table = lab.read("spans.csv");
    let kept = table.lines().filter(|line| !line.contains(",211,") && !line.contains(",301,"));
    lab.write("spans.csv", Vec::from_iter(kept).join("\n"));
    export_model(&lab, &["segment.unlabelled=unknown"]);
    let rows = predict(&lab, "takes/t0.csv", &[])["timeline"].take();
    let at = |frame| rows.as_array().unwrap().iter().find(|row| frames_of(row).contains(&frame));
    assert_eq!([240, 330].map(|frame| &at(frame).unwrap()["label"]), CLASSES);

    let message = lab.refusal(&["predict", "m.nnksc", "takes", "--set", "segment.unlabelled=idle"]);
    assert!(message.contains("segment.unlabelled was settled in training"), "{message}");
}

#[test]
fn a_movement_of_no_known_class_gets_no_label() {
    let lab = study_of_spans();
    write_new_take(&lab);
    export_model(&lab, &[]);
    let (replaced, _) = SCRIPT[2].clone();
    let line = |(frame, row): (usize, Vec<String>)| match replaced.contains(&frame) {
        true => format!("{},{:.3},-0.8", row[0], (frame % 11) as f64 / 5.0 - 1.0),
        false => row.join(","),
    };
    write_take(
        &lab,
        "new.csv",
        &Vec::from_iter(lab.rows("new.csv").into_iter().enumerate().map(line)),
    );
    let mut labels = column(&predict(&lab, "new.csv", &[])["timeline"], "label");
    labels.retain(|label| !label.is_null());
    assert_eq!(labels, [CLASSES[1]; 3]);
}

#[test]
fn a_take_in_another_unit_is_warned_of() {
    let lab = study_of_spans();
    write_new_take(&lab);
    export_model(&lab, &[]);
    let scaled = lab
        .rows("new.csv")
        .into_iter()
        .map(|row| format!("{},{}e-3,{}e-3", row[0], row[1], row[2]));
    write_take(&lab, "small.csv", &Vec::from_iter(scaled));
    let predicted = lab.json(&["predict", "m.nnksc", "small.csv"]);
    assert!(predicted["warnings"].to_string().contains("may be labelled wrongly"), "{predicted}");
    assert!(column(&predicted["timeline"], "label").iter().all(Value::is_null));
}
