//! A saved model prepares, cuts and labels the takes of its own study as the run did.

use std::f64::consts::TAU;

use crate::lab::{Lab, sets};

const TAKES: usize = 6;

/// Takes of 12 s: slow circles, and then quick shaking. Their clocks start at 1 s, and the last is
/// recorded at twice the others' rate. In `marked`, a column labels each frame.
fn lab() -> Lab {
    let lab = Lab::empty();
    let mut table = "recording,start_time,end_time,label\n".to_owned();
    let mut labels = "id,label\n".to_owned();
    for take in 0..TAKES {
        let rate = if take + 1 == TAKES { 100 } else { 50 };
        let mut plain = "time,x,y\n".to_owned();
        let mut marked = "time,x,y,label\n".to_owned();
        for frame in 0..12 * rate {
            let time = f64::from(frame) / f64::from(rate);
            let size = 1.0 + 0.137 * take as f64 + 0.005 * time;
            let (x, y, label) = match time < 6.0 {
                true => ((TAU * time).sin(), (TAU * time).cos(), "circle"),
                false => (0.3 * (2.0 * TAU * time).sin(), 2.0, "shake"),
            };
            let row = format!("{},{:.5},{:.5}", time + 1.0, size * x, size * y);
            plain += &format!("{row}\n");
            marked += &format!("{row},{label}\n");
        }
        lab.write(&format!("takes/t{take}.csv"), plain);
        lab.write(&format!("marked/t{take}.csv"), marked);
        table += &format!("t{take},1.52,5.52,circle\nt{take},7.52,11.52,shake\n");
        labels += &format!("t{take},{}\n", ["small", "large"][2 * take / TAKES]);
    }
    lab.write("spans.csv", table);
    lab.write("labels.csv", labels);
    lab.write("study.toml", "[evaluate]\nrepeats = 1\n");
    lab
}

/// Each sample's recording, first frame, last frame and predicted label.
type Rows = Vec<[String; 4]>;

fn of_run(lab: &Lab, keys: &[&str]) -> Rows {
    for (what, out) in [("segments", "segments.csv"), ("codes", "codes.csv"), ("model", "m.nnksc")]
    {
        lab.text(&[&["export", "study.toml", what, out], &sets(keys)[..]].concat());
    }
    let rows = lab.rows("segments.csv").into_iter().zip(lab.rows("codes.csv"));
    rows.map(|(segment, code)| [&segment[0], &segment[1], &segment[2], &code[3]].map(String::clone))
        .collect()
}

fn of_predict(lab: &Lab, folder: &str, keys: &[&str]) -> Rows {
    let predicted = lab.json(&[&["predict", "m.nnksc", folder], &sets(keys)[..]].concat());
    let rows = predicted["predictions"].as_array().unwrap().iter().map(|row| {
        let fields = ["recording", "start_frame", "end_frame", "best_label"];
        fields.map(|name| row[name].to_string().trim_matches('"').to_owned())
    });
    rows.collect()
}

const WAYS: [&[&str]; 5] = [
    &["segment.by=table"],
    &["segment.by=window", "segment.length=1.5 s", "segment.step=0.7 s"],
    &["segment.by=cycles"],
    &["segment.by=cycles", "segment.period=9 s", "segment.otherwise=window"],
    &["segment.by=changes"],
];

#[test]
fn a_table_is_cut_alike_in_every_way_and_on_either_clock() {
    let lab = lab();
    let table = "segment.table=spans.csv";
    for (clock, first_frame) in [("segment.clock=file", "27"), ("segment.clock=start", "77")] {
        for way in WAYS {
            let rows = of_run(&lab, &[&["data.path=takes", table, clock], way].concat());
            assert_eq!(of_predict(&lab, "takes", &[table]), rows, "{clock} {way:?}");
            if way == WAYS[0] {
                assert_eq!(rows[0][1], first_frame);
            }
        }
    }
}

#[test]
fn a_label_column_is_cut_alike_in_every_way() {
    let lab = lab();
    for way in WAYS {
        let rows = of_run(&lab, &[&["data.path=marked"], way].concat());
        assert_eq!(of_predict(&lab, "marked", &[]), rows, "{way:?}");
    }
}

#[test]
fn takes_with_no_marks_are_cut_alike_in_every_way() {
    let lab = lab();
    for way in [&["segment.by=none"][..]].iter().chain(&WAYS[1..]) {
        let rows = of_run(&lab, &[&["data.path=takes", "data.labels=labels.csv"], *way].concat());
        assert_eq!(of_predict(&lab, "takes", &[]), rows, "{way:?}");
    }
}

#[test]
fn predict_refuses_the_keys_that_it_would_ignore() {
    let lab = lab();
    of_run(&lab, &["data.path=takes", "segment.table=spans.csv", "segment.by=cycles"]);
    for (key, problem) in [
        ("segment.length=2", "segment.length is for by = \"window\" or \"changes\""),
        ("segment.step=2", "segment.step is for by = \"window\""),
        ("segment.clock=start", "segment.clock is for a table"),
        ("segment.per_label=2", "segment.per_label was settled in training"),
        ("data.path=marked", "data.path was settled in training"),
        ("data.group=site", "data.group was settled in training"),
        ("distance.values=squared", "distance.values is for a model of distances"),
    ] {
        for command in [
            &["predict", "m.nnksc", "takes"][..],
            &["search", "m.nnksc", "takes/t0.csv", "--in", "takes"],
        ] {
            let message = lab.refusal(&[command, &["--set", key]].concat());
            assert!(message.contains(problem), "{message}");
        }
    }
    let message = lab.refusal(&["predict", "m.nnksc", "takes", "--set", "data.rates.nobody=60"]);
    assert!(message.contains("no recording is called \"nobody\""), "{message}");
    let message = lab.refusal(&["inspect", "takes", "--set", "prepare.smooth=6"]);
    assert!(message.contains("prepare.smooth does not say how a file is read"), "{message}");
}

#[test]
fn a_recording_that_is_named_like_a_segment_is_a_whole_one() {
    let lab = Lab::with_takes(0);
    let mut labels = "id,label\n".to_owned();
    for number in 0..12 {
        let id = format!("run@{}-100", number + 1);
        lab.write(&format!("takes/{id}.csv"), crate::lab::take(number));
        labels += &format!("{id},class {}\n", number % 3);
    }
    lab.write("labels.csv", labels);
    // As overlapping segments of one take, they could not be split at all.
    let results = lab.run(&[])["results"].take();

    lab.text(&["export", "study.toml", "distances", "shared.parquet"]);
    lab.edit("study.toml", "path = \"takes\"", "");
    assert_eq!(lab.run(&["--set", "distance.import=shared.parquet"])["results"], results);
}
