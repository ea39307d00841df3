//! What `init`, `plan` and `run` say that they understood, and the names that labels go by.

use serde_json::{Value, json};

use crate::lab::{Lab, MANIFEST, fresh_stages, sets, take};

fn stem(number: usize) -> String {
    format!("a{}_s{}_t{}", number % 3 + 1, number / 6 + 9, number / 3 % 2)
}

/// Three classes, four people and two trials. Only the wrist's movement depends on the class.
fn lab_of_sensors() -> Lab {
    let lab = Lab::empty();
    let name = "a{label}_s{subject}_t{trial}_{sensor}.csv";
    lab.write(
        "study.toml",
        format!(
            "[data]\npath = '.'\nname = '{name}'\nalign = 'stretch'\n[evaluate]\nrepeats = 2\n"
        ),
    );
    for number in 0..24 {
        let stem = stem(number);
        lab.write(&format!("{stem}_wrist.csv"), take(number));
        lab.write(&format!("{stem}_ankle.csv"), take(3 * (100 + number)));
    }
    lab
}

fn class_counts(lab: &Lab, keys: &[&str]) -> Value {
    lab.json(&[&["plan", "study.toml"], &sets(keys)[..]].concat())["data"]["class_counts"].clone()
}

#[test]
fn a_plan_and_a_run_begin_with_the_classes_people_sensors_and_files_left_out() {
    let lab = lab_of_sensors();
    lab.write("a1_s9_t7_wrist.csv", take(0));
    lab.write("calibration.csv", take(0));
    (0..5).for_each(|number| lab.write(&format!("video{number}.mp4"), "film"));
    for command in ["plan", "run"] {
        let text = lab.text(&[command, "study.toml"]);
        let lines: Vec<_> = text.lines().collect();
        assert!(lines[0].ends_with("4 channels, 3 classes, split by subject (4 groups)"), "{text}");
        assert_eq!(
            lines[1..4],
            [
                "Classes, from {label} in data.name: 1 (8), 2 (8), 3 (8)",
                "Groups, by subject: 9 (6), 10 (6), 11 (6), 12 (6)",
                "Sensors: ankle (2 channels), wrist (2 channels)",
            ]
        );
        assert!(text.contains("Left out, 7 files (--json lists all):\n"), "{text}");
        assert!(text.contains("video2.mp4 and 2 more: its ending"), "{text}");
        assert!(text.contains("calibration.csv: it does not match data.name\n"), "{text}");
        assert!(text.contains("a1_s9_t7_wrist.csv: it has no partner"), "{text}");
    }
    let report = lab.run(&[]);
    assert_eq!(fresh_stages(&report), "");
    let data = &report["data"];
    assert_eq!(data["class_counts"], json!({"1": 8, "2": 8, "3": 8}));
    assert_eq!(data["group_counts"], json!({"9": 6, "10": 6, "11": 6, "12": 6}));
    assert_eq!(data["sensors"][1], json!({"name": "wrist", "channels": 2}));
    assert_eq!(data["left_out"].as_array().unwrap().len(), 7);
    let of_two_classes = lab.run(&sets(&["segment.labels=[1, 2]"]));
    assert_eq!(of_two_classes["data"]["left_out"].as_array().unwrap().len(), 7 + 2 * 8);
    assert_eq!(
        lab.run(&sets(&["data.group=trial"]))["data"]["group_counts"],
        json!({"0": 12, "1": 12})
    );
}

#[test]
fn the_sensor_that_tells_the_classes_apart_counts_most() {
    let lab = lab_of_sensors();
    // Weights move only where the classes are hard to tell, so the ankle is made to mislead.
    for number in 0..24 {
        let name = format!("{}_ankle.csv", stem(number));
        lab.write(&name, take(3 * (100 + number) + number / 3 % 3));
    }
    let report = lab.run(&[]);
    let weights = &report["sensor_weights"];
    let [ankle, wrist] = ["ankle", "wrist"].map(|sensor| weights[sensor].as_f64().unwrap());
    assert!(wrist > ankle && (ankle + wrist - 1.0).abs() < 1e-12, "{weights}");
    let splits = report["chosen"].as_array().unwrap();
    let of_wrist =
        splits.iter().flat_map(|split| ["wrist.x", "wrist.y"].map(|name| &split["channels"][name]));
    let total: f64 = of_wrist.map(|share| share.as_f64().unwrap()).sum();
    assert!((total / splits.len() as f64 - wrist).abs() < 1e-12);
    let text = lab.text(&["run", "study.toml"]);
    assert!(text.contains(&format!(", wrist {:.0}%\n", 100.0 * wrist)), "{text}");
    assert_eq!(lab.run(&sets(&["distance.normalize=none"]))["sensor_weights"], json!({}));
}

#[test]
fn a_run_with_no_labels_says_so_and_folders_of_people_are_no_classes() {
    let lab = Lab::empty();
    lab.write("study.toml", "data.path = 'takes'\nevaluate.repeats = 1");
    for number in 0..12 {
        lab.write(&format!("takes/p{}/{number}.csv", number % 4), take(number));
    }
    assert!(lab.refusal(&["plan", "study.toml"]).contains("are classes or people"));
    let text = lab.text(&["plan", "study.toml", "--set", "data.name={label}/*"]);
    assert!(text.contains(": p0 (3), p1 (3),") && text.contains("\nNo groups, so "), "{text}");

    let by_name = sets(&["data.name=p{subject}/*.csv"]);
    let text = lab.text(&[&["run", "study.toml"], &by_name[..]].concat());
    assert!(text.lines().nth(1).unwrap().starts_with("No labels, so "), "{text}");
    assert_eq!(lab.run(&by_name)["data"]["has_labels"], false);
    assert!(!lab.text(&["run", "study.toml", "--until", "segment"]).contains("No labels"));
}

#[test]
fn labels_of_every_source_are_renamed_once_and_before_they_are_selected() {
    let lab = Lab::empty();
    lab.write("study.toml", MANIFEST.replace("labels = \"labels.csv\"", ""));
    let mut labels = "id,label\n".to_owned();
    let mut spans = "recording,start_frame,end_frame,label\n".to_owned();
    // There are 4 takes of class 1, 5 of class 2 and 6 of class 3.
    for number in 0..15 {
        let class = 1 + usize::from(number >= 4) + usize::from(number >= 9);
        let text = take(number);
        lab.write(&format!("takes/{number}_0{class}.csv"), &text);
        lab.write(&format!("folders/{class}/{number}.csv"), &text);
        let rows = text.lines().skip(1).map(|row| format!("{row},{class}\n"));
        lab.write(
            &format!("noted/{number}.csv"),
            "time,x,y,label\n".to_owned() + &String::from_iter(rows),
        );
        labels += &format!("{number}_0{class},{class}\n");
        spans += &format!("{number}_0{class},2,18,{class}\n");
    }
    lab.write("labels.csv", labels);
    lab.write("spans.csv", spans);
    let rename = "data.rename={1='2', 2='run', 3='sit down'}";
    for source in [
        "data.name=*_{label}.csv",
        "data.path=folders",
        "data.path=noted",
        "data.labels=labels.csv",
        "segment.table=spans.csv",
    ] {
        assert_eq!(
            class_counts(&lab, &[source, rename]),
            json!({"2": 4, "run": 5, "sit down": 6}),
            "{source}"
        );
        let selected = [source, rename, "segment.labels=['2', 'sit down']"];
        assert_eq!(class_counts(&lab, &selected), json!({"2": 4, "sit down": 6}), "{source}");
    }

    let table = "data.labels=labels.csv";
    lab.text(&["export", "study.toml", "distances", "d.parquet", "--set", table]);
    lab.edit("study.toml", "path = \"takes\"", "");
    let merged = "data.rename={1='move', 2='move'}";
    for keys in [&[merged][..], &[merged, table]] {
        let keys = [keys, &["distance.import=d.parquet"]].concat();
        assert_eq!(class_counts(&lab, &keys), json!({"move": 9, "3": 6}));
    }
}

#[test]
fn a_rename_that_no_label_has_is_warned_of_at_its_line() {
    let lab = Lab::with_takes(12);
    lab.edit("study.toml", "\n\n[model]", "\nrename.wave = 'hello'\nrename.cirle = 'o'\n[model]");
    let output = lab.call(&["plan", "study.toml", "--set", "segment.labels=['circle', 'shake']"]);
    let warnings = String::from_utf8(output.stderr).unwrap();
    let expected = "study.toml, line 5: data.rename names \"cirle\", which no label is";
    assert!(output.status.success() && warnings.contains(expected), "{warnings}");
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("takes/08.csv and 1 more: [segment] takes no sample"), "{text}");
}

#[test]
fn a_key_that_no_file_obeys_is_refused_at_its_line() {
    let lab = lab_of_sensors();
    for key in ["data.axes", "data.sensors.wrist.axes"] {
        let message = lab.refusal(&["plan", "study.toml", "--set", &format!("{key}=['frame']")]);
        assert!(message.contains(&format!("--set {key}: data.axes describes")), "{message}");
    }
}
