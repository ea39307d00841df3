//! The default model on studies that are far from the archives' tidy sets.

use std::f64::consts::TAU;

use nnksc_core::Seed;
use rand::RngExt;
use serde_json::Value;

use crate::lab::{Lab, figure};

/// A kind of channel, with the size of its values.
#[derive(Clone, Copy)]
enum Sensor {
    Telling(f64),
    Noise(f64),
    Constant,
}
use Sensor::{Constant, Noise, Telling};

fn recording(class: usize, number: usize, sensors: &[Sensor]) -> String {
    let mut random = Seed(number as u64).derive(class).generator();
    let frames = random.random_range(35..45);
    let phase = random.random_range(-0.5..0.5);
    let names: Vec<_> = (0..sensors.len()).map(|sensor| format!("s{sensor}")).collect();
    let mut lines = vec![names.join(",")];
    for frame in 0..frames {
        let angle = (1.0 + class as f64 / 2.0) * TAU * f64::from(frame) / f64::from(frames) + phase;
        let values = sensors.iter().map(|sensor| match sensor {
            Telling(size) => size * (angle.sin() + random.random_range(-0.4..0.4)),
            Noise(size) => size * random.random_range(-1.0..1.0),
            Constant => 9.81,
        });
        lines.push(Vec::from_iter(values.map(|value| value.to_string())).join(","));
    }
    lines.join("\n")
}

/// Each class has 10 test recordings, so a model that neglects a small class shows it.
fn study(sizes: &[usize], sensors: &[Sensor]) -> Lab {
    let lab = Lab::empty();
    lab.write("study.toml", "[data]\ntrain = \"train\"\ntest = \"test\"\n");
    for (class, &size) in sizes.iter().enumerate() {
        for number in 0..size + 10 {
            let side = if number < size { "train" } else { "test" };
            let name = format!("{side}/class{class}/{class}-{number}.csv");
            lab.write(&name, recording(class, number, sensors));
        }
    }
    lab
}

#[track_caller]
fn learns(sizes: &[usize], sensors: &[Sensor]) -> Value {
    let report = study(sizes, sensors).run(&[]);
    let most = (sizes.iter().sum::<usize>() / 2).max(sizes.len());
    assert!(figure(&report, "accuracy") >= 0.95, "{report}");
    assert!(figure(&report, "atoms") <= most as f64 && figure(&report, "atoms_per_code") <= 8.0);
    assert!(figure(&report, "worst_ds") >= 0.99, "{report}");
    report
}

#[test]
fn few_recordings_few_classes_and_unequal_classes() {
    for sizes in [&[3, 3, 3, 3][..], &[1, 1, 9], &[10, 10], &[80, 4, 4], &[3, 60]] {
        learns(sizes, &[Telling(1.0), Telling(1.0)]);
    }
}

#[test]
fn constant_channels_get_no_weight() {
    let report = learns(&[8, 8, 8], &[Constant, Telling(1.0), Constant]);
    assert_eq!(report["chosen"][0]["channels"]["s0"], 0.0);
}

#[test]
fn one_small_telling_channel_is_found_among_large_noisy_ones() {
    let sensors = [&[Telling(0.001)][..], &[Noise(1000.0); 11]].concat();
    let report = learns(&[10, 10, 10], &sensors);
    assert!(report["chosen"][0]["channels"]["s0"].as_f64().unwrap() > 3.0 / 12.0, "{report}");
    learns(&[3, 3, 3], &sensors[..4]);
}

#[test]
fn without_labels_each_atom_still_keeps_to_one_kind() {
    let lab = study(&[10, 10, 10], &[Telling(1.0), Noise(1.0), Constant]);
    assert_eq!(lab.run(&["--set", "data.labels=false"])["results"][0]["method"], "nnksc");
    let codes = lab.matrix("codes", &["--set", "data.labels=false"]);
    let leader = |row: usize| {
        (0..codes.ncols()).max_by(|&a, &b| codes[[row, a]].total_cmp(&codes[[row, b]]))
    };
    let pairs = (30..60).flat_map(|a| (30..a).map(move |b| (a, b)));
    let sharing: Vec<_> = pairs.filter(|&(a, b)| leader(a) == leader(b)).collect();
    let together = sharing.len();
    let mixed = sharing.iter().filter(|&&(a, b)| a / 10 != b / 10).count();
    assert!(together > 30 && mixed == 0, "{together} {mixed}");
}
