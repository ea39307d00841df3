//! `data.name`: labels, people and other fields from the names of files and folders.

use serde_json::{Value, json};

use crate::lab::{Lab, column, sets, take};

const CLASSES: [&str; 3] = ["circle", "shake", "wave"];

/// Four people, each in a folder, with two trials of each class.
fn lab() -> Lab {
    let lab = Lab::empty();
    for number in 0..24 {
        let name = format!("{}_t{}", CLASSES[number % 3], number / 3 % 2);
        lab.write(&format!("takes/p{}/{name}.csv", number / 6), take(number));
    }
    lab.write(
        "study.toml",
        "[data]\npath = 'takes'\nname = 'p{subject}/{label}_t{trial}.csv'\n[distance]\nnormalize = 'none'\n",
    );
    lab
}

fn labels(lab: &Lab) -> Vec<String> {
    lab.text(&["export", "study.toml", "segments", "segments.csv"]);
    lab.rows("segments.csv").into_iter().map(|row| format!("{} {}", row[0], row[3])).collect()
}

#[test]
fn names_give_the_labels_and_the_people() {
    let lab = lab();
    assert_eq!(labels(&lab)[1..3], ["p0/circle_t1 circle", "p0/shake_t0 shake"]);
    let report = lab.run(&[]);
    assert_eq!(report["data"]["class_counts"], json!({"circle": 8, "shake": 8, "wave": 8}));
    assert_eq!(report["data"]["groups"], 4);
}

#[test]
fn a_file_that_does_not_match_is_named_and_never_parsed() {
    let lab = lab();
    lab.write("takes/p1/calibration.csv", "a,b\n1\n\"");
    let output = lab.call(&["run", "study.toml"]);
    let told = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{told}");
    assert!(told.contains("calibration.csv") && told.contains("data.name"), "{told}");

    lab.edit("study.toml", "_t{trial}", "-{trial}");
    let message = lab.refusal(&["run", "study.toml"]);
    assert!(message.contains("line 3") && message.contains("matches no file of 25"), "{message}");
}

#[test]
fn a_renamed_folder_is_no_stale_label() {
    let lab = Lab::empty();
    (0..2).for_each(|number| lab.write(&format!("takes/is_{number}/{number}.csv"), take(number)));
    lab.write("study.toml", "[data]\npath = 'takes'\nname = 'is_{label}/*'\n");
    assert_eq!(labels(&lab), ["0 0", "1 1"]);
    std::fs::rename(lab.path("takes/is_1"), lab.path("takes/is_7")).unwrap();
    assert_eq!(labels(&lab), ["0 0", "1 7"]);
}

#[test]
fn a_model_reads_new_names_by_its_pattern_where_they_match() {
    let lab = lab();
    let rename = sets(&["data.rename.wave=hello"]);
    lab.text(
        &[&["export", "study.toml", "model", "m.nnksc", "--split", "all"], &rename[..]].concat(),
    );
    lab.write("new/p9/wave_t0.csv", take(32));
    lab.write("new/unknown.csv", take(31));
    let found = lab.json(&["predict", "m.nnksc", "new"])["predictions"].take();
    assert_eq!(column(&found, "best_label"), ["hello", "shake"]);
    assert_eq!(column(&found, "file_label"), [json!("hello"), Value::Null]);
}
