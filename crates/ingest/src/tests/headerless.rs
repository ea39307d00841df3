//! Tables whose columns a manifest names, and columns that only count up.

use nnksc_core::{Kind, Result, Silent};

use super::{cells, collect, file, names, parse};
use crate::{Entry, Options, read_all};

pub fn read(bytes: impl AsRef<[u8]>, columns: &str, rows: Option<usize>) -> Result<Vec<Entry>> {
    let columns = columns.split_terminator(',').map(str::to_owned).collect();
    let options = Options { columns, rows_per_frame: rows, ..Options::default() };
    read_all(&[file("a.txt", bytes)], &options, &Silent)
}

#[track_caller]
fn assert_refused(text: &str, columns: &str, rows: Option<usize>, expected: &str) {
    let message = read(text, columns, rows).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn declared_names_mean_what_they_would_in_a_header() {
    // The longer table is read as numbers, and the shorter as text.
    for frames in [3, 300] {
        let line =
            |frame: i32| format!("{} {} 1.5 {} 0.9 8 walk\n", frame / 2 * 4, 20 * frame, -frame);
        let body: String = (0..frames).map(line).collect();
        let columns = "frame,time (ms),x (deg),y,confidence,_,label";
        for above in ["", "My take\n\n", "n t a b c d e\n"] {
            let entry = read(format!("{above}{body}"), columns, None).unwrap().remove(0);
            let recording = &entry.recording;
            assert_eq!(names(recording), ["x (deg)", "y"]);
            assert_eq!(cells(recording)[..4], [1.5, 0.0, 1.5, -1.0].map(Some));
            assert_eq!((recording.frames(), recording.timing.rate), (frames as usize, Some(50.0)));
            assert_eq!(recording.label.as_deref(), Some("walk"));
        }
    }
}

#[test]
fn three_dots_stand_for_more_joints_or_for_numbered_channels() {
    let names_by = |columns| {
        let entries = read("7,1,2,3,4,5,6,\n7,1,2,3,4,5,6,\n", columns, None).unwrap();
        assert_eq!(entries[0].recording.timing.rate, None);
        names(&entries[0].recording).join(" ")
    };
    assert_eq!(names_by("frame,..."), "dim_0 dim_1 dim_2 dim_3 dim_4 dim_5");
    assert_eq!(
        names_by("frame,x,y,z,..."),
        "joint1.x joint1.y joint1.z joint2.x joint2.y joint2.z"
    );
    assert_eq!(names_by("frame,x,y,confidence,..."), "joint1.x joint1.y joint2.x joint2.y");
    assert_eq!(names_by("x,y,z,..."), "x y z dim_0 dim_1 dim_2 dim_3");
    assert_eq!(names_by("frame,ax,ay,az,..."), "ax ay az dim_0 dim_1 dim_2");
}

#[test]
fn names_that_do_not_fit_are_refused_with_the_line() {
    let expected = "a.txt, line 2: this row has 3 columns, but data.columns names";
    for columns in ["x,y", "a,b,c,d", "a,b,c,d,..."] {
        assert_refused("\n1 2 3\n4 5 6\n", columns, None, expected);
    }
    let long = format!("{0}1,2,3\n{0}", "1,2,\n".repeat(100));
    assert_refused(&long, "x,y", None, "line 101: this row has 3 columns");
    assert_refused("y,x\n1,2\n", "x,y", None, "line 1: the header has \"x\" as column 2");
}

#[test]
fn the_rows_of_a_frame_stand_side_by_side() {
    for frames in [2, 200] {
        let line = |row| format!("{},{},{row},2,3,1\n", f64::from(row / 3) / 4.0, row % 3);
        let text: String = (0..3 * frames).map(line).collect();
        let columns = "time,joint,x (m),y (m),z (m),confidence";
        let recording = read(&text, columns, Some(3)).unwrap().remove(0).recording;
        assert_eq!(recording.values.dim(), (frames as usize, 9));
        assert_eq!(recording.values.row(1).to_vec(), [3, 2, 3, 4, 2, 3, 5, 2, 3].map(f64::from));
        assert_eq!(names(&recording)[7], "joint3.y (m)");
        assert_eq!(recording.channels[7].kind, Kind::Position(1));
        assert_eq!(recording.timing.rate, Some(4.0));
    }
    let with_header = read("x,y\n1,2\n3,4\n\n5,6\n7,8\n", "", Some(2)).unwrap();
    assert_eq!(names(&with_header[0].recording), ["joint1.x", "joint1.y", "joint2.x", "joint2.y"]);
}

#[test]
fn rows_that_do_not_make_whole_frames_are_refused() {
    assert_refused("5\n6\n7\n", "x", Some(2), "line 3: the last frame has 1 row, not 2");
    let lost_row = "1,5\n1,5\n2,5\n3,5\n3,5\n4,5\n";
    assert_refused(lost_row, "frame,x", Some(2), "line 4: \"frame\" changes within a frame");
    assert_refused(&"hip,1\nknee,2\n".repeat(3), "joint,x", Some(3), "line 4: the \"joint\" here");
    assert_refused("1\n2\n3\n4 mm\n", "x", Some(2), "line 4, frame 2");
}

#[test]
fn a_channel_that_only_counts_up_is_warned_of_once() {
    let table = |first: fn(i32) -> f64| -> String {
        (0..20).map(|frame| format!("{},{}\n", first(frame), frame % 3)).collect()
    };
    let skipping = table(|frame| f64::from(190 + 2 * (frame - frame / 5)));
    let mut entries = collect(&[file("a.txt", &skipping), file("b.txt", &skipping)]).unwrap();
    let warnings: Vec<_> = entries.iter().flat_map(Entry::warnings).collect();
    assert!(matches!(warnings[..], [only] if only.contains("\"dim_0\" only counts up")));
    assert!(warnings[0].contains("data.columns"));
    entries[0].origin.warnings[0].insert_str(0, "in the sensor \"acc\", ");
    entries[0].recording.channels.remove(0);
    assert_eq!(entries[0].warnings().count(), 0);

    let count = |text| parse("a.txt", text).unwrap()[0].warnings().count();
    assert_eq!(count(table(|frame| f64::from(frame) / 50.0)), 1);
    assert_eq!(count(table(|frame| f64::from(frame).sqrt())), 0);
    assert_eq!(count(table(|frame| f64::from(frame / 10))), 0);
    assert_eq!(count(format!("nose.x,nose.y\n{skipping}")), 0);
    assert_eq!(read(&skipping, "frame,x", None).unwrap()[0].warnings().count(), 0);
}
