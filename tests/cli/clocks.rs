//! Skipped frames are gaps, and are never spliced.

use crate::lab::{Lab, sets};

const STUDY: &str = "data.path = 'takes'\ndistance.normalize = 'none'\n";

/// A ramp at 50 Hz, which a straight line restores exactly. `stamp` writes a frame's first cell.
fn ramp(header: &str, frames: impl Iterator<Item = u32>, stamp: fn(u32) -> f64) -> String {
    let rows = frames.map(|frame| format!("{},{},{}\n", stamp(frame), 3 * frame, 7 * frame));
    format!("{header},u,v\n{}", String::from_iter(rows))
}

fn seconds(frame: u32) -> f64 {
    f64::from(frame) / 50.0
}

fn whole_and(header: &str, frames: impl Iterator<Item = u32>, stamp: fn(u32) -> f64) -> Lab {
    let lab = Lab::empty();
    lab.write("study.toml", STUDY);
    lab.write("takes/a.csv", ramp(header, 0..200, stamp));
    lab.write("takes/b.csv", ramp(header, frames, stamp));
    lab
}

#[test]
fn short_skips_are_bridged_with_or_without_a_rate() {
    let frames = || (0..200).filter(|frame| !(50..58).contains(frame) && frame % 9 != 4);
    for (header, stamp, keys) in [
        ("time", seconds as fn(u32) -> f64, &[][..]),
        ("frame", f64::from, &[]),
        ("frame", f64::from, &["data.rate=50"]),
        ("time", seconds, &["data.rates={ '*' = 100 }"]),
    ] {
        let distances = whole_and(header, frames(), stamp).matrix("distances", &sets(keys));
        assert!(distances[[0, 1]] < 1e-6, "{header} {keys:?}: {distances}");
    }
}

#[test]
fn a_sensors_dropout_is_named_and_one_that_costs_much_is_refused() {
    let lab = whole_and("time", (0..50).chain(80..200), seconds);
    let output = lab.call(&["run", "study.toml", "--until", "ingest"]);
    let told = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && told.contains("skips 0.62 s after frame 50"), "{told}");
    lab.refusal(&["run", "study.toml", "--until", "ingest", "--set", "prepare.max_gap='0.2 s'"]);

    let lab = whole_and("time", (0..50).chain(150..200), seconds);
    let refusal = lab.refusal(&["run", "study.toml", "--until", "ingest"]);
    assert!(refusal.contains("b.csv") && refusal.contains("\"100 frames\""), "{refusal}");
    assert!(lab.matrix("distances", &sets(&["prepare.max_gap='100 frames'"]))[[0, 1]] < 1e-6);
}

#[test]
fn frames_that_only_come_late_are_no_skips() {
    // Five frames arrive at once, every tenth of a second.
    let in_bursts = |frame: u32| f64::from(frame / 5) / 10.0 + f64::from(frame % 5) / 1000.0;
    let with_jitter = |frame: u32| seconds(frame) + if frame % 7 == 3 { 0.016 } else { 0.0 };
    for stamp in [in_bursts as fn(u32) -> f64, with_jitter] {
        let lab = whole_and("time", 0..200, seconds);
        lab.write("takes/b.csv", ramp("time", 0..200, stamp));
        assert_eq!(lab.matrix("distances", &[])[[0, 1]], 0.0);
    }
}

#[test]
fn spans_still_count_the_rows_of_the_file() {
    for (header, stamp) in [("time", seconds as fn(u32) -> f64), ("frame", f64::from)] {
        let lab = whole_and(header, (0..20).chain(25..200), stamp);
        lab.append("study.toml", "segment.table = 'spans.csv'\n");
        lab.write("spans.csv", "recording,start_frame,end_frame,label\na,101,150,x\nb,96,145,y\n");
        assert!(lab.matrix("distances", &[])[[0, 1]] < 1e-6);
        lab.text(&["export", "study.toml", "segments", "segments.csv"]);
        assert_eq!(lab.rows("segments.csv")[1][..3], ["b", "96", "145"]);
    }
}
