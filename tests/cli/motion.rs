//! What a stored model has settled about hidden markers, rooms and rotations holds for new files.

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::lab::{Lab, column, figure};

const SETTINGS: &str =
    "distance.normalize = 'none'\nmodel = { restarts = 1, atoms_per_class = 2 }\n";
const BODY: [(&str, [f64; 3]); 6] = [
    ("LASI", [120.0, 950.0, 90.0]),
    ("RASI", [-120.0, 950.0, 90.0]),
    ("Head", [0.0, 1700.0, 20.0]),
    ("Heel", [100.0, 40.0, -160.0]),
    ("Ankle", [140.0, 90.0, -120.0]),
    ("Toe", [100.0, 30.0, 90.0]),
];

/// Odd takes lift the toe. `edit` gets each marker's name, frame and place, with y up in mm.
fn stance(take: usize, edit: impl Fn(&str, usize, [f64; 3]) -> [f64; 3]) -> String {
    let names = BODY.map(|(name, _)| format!("{name}.x (mm),{name}.y (mm),{name}.z (mm)"));
    let rows = (0..80).map(|frame| {
        let phase = PI * frame as f64 / 80.0;
        let cells = BODY.map(|(name, [x, y, z])| {
            let lift =
                if name == "Toe" { (take % 2 * 80 + take) as f64 * phase.sin() } else { 0.0 };
            let sway = (20 + take) as f64 * y / 1700.0 * (3.0 * phase).sin();
            edit(name, frame, [x + sway, y + lift, z]).map(|part| part.to_string()).join(",")
        });
        format!("{},{}\n", frame as f64 / 50.0, cells.join(","))
    });
    format!("time,{}\n{}", names.join(","), rows.collect::<String>())
}

fn hiding_the_toe(name: &str, frame: usize, point: [f64; 3]) -> [f64; 3] {
    if name == "Toe" && (30..45).contains(&frame) { [f64::NAN; 3] } else { point }
}

fn stances() -> Lab {
    let lab = Lab::empty();
    lab.write("study.toml", format!("{SETTINGS}data = {{ train = 'train', test = 'test' }}"));
    for take in 0..16 {
        let side = if take < 12 { "train" } else { "test" };
        let path = format!("{side}/{}/{take}.csv", ["flat", "lift"][take % 2]);
        lab.write(&path, stance(take, |_, _, point| point));
    }
    lab
}

fn predictions(lab: &Lab, files: &[&str]) -> Value {
    lab.json(&[&["predict", "m.nnksc"], files].concat())["predictions"].take()
}

#[track_caller]
fn assert_same_residuals(predictions: &Value) {
    let residuals = column(predictions, "residual");
    let apart = |residual: &Value| residual.as_f64().unwrap() - residuals[0].as_f64().unwrap();
    assert!(residuals.iter().all(|residual| apart(residual).abs() < 1e-6), "{residuals:?}");
}

#[test]
fn a_hidden_toe_costs_no_channel_on_either_side_of_a_split() {
    let lab = stances();
    let residual = || {
        lab.text(&["export", "study.toml", "model", "m.nnksc"]);
        predictions(&lab, &["test/flat/12.csv"])[0]["residual"].take()
    };
    let before = residual();
    lab.write("test/lift/15.csv", stance(15, hiding_the_toe));
    assert_eq!((figure(&lab.run(&[]), "accuracy"), residual()), (1.0, before));

    lab.write("train/lift/1.csv", stance(1, hiding_the_toe));
    let report = lab.run(&[]);
    assert_eq!(figure(&report, "accuracy"), 1.0);
    assert_eq!(
        report["data"]["preparation"][0],
        "45 values of hidden markers recalled from the others"
    );
}

#[test]
fn a_model_converts_a_new_file_of_another_scale_or_axis_and_refuses_one_that_is_unclear() {
    let lab = stances();
    lab.text(&["export", "study.toml", "model", "m.nnksc"]);
    lab.write("metres.csv", stance(15, |_, _, point| point.map(|part| part / 1000.0)));
    lab.write("z_up.csv", stance(15, |_, _, [x, y, z]| [x, -z - 500.0, y]));
    assert_same_residuals(&predictions(&lab, &["test/lift/15.csv", "metres.csv", "z_up.csv"]));

    lab.write("inches.csv", stance(15, |_, _, point| point.map(|part| part / 25.4)));
    let refusal = lab.refusal(&["predict", "m.nnksc", "inches.csv"]);
    assert!(refusal.contains("inches.csv") && refusal.contains("times smaller"), "{refusal}");

    lab.write("unclear.csv", stance(15, |_, _, [x, y, z]| [x, 300.0 - z, y]));
    assert!(lab.refusal(&["predict", "m.nnksc", "unclear.csv"]).contains("prepare.up"));
    let told = predictions(&lab, &["unclear.csv", "--set", "prepare.up=z"]);
    assert_eq!(told[0]["best_label"], "lift");
}

#[test]
fn a_model_knows_a_turn_whatever_the_heading_and_the_sign() {
    let turn = |from: f64, by: f64, sign: f64| {
        let rows = (0..20).map(|frame| {
            let degrees = from + by * (PI * f64::from(frame) / 20.0).sin();
            let (z, w) = (degrees.to_radians() / 2.0).sin_cos();
            format!("{},{},0,0,{}\n", f64::from(frame) / 25.0, sign * w, sign * z)
        });
        format!("time,qw,qx,qy,qz\n{}", rows.collect::<String>())
    };
    let lab = Lab::empty();
    lab.write("study.toml", format!("{SETTINGS}data.path = 'takes'"));
    for take in 0..12 {
        let (class, by) = [("left", 35.0), ("right", -35.0)][take % 2];
        lab.write(&format!("takes/{class}/{take}.csv"), turn(170.0, by + take as f64, 1.0));
    }
    lab.text(&["export", "study.toml", "model", "m.nnksc", "--split", "all"]);
    lab.write("a.csv", turn(179.0, 40.5, 1.0));
    lab.write("b.csv", turn(181.0, 40.5, 1.0));
    lab.write("c.csv", turn(20.0, 40.5, -1.0));
    let found = predictions(&lab, &["a.csv", "b.csv", "c.csv"]);
    assert_eq!(column(&found, "best_label"), vec![json!("left"); 3]);
    assert_same_residuals(&found);
}
