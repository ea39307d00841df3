//! Several sensors in one recording.

use std::f64::consts::TAU;
use std::fs;

use nnksc_core::{Recording, Silent};
use serde_json::json;

use crate::c3d_writer::{INTEL, c3d};
use crate::lab::{Lab, column, sets};
use crate::preparing::bvh;

const NAME: &str = "data.name={take}_{sensor}";
/// A moment in 2019, in milliseconds since 1970.
const EPOCH: f64 = 1_547_219_408_431.0;

fn table<const N: usize>(header: &str, frames: usize, row: impl Fn(f64) -> [f64; N]) -> String {
    let rows = (0..frames).map(|frame| row(frame as f64).map(|value| value.to_string()).join(","));
    Vec::from_iter([header.to_owned()].into_iter().chain(rows)).join("\n")
}

/// A lab with the sensors "a" and "b" of one take.
fn pair(a: impl AsRef<[u8]>, b: impl AsRef<[u8]>) -> Lab {
    let lab = Lab::empty();
    lab.write("takes/1_a.csv", a);
    lab.write("takes/1_b.csv", b);
    lab.write("study.toml", "[data]\npath = 'takes'\nname = '{take}_{sensor}'\n");
    lab
}

#[track_caller]
fn read(lab: &Lab, keys: &[&str]) -> Vec<Recording> {
    let overrides: Vec<_> = keys.iter().map(|key| key.parse().unwrap()).collect();
    let takes = nnksc_commands::read(&[lab.path("takes")], &overrides, &Silent).unwrap();
    takes.into_iter().map(|take| take.recording).collect()
}

#[track_caller]
fn joined(lab: &Lab, keys: &[&str]) -> Recording {
    read(lab, &[&[NAME], keys].concat()).remove(0)
}

#[track_caller]
fn assert_column(recording: &Recording, name: &str, expected: impl Fn(f64) -> f64) {
    let column = recording.names().position(|known| known == name).expect(name);
    for (frame, value) in recording.values.column(column).iter().enumerate() {
        let expected = expected(frame as f64);
        assert!((value - expected).abs() < 1e-9, "{name}, frame {frame}: {value} for {expected}");
    }
}

fn refusal(lab: &Lab, keys: &[&str]) -> String {
    lab.refusal(&[&["run", "study.toml", "--until", "ingest"], &sets(keys)[..]].concat())
}

/// All that a call prints, which must succeed.
#[track_caller]
fn told(lab: &Lab, arguments: &[&str]) -> String {
    let output = lab.call(arguments);
    let told = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{told}");
    told
}

#[test]
fn clocks_are_joined_over_their_common_time_and_across_a_dropped_stretch() {
    // Each value is its own time in milliseconds. The slower sensor starts later, and drops a second.
    let stamped = |time: f64| [EPOCH + time, time];
    let skipped = |frame: f64| if frame < 20.0 { 0.0 } else { 1000.0 };
    let lab = pair(
        table("epoch (ms),v", 50, |frame| stamped(133.0 + 80.0 * frame + skipped(frame))),
        table("epoch (ms),v", 125, |frame| stamped(40.0 * frame + frame % 3.0)),
    );
    let recording = joined(&lab, &[]);
    let rate = recording.timing.rate.unwrap();
    assert_eq!((recording.id.as_str(), recording.frames(), rate.round()), ("1", 121, 25.0));
    for name in ["a.v", "b.v"] {
        assert_column(&recording, name, |frame| 133.0 + 1000.0 * frame / rate);
    }
    let told = told(&lab, &["inspect", "takes", "--set", NAME]);
    assert!(told.contains("\"a\" skips 1.08 s after its frame 20"), "{told}");
}

#[test]
fn dates_are_one_clock_however_they_are_written() {
    let rows = (0..20).map(|frame| {
        format!("2019-01-11T15:10:{:06.3}Z,{}\n", 8.531 + 0.1 * f64::from(frame), 100 * (frame + 1))
    });
    let dates = rows.fold("time,v\n".to_owned(), |text, row| text + &row);
    let lab = pair(dates, table("epoch (ms),v", 3000, |frame| [EPOCH + frame, frame]));
    let recording = joined(&lab, &[]);
    assert_eq!(recording.frames(), 1901);
    for name in ["a.v", "b.v"] {
        assert_column(&recording, name, |frame| 100.0 + frame);
    }
}

#[test]
fn a_sensor_with_no_frames_or_only_one_is_refused() {
    for short in ["time,v\n", "time,v\n0.5,1\n"] {
        let lab = pair(short, table("time,v", 21, |frame| [frame / 10.0, frame]));
        assert!(refusal(&lab, &[]).contains("1_a.csv"));
    }
}

#[test]
fn sensors_that_do_not_overlap_are_refused_unless_they_start_together() {
    let lab = pair(
        table("time,v", 21, |frame| [frame / 10.0, frame]),
        table("time,v", 31, |frame| [50.0 + frame / 20.0, frame]),
    );
    let message = refusal(&lab, &[]);
    assert!(message.contains("do not overlap") && message.contains("1_b.csv"), "{message}");
    let recording = joined(&lab, &["data.align=start"]);
    assert_eq!((recording.frames(), recording.timing.rate), (31, Some(20.0)));
    assert_column(&recording, "a.v", |frame| frame / 2.0);
    assert_column(&joined(&lab, &["data.align=stretch"]), "a.v", |frame| frame * 2.0 / 3.0);
}

#[test]
fn without_clocks_only_sensors_that_are_alike_need_no_key() {
    let squares = |frames| table("v", frames, |frame| [frame * frame]);
    assert_column(&joined(&pair(squares(9), squares(9)), &[]), "b.v", |frame| frame * frame);

    let lab = pair(squares(3), squares(5));
    assert!(refusal(&lab, &[]).contains("data.align"));
    assert!(refusal(&lab, &["data.align=clock"]).contains("no time column"));
    assert!(
        refusal(&lab, &["data.align=start", "data.sensors.a.rate=5"]).contains("\"b\" has no rate")
    );
    let halves = |frame: f64| [0.0, 0.5, 1.0, 2.5, 4.0][frame as usize];
    assert_column(&joined(&lab, &["data.align=stretch"]), "a.v", halves);
    let rates = ["data.align=start", "data.rate=10", "data.sensors.a.rate=5"];
    assert_column(&joined(&lab, &rates), "a.v", halves);
    assert!(refusal(&lab, &["data.sensors.c.rate=5"]).contains("no file is of the sensor \"c\""));
}

#[test]
fn no_value_is_made_up_across_a_wrap_a_sign_change_or_a_gap() {
    let lab = pair(
        "knee (deg),yaw,force,qw,qx,qy,qz,v\n170,356,170,1,0,0,0,1\n-174,2,-174,-1,0,0,0,\n-170,4,-170,-1,0,0,0,3\n",
        table("v", 5, |frame| [frame * frame]),
    );
    let recording = joined(&lab, &["data.align=stretch"]);
    let halfway = recording.values.row(1).to_vec();
    assert_eq!((halfway[0], halfway[1], halfway[2], halfway[3]), (178.0, 359.0, -2.0, 1.0));
    let gaps = recording.values.column(7).mapv(f64::is_nan).to_vec();
    assert_eq!(gaps, [false, true, true, true, false]);
}

#[test]
fn a_missing_partner_is_named_and_a_second_file_is_refused() {
    let values = table("v", 9, |frame| [frame * frame]);
    let lab = pair(&values, &values);
    lab.write("takes/2_a.csv", &values);
    let told = told(&lab, &["run", "study.toml", "--until", "ingest"]);
    assert!(told.contains("2_a.csv") && told.contains("no partner of the sensor \"b\""), "{told}");
    assert_eq!(read(&lab, &[NAME]).len(), 1);

    lab.write("takes/again/1_b.csv", &values);
    let message = refusal(&lab, &[]);
    assert!(
        message.contains("takes/1_b.csv and ") && message.contains("again/1_b.csv"),
        "{message}"
    );
}

#[test]
fn test_files_have_no_say_in_the_sensors_and_no_partners_in_training() {
    let lab = Lab::empty();
    let names =
        ["train/1_a", "train/1_b", "train/2_a", "test/1_a", "test/1_b", "test/1_c", "test/2_b"];
    for (number, name) in names.iter().enumerate() {
        lab.write(&format!("{name}.csv"), table("v", 9, |frame| [frame * frame + number as f64]));
    }
    lab.write(
        "study.toml",
        "[data]\ntrain = 'train'\ntest = 'test'\nname = '{take}_{sensor}'\nlabels = false\n",
    );
    let distances =
        lab.matrix("distances", &sets(&["distance.normalize=none", "distance.radius=0"]));
    // In each of 9 frames, both channels differ by 3.
    assert_eq!(distances.nrows(), 2);
    assert!((distances[[0, 1]].powi(2) - 162.0).abs() < 1e-3, "{distances}");
}

#[test]
fn the_parts_of_one_file_are_joined_with_its_events() {
    let lab = Lab::empty();
    lab.write("takes/walk.c3d", c3d(INTEL, true));
    let keys = ["data.sensors.body.section=points", "data.sensors.emg.section=analog"];
    let recording = read(&lab, &keys).remove(0);
    assert_eq!(
        (recording.id.as_str(), recording.frames(), recording.timing.rate),
        ("walk", 119, Some(200.0))
    );
    assert_column(&recording, "body.LASI.x", |frame| 1.0 + frame / 2.0);
    assert_column(&recording, "emg.EMG", |frame| frame);
    let events =
        lab.json(&[&["inspect", "takes"], &sets(&keys)[..]].concat())["recordings"][0]["events"]
            .take();
    let times = column(&events, "time");
    assert!(times.len() == 1 && (times[0].as_f64().unwrap() - 1.5).abs() < 1e-9, "{events}");
}

#[test]
fn a_label_column_and_a_span_table_count_the_joined_frames() {
    let rows = (0..11).map(|frame| {
        format!(
            "{},{},{}\n",
            f64::from(frame) / 10.0,
            frame % 4,
            ["sit", "walk"][usize::from(frame > 4)]
        )
    });
    let slow = rows.fold("time,v,label\n".to_owned(), |text, row| text + &row);
    let lab = pair(slow, table("time,v", 31, |frame| [frame / 30.0, frame % 7.0]));
    let segments = |key: &str| {
        lab.text(&["export", "study.toml", "segments", "out.csv", "--set", key]);
        Vec::from_iter(lab.rows("out.csv").iter().map(|row| row[..4].join(" ")))
    };
    assert_eq!(segments("segment.by=table"), ["1 1 14 sit", "1 15 31 walk"]);
    lab.write("spans.csv", "recording,start_frame,end_frame,label\n1,20,31,jump\n");
    assert_eq!(segments("segment.table=spans.csv"), ["1 20 31 jump"]);
}

#[test]
fn long_tables_are_joined_by_their_ids() {
    let lab = pair("id,v\np,1\np,5\nq,3\nq,9\n", "id,v\nq,30\nq,90\np,10\np,50\n");
    let recordings = read(&lab, &[NAME]);
    assert_eq!(recordings[1].id, "1:q");
    assert_eq!(recordings[1].values, ndarray::array![[3.0, 30.0], [9.0, 90.0]]);
}

/// The slow sensor tells "a" from the other classes, and the fast one tells "c".
fn write_take(lab: &Lab, [slow, fast]: [&str; 2], number: usize) {
    let wave = |turns: usize, time: f64| (TAU * turns as f64 * time + number as f64 / 100.0).sin();
    let [slow_turns, fast_turns] = [[1, 1], [2, 1], [2, 3]][number % 3];
    lab.write(slow, table("time,v", 21, |frame| [frame / 20.0, wave(slow_turns, frame / 20.0)]));
    lab.write(fast, table("time,v", 41, |frame| [frame / 40.0, wave(fast_turns, frame / 40.0)]));
}

fn lab_with_model() -> Lab {
    let lab = Lab::empty();
    for number in 0..24 {
        let stem = format!("takes/{}-{number}", ["a", "b", "c"][number % 3]);
        write_take(&lab, [&format!("{stem}-acc.csv"), &format!("{stem}-gyro.csv")], number);
    }
    lab.write("study.toml", "[data]\npath = 'takes'\nname = '{label}-{trial}-{sensor}.csv'\n");
    lab.text(&["export", "study.toml", "model", "m.nnksc", "--split", "all"]);
    lab
}

#[test]
fn a_model_of_two_sensors_pairs_new_files_by_the_names_of_its_sensors() {
    let lab = lab_with_model();
    write_take(&lab, ["new/a-99-acc.csv", "new/a-99-gyro.csv"], 30);
    write_take(&lab, ["new/ACC_monday.csv", "new/GYRO_monday.csv"], 31);
    write_take(&lab, ["new/acc/late.csv", "new/gyro/late.csv"], 32);
    write_take(&lab, ["new/lone_acc.csv", "other.csv"], 33);
    let found = lab.json(&["predict", "m.nnksc", "new"])["predictions"].take();
    assert_eq!(column(&found, "id"), ["monday", "a-99", "late"]);
    assert_eq!(column(&found, "best_label"), ["b", "a", "c"]);
    assert!(told(&lab, &["predict", "m.nnksc", "new"]).contains("lone_acc.csv is left out"));

    let two = lab.json(&["predict", "m.nnksc", "new/GYRO_monday.csv", "new/ACC_monday.csv"]);
    let [alone] = &two["predictions"].as_array().unwrap()[..] else { panic!("{two}") };
    assert_eq!(column(&alone["atoms"], "atom"), column(&found[0]["atoms"], "atom"));
    // The last bits of a code depend on how many recordings are whitened together.
    let [alone, together] = [alone, &found[0]].map(|found| found["residual"].as_f64().unwrap());
    assert!((alone - together).abs() < 1e-12);
    let message = lab.refusal(&["predict", "m.nnksc", "new/lone_acc.csv", "other.csv"]);
    assert!(message.contains("lone_acc.csv") && message.contains("\"new_gyro\""), "{message}");
}

#[test]
fn a_model_of_one_sensor_reads_any_file() {
    let lab = lab_with_model();
    let only_acc = ["--set", "data.path=takes/*acc.csv"];
    lab.text(&[&["export", "study.toml", "model", "acc.nnksc"], &only_acc[..]].concat());
    write_take(&lab, ["new.csv", "unused.csv"], 30);
    assert_eq!(lab.json(&["predict", "acc.nnksc", "new.csv"])["predictions"][0]["best_label"], "a");
    let found = lab.json(&["predict", "acc.nnksc", "takes"])["predictions"].take();
    assert_eq!(column(&found, "id").len(), 24);
}

#[test]
fn a_search_keeps_the_files_of_a_recording_together() {
    let lab = lab_with_model();
    write_take(&lab, ["q_acc.csv", "q_gyro.csv"], 32);
    let search = || lab.json(&["search", "m.nnksc", "q_*.csv", "--in", "takes"]);
    let first = search();
    assert_eq!((&first["collection"], &first["coded"]), (&json!(24), &json!(24)));
    assert_eq!(first["queries"][0]["matches"][0]["file_label"], "c");
    assert_eq!(search()["coded"], 0);
    fs::copy(lab.path("q_gyro.csv"), lab.path("takes/b-1-gyro.csv")).unwrap();
    assert!((1..6).contains(&search()["coded"].as_u64().unwrap()));
}

/// The distance between two takes, each with a file for "body" and the same file for "imu".
fn apart(ending: &str, bodies: [Vec<u8>; 2], keys: &[&str]) -> f64 {
    let lab = Lab::empty();
    for (take, body) in bodies.iter().enumerate() {
        lab.write(&format!("takes/{take}_body.{ending}"), body);
        lab.write(
            &format!("takes/{take}_imu.csv"),
            table("x,y,z", 50, |frame| [frame % 3.0, 1.0, frame % 5.0]),
        );
    }
    lab.write("study.toml", "[data]\npath = 'takes'\nname = '{take}_{sensor}'\nalign = 'stretch'\n[distance]\nnormalize = 'none'\n");
    lab.matrix("distances", &sets(keys))[[0, 1]]
}

#[test]
fn a_skeleton_beside_another_sensor_loses_the_room() {
    let bodies = || [bvh(30, 30, 0.0, 0.0), bvh(30, 30, 500.0, 70.0)];
    for keys in [&[][..], &["prepare.skeleton=angles"], &["prepare.channels=body"]] {
        assert!(apart("bvh", bodies(), keys) < 1e-3, "{keys:?}");
    }
    assert!(apart("bvh", bodies(), &["prepare.root=keep"]) > 100.0);
    for only_imu in ["prepare.channels=imu", "prepare.channels=imu.*", "prepare.exclude=body"] {
        assert_eq!(apart("bvh", bodies(), &["prepare.root=keep", only_imu]), 0.0);
    }
}

/// Two hips and a rising hand, moved along x and turned about y.
fn points(header: &str, shift: f64, turn: f64) -> Vec<u8> {
    let in_room = |[x, y, z]: [f64; 3]| {
        [shift + x * turn.cos() + z * turn.sin(), y, z * turn.cos() - x * turn.sin()]
    };
    let row = |frame: f64| {
        let points = [[-1.0, 9.0, 0.0], [1.0, 9.0, 0.0], [2.0, 9.0 + frame, 3.0]].map(in_room);
        <[f64; 9]>::try_from(points.concat()).unwrap()
    };
    table(header, 20, row).into()
}

#[test]
fn markers_find_their_twins_through_the_sensor_and_the_person() {
    let header = |person: &str| {
        ["LHIP", "RHIP", "HAND"]
            .map(|name| ["x", "y", "z"].map(|axis| format!("{person}{name}.{axis}")))
            .concat()
            .join(",")
    };
    let bodies = || [points(&header("Ann:"), 0.0, 0.0), points(&header("Bob:"), 500.0, 1.0)];
    let declared = ["prepare.positions=body", "prepare.up=y"];
    assert!(apart("csv", bodies(), &declared) < 1e-3);
    assert!(
        apart(
            "csv",
            bodies(),
            &[&declared[..], &["prepare.heading=['body.LHIP', 'RHIP']"]].concat()
        ) < 1e-3
    );
    assert!(apart("csv", bodies(), &[]) > 100.0);
}

#[test]
fn markers_beside_a_skeleton_lose_the_room_too() {
    for header in [
        "LHIP.x,LHIP.y,LHIP.z,RHIP.x,RHIP.y,RHIP.z,c.x,c.y,c.z",
        "a.x,a.y,a.z,b.x,b.y,b.z,c.x,c.y,c.z",
    ] {
        let lab = Lab::empty();
        for (take, shift) in [0.0, 500.0].into_iter().enumerate() {
            lab.write(&format!("{take}_suit.bvh"), bvh(30, 30, shift, 0.0));
            lab.write(&format!("{take}_dots.csv"), points(header, shift, 0.0));
        }
        lab.write(
            "study.toml",
            "[data]\ntrain = '0_*'\ntest = '1_*'\nname = '{take}_{sensor}'\nalign = 'stretch'\n\
             [prepare]\npositions = 'dots'\n[distance]\nnormalize = 'none'\n",
        );
        assert!(lab.matrix("distances", &[])[[0, 1]] < 1e-3, "{header}");
    }
}

#[test]
fn a_hidden_marker_is_left_out_and_another_sensors_long_gap_is_refused() {
    let hidden = |frame: f64| if (5.0..35.0).contains(&frame) { f64::NAN } else { frame % 4.0 };
    let markers = table("a.x,a.y,a.z,b.x,b.y,b.z", 40, |frame| {
        [1.0, frame % 3.0, 2.0, hidden(frame), 0.0, 0.0]
    });
    let lab = pair(markers, table("v", 40, |frame| [frame % 5.0]));
    let told =
        told(&lab, &["run", "study.toml", "--until", "ingest", "--set", "prepare.positions=a"]);
    assert!(told.contains("1 marker is left out") && told.contains("\"a.b\""), "{told}");

    lab.write(
        "takes/1_b.csv",
        table("v,u", 40, |frame| [if frame >= 9.0 { f64::NAN } else { 1.0 }, 2.0]),
    );
    assert!(refusal(&lab, &["prepare.positions=a"]).contains("frame 10, channel \"b.v\""));
}

#[test]
fn numbered_channels_are_positions_in_threes() {
    let header = Vec::from_iter((0..9).map(|number| format!("c{number}"))).join(",");
    let bodies = || [points(&header, 0.0, 0.0), points(&header, 500.0, 0.0)];
    for key in ["prepare.positions=body", "prepare.positions=c*", "prepare.positions=c0..c8"] {
        assert!(apart("csv", bodies(), &[key]) < 1e-3, "{key}");
    }
    let lab = pair(points(&header, 0.0, 0.0), table("x1,y1,z1", 20, |frame| [frame % 2.0; 3]));
    let message = refusal(&lab, &["prepare.positions=c1..c8"]);
    assert!(message.contains("8 channels from \"a.c1\" to \"a.c8\""), "{message}");
    assert!(refusal(&lab, &["prepare.positions=b"]).contains("does not end in x, y or z"));
}

#[test]
fn an_array_with_its_coordinates_first_is_still_read_as_points() {
    let lab = Lab::empty();
    for (take, shift) in [0.0, 500.0].into_iter().enumerate() {
        let values = ndarray::Array3::from_shape_fn((3, 4, 30), |(axis, joint, frame)| {
            (joint * frame % 7) as f64 + if axis == 0 { shift } else { 0.0 }
        });
        ndarray_npy::write_npy(lab.path(&format!("{take}.npy")), &values).unwrap();
    }
    lab.write(
        "study.toml",
        "data = { path = '?.npy', axes = ['channel', 'channel', 'frame'] }\nprepare.positions = '*'\ndistance.normalize = 'none'\n",
    );
    assert!(lab.matrix("distances", &[])[[0, 1]] < 1e-3);
}
