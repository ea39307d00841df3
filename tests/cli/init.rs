//! Whatever `init` writes must run, once its marked lines are finished, and on the right question.

use std::fs;

use ndarray::{Array1, Array2, Array3, ArrayView1};
use ndarray_npy::write_npy;
use nnksc_config::Manifest;
use nnksc_core::Seed;
use rand::RngExt;
use serde_json::Value;

use crate::cutting::long_takes;
use crate::lab::{Lab, sets, shipped, take};

/// The manifest's lines that are not comments, and the data that a run of it reports.
fn init(lab: &Lab, path: &str) -> (String, Value) {
    fs::remove_file(lab.path("study.toml")).ok();
    lab.text(&["init", path]);
    let text = lab.read("study.toml");
    let keys: Vec<_> =
        text.lines().filter(|line| line.contains(" = ") && !line.starts_with('#')).collect();
    assert!(text.starts_with("# "));
    (keys.join("\n"), lab.run(&["--set", "evaluate.repeats=1"])["data"].clone())
}

#[test]
fn it_finds_the_label_table_in_or_beside_the_folder() {
    let lab = Lab::with_takes(9);
    lab.write("takes/README.txt", "Recorded in the small hall, in May 2024.");
    for path in [".", "takes"] {
        let (keys, data) = init(&lab, path);
        assert_eq!(
            (keys.as_str(), &data["classes"]),
            ("path = \"takes/*.csv\"\nlabels = \"labels.csv\"", &3.into())
        );
    }
    assert!(lab.refusal(&["init", "."]).contains("study.toml: this file exists"));
}

#[test]
fn it_sees_a_fixed_split() {
    let (keys, data) = init(&Lab::empty(), &shipped("data/BasicMotions"));
    assert!(keys.starts_with("train = ") && keys.ends_with("BasicMotions_TEST.ts\""), "{keys}");
    assert_eq!(data["recordings"], 80);
}

#[test]
fn it_cuts_long_takes_as_finely_as_a_split_needs() {
    let (keys, _) = init(&long_takes(3), ".");
    assert!(keys.ends_with("table = \"segments.csv\"\nby = \"table\""));
    let lab = long_takes(1);
    let (keys, _) = init(&lab, ".");
    assert!(keys.ends_with("by = \"cycles\""));
    fs::remove_file(lab.path("segments.csv")).unwrap();
    let (_, data) = init(&lab, ".");
    assert_eq!(data["segments"], 16);
}

#[test]
fn it_works_round_gaps_strays_small_classes_and_odd_names_and_says_so() {
    let lab = Lab::empty();
    for number in 0..7 {
        let class = ["up", "down", "rare"][number / 3];
        lab.write(&format!("a \"[b]\"/{class}/{number}.csv"), take(number));
    }
    lab.write("a \"[b]\"/up/0.csv", take(0).replace("\n0.1,", "\n0.09,,1\n0.1,"));
    lab.write("a \"[b]\"/up/other\n.csv", "p,q\n1,2\n");
    let (keys, data) = init(&lab, "a \"[b]\"");
    assert!(!keys.contains("max_gap") && keys.ends_with("labels = [\"down\", \"up\"]"), "{keys}");
    assert!(
        data["segments"] == 6
            && lab
                .read("study.toml")
                .contains("other .csv, as it has another format or other channels")
    );
}

#[test]
fn its_suggestions_are_keys_that_run() {
    let lab = long_takes(4);
    init(&lab, ".");
    lab.write("labels.csv", "id,label\nt0,a\nt1,a\nt2,b\nt3,b\n");
    let text = lab.read("study.toml");
    let lines = text
        .lines()
        .map(|line| line.strip_prefix('#').filter(|rest| !rest.starts_with(' ')).unwrap_or(line));
    lab.write("study.toml", lines.collect::<Vec<_>>().join("\n"));
    assert_eq!(lab.run(&[])["data"]["channels"], 1);
}

/// The rows of a recording whose frequency is its class, and whose length follows from `seed`.
fn rows(class: usize, seed: usize, columns: usize) -> Array2<f64> {
    let mut random = Seed(seed as u64).generator();
    let frames = random.random_range(30..70);
    Array2::from_shape_fn((frames, columns), |(frame, column)| {
        let angle = (class + 1) as f64 * std::f64::consts::TAU * frame as f64 / frames as f64;
        (angle + column as f64).sin() + random.random_range(-0.1..0.1)
    })
}

fn as_text(rows: &Array2<f64>) -> String {
    let line = |row: ArrayView1<f64>| Vec::from_iter(row.iter().map(|value| format!("{value:.4}")));
    rows.outer_iter().map(|row| line(row).join(",") + "\n").collect()
}

/// One recording of a study with three classes, four people and two trials. All count from 0.
#[derive(Clone, Copy)]
struct Take {
    class: usize,
    person: usize,
    trial: usize,
}

impl Take {
    fn all() -> impl Iterator<Item = Self> {
        (0..24).map(|take| Self { class: take % 3, person: take / 3 % 4, trial: take / 12 })
    }

    fn rows(self, columns: usize) -> Array2<f64> {
        rows(self.class, 100 * self.class + 10 * self.person + self.trial, columns)
    }

    /// Fills in a name. `<c>`, `<p>` and `<t>` are numbers, and the other marks are words.
    fn name(self, template: &str) -> String {
        let numbers = [("<c>", self.class), ("<p>", self.person), ("<t>", self.trial)];
        let name = numbers.iter().fold(format!("lab/{template}"), |name, (mark, number)| {
            name.replace(mark, &(number + 1).to_string())
        });
        name.replace("<action>", ["walk", "sit_down", "jump"][self.class])
            .replace("<word>", ["bend", "jack", "wave"][self.class])
            .replace("<name>", ["daria", "ido", "lena", "moshe"][self.person])
    }
}

/// A lab with a table for each take and template, which comes with its number of columns.
fn lab_of(templates: &[(&str, usize)]) -> Lab {
    let lab = Lab::empty();
    for take in Take::all() {
        for &(template, columns) in templates {
            lab.write(&take.name(template), as_text(&take.rows(columns)));
        }
    }
    lab
}

/// Runs `init`, and checks that a run refuses each marked line until it has been finished. Each
/// edit gives a marked text and what takes its place.
#[track_caller]
fn finished(lab: &Lab, edits: &[(&str, &str)]) -> Value {
    let written = lab.json(&["init", "lab"]);
    let unfinished = written["unfinished"].as_array().unwrap();
    assert_eq!(unfinished.len(), edits.len(), "{}", lab.read("study.toml"));
    assert_eq!(written["data"].is_null(), !edits.is_empty());
    for (marked, (from, to)) in unfinished.iter().zip(edits) {
        let refusal = lab.refusal(&["run", "study.toml"]);
        assert!(refusal.contains(&format!("line {}", marked["line"])), "{refusal}");
        lab.edit("study.toml", from, to);
    }
    lab.run(&sets(&["evaluate.repeats=1", "distance.normalize=none"]))["data"].clone()
}

/// Checks that a run has 24 recordings of three classes by four people, with so many channels.
#[track_caller]
fn assert_study(lab: &Lab, edits: &[(&str, &str)], channels: usize) {
    let data = finished(lab, edits);
    let counts = ["recordings", "classes", "groups", "channels"].map(|count| data[count].clone());
    assert_eq!(counts, [24, 3, 4, channels], "{}", lab.read("study.toml"));
}

#[test]
fn names_that_show_people_and_classes_need_no_finishing() {
    for template in [
        "a0<c>_s0<p>_e0<t>_skeleton.txt",
        "Subject <p>/<word>/trial<t>.csv",
        "P<p>/<action>_<t>.csv",
        "<action>/user0<p>-<t>.csv",
        "<action>_s<p>_2024-05-1<t>T10.3<c>.csv",
    ] {
        assert_study(&lab_of(&[(template, 2)]), &[], 2);
    }
}

#[test]
fn names_that_do_not_show_them_are_marked_and_run_once_finished() {
    for (template, from, to) in [
        ("<name>_<word>_<t>.csv", "{?}_{label}", "{subject}_{label}"),
        ("<name>/<word>/<t>.csv", "{?}/{label}", "{subject}/{label}"),
        ("S00<t>C001P00<p>R001A00<c>.csv", "S{?}C001P{?}", "S{setup}C001P{subject}"),
        ("a0<c>/p<p>/s0<t>.txt", "p{?}/s{?}", "p{subject}/s{segment}"),
        ("SA0<p>/D0<c>_SA0<p>_R0<t>.txt", "SA{?}/D{?}", "SA{subject}/D{label}"),
    ] {
        assert_study(&lab_of(&[(template, 2)]), &[(from, to)], 2);
    }
}

#[test]
fn it_says_what_it_found_and_which_line_to_finish() {
    let lab = lab_of(&[("<name>_<word>_<t>.csv", 2)]);
    let said = lab.text(&["init", "lab"]);
    assert!(said.starts_with("24 recordings in 24 files"), "{said}");
    assert!(said.contains(": name = \"{?}_{label}_{number}.csv\"\n"), "{said}");
    assert!(said.contains("has 4 values: \"daria\", \"ido\", \"lena\", \"moshe\""), "{said}");
    let name = "data.name={subject}_{label}_*.csv";
    let told = lab.json(&["init", "lab", "--out", "told.toml", "--set", name]);
    assert_eq!([&told["data"]["groups"], &told["data"]["classes"]], [4, 3]);
}

#[test]
fn a_marked_manifest_leaves_out_a_class_that_is_too_small_without_its_copies() {
    let lab = lab_of(&[("<name>_<word>_<t>.csv", 2)]);
    for trial in 1..=4 {
        lab.write(&format!("lab/ido_rest_{trial}.csv"), as_text(&rows(5, trial % 2, 2)));
    }
    let data = finished(&lab, &[("{?}_{label}", "{subject}_{label}")]);
    assert_eq!([&data["segments"], &data["classes"], &data["groups"]], [24, 3, 4]);
}

#[test]
fn bids_names_need_no_finishing() {
    let name = |end: &str| format!("sub-0<p>/motion/sub-0<p>_task-<word>_run-<t>_{end}.tsv");
    let lab = lab_of(&[(&name("imu"), 3), (&name("emg"), 2)]);
    for take in Take::all() {
        lab.write(&take.name(&name("events")), "onset\tduration\n0.1\t0.2\n");
    }
    assert_study(&lab, &[], 5);
}

#[test]
fn sensors_and_forms_are_joined_and_never_the_classes() {
    let phone_and_watch = ["phone", "watch"].map(|device| {
        ["accel", "gyro"].map(|kind| format!("{device}/{kind}/s<p>_<word>_<t>_{kind}_{device}.txt"))
    });
    let templates: Vec<_> = phone_and_watch.iter().flatten().map(|name| (&**name, 3)).collect();
    assert_study(&lab_of(&templates), &[], 12);
    for forms in [["Angles", "Positions"], ["north", "south"]] {
        let [first, second] = forms.map(|form| format!("{form}/a<c>_s<p>_t<t>.csv"));
        assert_study(&lab_of(&[(&first, 3), (&second, 3)]), &[], 6);
    }
}

#[test]
fn sensors_are_joined_by_their_clocks_where_they_have_them() {
    let lab = Lab::empty();
    for (number, take) in Take::all().enumerate() {
        for (sensor, step, start) in
            [("Accelerometer_25Hz", 0.04, 0.0), ("Gyroscope_50Hz", 0.02, 0.1)]
        {
            let mut rows = take.rows(3);
            let times = (0..rows.nrows()).map(|frame| number as f64 + start + step * frame as f64);
            rows.column_mut(0).assign(&times.collect::<Array1<_>>());
            let name = take.name(&format!("s<p>-<word>-<t>_C42732BE255C_{sensor}.csv"));
            lab.write(&name, format!("time,x,y\n{}", as_text(&rows)));
        }
    }
    assert_study(&lab, &[], 4);
    assert!(lab.read("study.toml").contains("\nalign = \"clock\"\n"));
}

#[test]
fn an_array_is_one_recording_along_the_axis_that_varies() {
    let lab = Lab::empty();
    lab.write("lab/README.md", "");
    for (number, take) in Take::all().enumerate() {
        let rows = take.rows(12);
        let joints = Array3::from_shape_fn((4, 3, rows.nrows()), |(joint, axis, frame)| {
            rows[[frame, 3 * joint + axis]]
        });
        write_npy(lab.path(&take.name("a<c>_s<p>_t<t>_skeleton.npy")), &joints).unwrap();
        let inertial = self::rows(take.class, 1000 + number, 6);
        write_npy(lab.path(&take.name("a<c>_s<p>_t<t>_inertial.npy")), &inertial).unwrap();
    }
    assert_study(&lab, &[("align = \"?\"", "align = \"stretch\"")], 18);
}

#[test]
fn a_table_with_no_header_may_have_a_counter_or_a_row_for_each_joint() {
    let counted = Lab::empty();
    let by_joint = Lab::empty();
    for take in Take::all() {
        let name = take.name("a<c>_s<p>_e<t>.txt");
        let mut rows = take.rows(3);
        let frames = rows.nrows();
        rows.column_mut(0).assign(&Array1::from_shape_fn(frames, |frame| (90 + 2 * frame) as f64));
        counted.write(&name, as_text(&rows));
        let places = take.rows(18) + Array1::from_shape_fn(18, |column| (column * column) as f64);
        by_joint.write(&name, as_text(&places.into_shape_with_order((6 * frames, 3)).unwrap()));
    }
    assert_study(&counted, &[], 2);
    assert_study(&by_joint, &[], 18);
}

/// Two long takes by each of four people, and a line for each of their spans.
fn takes_with_spans(line: impl Fn(usize, usize, usize, [usize; 2]) -> String) -> (Lab, String) {
    let lab = Lab::empty();
    let mut spans = String::new();
    for experiment in 1..=8_usize {
        let person = experiment.div_ceil(2);
        let mut text = String::new();
        for class in 0..3 {
            let start = text.lines().count() + 1;
            text += &as_text(&rows(class, 10 * experiment + class, 3));
            spans += &line(experiment, person, class + 1, [start, text.lines().count()]);
        }
        for sensor in ["acc", "gyro"] {
            lab.write(&format!("lab/{sensor}_exp0{experiment}_user0{person}.txt"), &text);
        }
    }
    (lab, spans)
}

#[test]
fn spans_with_no_header_are_joined_by_the_fields_of_the_names() {
    let (lab, spans) = takes_with_spans(|experiment, person, class, [start, end]| {
        format!("{experiment} {person} {class} {start} {end}\n")
    });
    lab.write("lab/labels.txt", spans);
    let data = finished(&lab, &[]);
    let counts =
        ["recordings", "segments", "classes", "groups", "channels"].map(|count| &data[count]);
    assert_eq!(counts, [8, 24, 3, 4, 6]);
}

#[test]
fn labels_in_a_form_that_is_not_read_are_asked_for() {
    let (lab, spans) = takes_with_spans(|experiment, person, class, [start, end]| {
        format!("exp0{experiment}_user0{person},{start},{end},{class}\n")
    });
    lab.write("lab/actionLabel.txt", "exp01\nwalk: 1 40\nsit: 41 80\n");
    lab.write("converted.csv", format!("recording,start_frame,end_frame,label\n{spans}"));
    let data = finished(&lab, &[("table = \"?\"", "table = \"converted.csv\"")]);
    assert_eq!([&data["segments"], &data["classes"], &data["groups"]], [24, 3, 4]);

    fs::rename(lab.path("converted.csv"), lab.path("lab-spans.csv")).unwrap();
    fs::remove_file(lab.path("study.toml")).unwrap();
    assert_eq!(finished(&lab, &[])["segments"], 24);
}

#[test]
fn a_table_may_give_each_person_a_label() {
    let lab = lab_of(&[("s0<p>_take<c><t>.csv", 2)]);
    lab.write("lab/labels.csv", "subject,label\n1,ill\n2,ill\n3,well\n4,well\n");
    let data = lab.json(&["init", "lab"])["data"].clone();
    assert_eq!([&data["recordings"], &data["classes"], &data["groups"]], [24, 2, 4]);
}

#[test]
fn people_in_folders_are_not_the_classes() {
    let data = finished(&lab_of(&[("s0<p>/take<c><t>.csv", 2)]), &[]);
    assert_eq!((&data["classes"], &data["groups"]), (&Value::Null, &4.into()));
}

#[test]
fn each_shipped_study_has_a_short_manifest() {
    let paths = fs::read_dir(shipped("pipelines/studies")).unwrap();
    let paths: Vec<_> = paths.map(|entry| entry.unwrap().path()).collect();
    assert_eq!(paths.len(), 6);
    for path in paths {
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.lines().count() <= 20 && text.contains("https://"), "{}", path.display());
        assert!(Manifest::load(&path, &[]).unwrap().input.reading.name.is_some());
    }
}
