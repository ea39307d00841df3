//! `predict` on files that are broken, or unlike the training ones in length, rate or scale.

use std::f64::consts::TAU;

use nnksc_core::Seed;
use rand::RngExt;
use serde_json::{Value, json};

use crate::lab::{Lab, column};

const RATE: f64 = 30.0;
const TAKE_SECONDS: f64 = 2.0;

#[derive(Clone, Copy)]
struct Gait {
    steps_per_second: f64,
    size: f64,
}

const WALK: Gait = Gait { steps_per_second: 1.0, size: 2.0 };
const RUN: Gait = Gait { steps_per_second: 2.5, size: 6.0 };

/// Accelerations in m/s², for each gait in turn and so many seconds.
fn accelerations(gaits: &[(Gait, f64)], rate: f64, seed: u64) -> Vec<[f64; 3]> {
    let mut random = Seed(seed).generator();
    let pace = random.random_range(0.95..1.05);
    let mut frames = Vec::new();
    for &(Gait { steps_per_second, size }, seconds) in gaits {
        for frame in 0..(seconds * rate) as usize {
            let phase = TAU * pace * steps_per_second * frame as f64 / rate;
            let clean =
                [size * phase.sin(), 9.81 + size * (2.0 * phase).cos(), 0.3 * size * phase.cos()];
            frames.push(clean.map(|value| value + random.random_range(-0.2..0.2)));
        }
    }
    frames
}

fn table(frames: &[[f64; 3]], rate: f64, factors: [f64; 3]) -> String {
    let rows = frames.iter().enumerate().map(|(frame, values)| {
        let [x, y, z] = [0, 1, 2].map(|axis| values[axis] * factors[axis]);
        format!("{},{x},{y},{z}\n", frame as f64 / rate)
    });
    rows.fold("time,ax,ay,az\n".to_owned(), |text, row| text + &row)
}

fn plain(gaits: &[(Gait, f64)], seed: u64) -> String {
    table(&accelerations(gaits, RATE, seed), RATE, [1.0; 3])
}

/// A lab with `m.nnksc`, made from walks and runs with the default settings.
fn lab() -> Lab {
    let lab = Lab::empty();
    for take in 0..30 {
        let (class, gait) = [("walk", WALK), ("run", RUN)][take % 2];
        lab.write(&format!("rec/{class}/{take}.csv"), plain(&[(gait, TAKE_SECONDS)], take as u64));
    }
    lab.write("study.toml", "data.path = 'rec'\n");
    lab.text(&["export", "study.toml", "model", "m.nnksc", "--split", "all"]);
    lab
}

fn predicted(lab: &Lab, text: &str) -> Value {
    lab.write("new.csv", text);
    lab.json(&["predict", "m.nnksc", "new.csv"])
}

#[test]
fn a_far_longer_recording_is_cut_to_the_training_length() {
    let lab = lab();
    let found = predicted(&lab, &plain(&[(RUN, 40.0)], 100));
    let rows = &found["predictions"];
    assert_eq!(
        (column(rows, "id"), column(rows, "label")),
        (vec![json!("new")], vec![json!("run")])
    );
    let frame = |name: &str| rows[0][name].as_u64().unwrap();
    assert_eq!(frame("end_frame") + 1 - frame("start_frame"), 60);
    assert!(found["warnings"][0].as_str().unwrap().contains("cut into windows"), "{found}");

    let found = predicted(&lab, &plain(&[(WALK, 20.0), (RUN, 20.0)], 101));
    let best_labels = column(&found["predictions"], "best_label");
    assert_eq!(best_labels, [["walk"; 10], ["run"; 10]].concat());
    assert!(column(&found["timeline"], "label").len() >= 2);

    let slow = predicted(&lab, &plain(&[(Gait { steps_per_second: 0.5, ..WALK }, 4.0)], 102));
    let rows = &slow["predictions"];
    assert_eq!((column(rows, "start_frame"), &rows[0]["end_frame"]), (vec![json!(1)], &json!(120)));
}

#[test]
fn another_scale_or_an_unstated_rate_is_named_as_the_cause() {
    let lab = lab();
    let run = accelerations(&[(RUN, TAKE_SECONDS)], RATE, 100);
    let in_g = table(&run, RATE, [1.0 / 9.81; 3]).replace("ax,ay,az", "ax (g),ay (g),az (g)");
    let sparse: Vec<_> = run.iter().copied().step_by(4).collect();
    for (text, cause) in [
        (in_g, "its scale is"),
        (table(&run, RATE, [100.0; 3]), "times larger"),
        (table(&run, RATE, [1.0, 0.01, 1.0]), "scale"),
        (table(&sparse, RATE, [1.0; 3]), "4.0 times shorter"),
    ] {
        let found = predicted(&lab, &text);
        assert!(found["warnings"].to_string().contains(cause), "{cause}: {found}");
        if !cause.contains("shorter") {
            assert!(found["predictions"][0]["unknown"].as_str().unwrap().contains(cause));
        }
    }
    let at_another_rate = accelerations(&[(WALK, TAKE_SECONDS)], 4.0 * RATE, 100);
    let found = predicted(&lab, &table(&at_another_rate, 4.0 * RATE, [1.0; 3]));
    assert_eq!(
        (&found["predictions"][0]["best_label"], &found["warnings"]),
        (&json!("walk"), &json!([]))
    );
}

#[test]
fn a_batch_is_labelled_but_for_the_files_that_are_named() {
    let lab = lab();
    let walk = plain(&[(WALK, TAKE_SECONDS)], 100);
    lab.write("new/a.csv", &walk);
    lab.write("new/z.csv", plain(&[(RUN, TAKE_SECONDS)], 101));
    let alone = lab.json(&["predict", "m.nnksc", "new"]);
    assert_eq!(alone["failed"], json!([]));

    lab.write("new/cut.csv.gz", [0x1f, 0x8b, 8]);
    lab.write("new/garbled.c3d", "no C3D");
    lab.write("new/lacking.csv", walk.replace(",az", ",other"));
    lab.write("new/video.mp4", "");
    let output = lab.call(&["predict", "m.nnksc", "new", "gone.csv", "--json", "--out", "p.csv"]);
    assert_eq!(output.status.code(), Some(1));
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(found["predictions"], alone["predictions"]);
    assert_eq!(lab.rows("p.csv").len(), 2);
    let failed = ["gone.csv", "new/cut.csv.gz", "new/garbled.c3d", "new/lacking.csv"];
    assert_eq!(column(&found["failed"], "file"), failed);
    let warnings = found["warnings"].to_string();
    assert!(failed.iter().chain(&["video.mp4"]).all(|name| warnings.contains(name)), "{warnings}");

    let message = lab.refusal(&["predict", "m.nnksc", "new/lacking.csv", "new/garbled.c3d"]);
    assert!(message.contains("lacking.csv") && message.contains("garbled.c3d"), "{message}");
}
