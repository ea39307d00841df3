//! Devices' files give the distances that their makers' meaning implies.

use serde_json::json;

use crate::lab::{Lab, column, sets};

/// A header, and a line for each of 40 frames.
fn table(header: &str, line: impl Fn(f64) -> String) -> String {
    format!("{header}\n{}", String::from_iter((0..40).map(|frame| line(f64::from(frame)) + "\n")))
}

/// The distance between two files, with values as they are.
fn distance(ending: &str, first: String, second: String, keys: &[&str]) -> f64 {
    let lab = Lab::empty();
    lab.write("study.toml", "[data]\npath = 'takes'\n[distance]\nnormalize = 'none'");
    lab.write(&format!("takes/a.{ending}"), first);
    lab.write(&format!("takes/b.{ending}"), second);
    lab.matrix("distances", &sets(keys))[[0, 1]]
}

fn xsens(nanoseconds: u32, pace: f64) -> String {
    table("// Update Rate: 100.0Hz\nPacketCounter\tYear\tUTC_Nano\tAcc_X\tAcc_Y", |frame| {
        format!(
            "{frame}\t\t{nanoseconds}\t{:.5}\t{:.5}",
            (pace * frame).sin(),
            (pace * frame).cos()
        )
    })
}

#[test]
fn the_time_of_day_is_no_movement() {
    assert_eq!(distance("txt", xsens(3, 0.2), xsens(47, 0.2), &[]), 0.0);
}

#[test]
fn a_muscles_force_does_not_wrap() {
    let forces = |force: f64| {
        let header = "Static Optimization\ninDegrees=no\nendheader\ntime\tflex_dig_r";
        table(header, |frame| format!("{}\t{force}", frame / 100.0))
    };
    let turn = std::f64::consts::TAU;
    let apart = distance("sto", forces(1.0), forces(1.0 + turn), &[]);
    assert!((apart - turn * 40_f64.sqrt()).abs() < 1e-6, "{apart}");
}

#[test]
fn a_lost_landmark_is_no_leap_unless_it_is_trusted() {
    let poses = |lost: f64| {
        let header = "scorer,n,n,n,n,n,n\nbodyparts,nose,nose,nose,tail,tail,tail\n\
                      coords,x,y,likelihood,x,y,likelihood";
        table(header, |frame| match frame == lost {
            true => format!("{frame},900,5,0.002,{},220,0.99", 260.0 + frame),
            false => format!("{frame},{},200,0.99,{},220,0.99", 300.0 + frame, 260.0 + frame),
        })
    };
    assert!(distance("csv", poses(-1.0), poses(20.0), &[]) < 1e-6);
    assert!(distance("csv", poses(-1.0), poses(20.0), &["data.confidence=0"]) > 100.0);
}

#[test]
fn inspect_names_the_dialect_and_what_each_column_was_taken_for() {
    let lab = Lab::empty();
    lab.write("a.txt", xsens(3, 0.2));
    let recording = &lab.json(&["inspect", "a.txt"])["recordings"][0];
    assert_eq!(recording["dialect"], "Xsens MT Manager");
    assert_eq!(
        json!(column(&recording["columns"], "role")),
        json!(["quantity", "quantity", "counter", "empty", "not read"])
    );
    let text = lab.text(&["inspect", "a.txt"]);
    assert!(text.contains("Xsens MT Manager"), "{text}");
    assert!(text.lines().any(|line| line.contains("UTC_Nano") && line.contains("not read")));
}

#[test]
fn a_model_that_learned_from_what_is_no_channel_must_be_trained_again() {
    let lab = Lab::empty();
    lab.write("study.toml", "[data]\npath = 'takes'\n[evaluate]\nrepeats = 1");
    for take in 0..12 {
        let pace = 0.2 * f64::from(1 + take % 2) + 0.003 * f64::from(take);
        // With no titles it is a plain table, in which every column of numbers is a channel.
        let plain = xsens(take, pace).replace("// Update Rate: 100.0Hz\n", "");
        lab.write(&format!("takes/{}/{take}.txt", ["slow", "quick"][take as usize % 2]), plain);
    }
    lab.text(&["export", "study.toml", "model", "model.nnksc"]);
    lab.write("new.txt", xsens(3, 0.2));
    let message = lab.refusal(&["predict", "model.nnksc", "new.txt"]);
    for expected in ["new.txt", "UTC_Nano", "no longer a channel", "train the model again"] {
        assert!(message.contains(expected), "{message}");
    }
}
