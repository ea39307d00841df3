use ndarray::array;
use nnksc_core::Kind;

use super::{assert_refused, cells, collect, file, names, only_recording, parse, parse_with};
use crate::Options;

#[test]
fn files_as_people_save_them_give_the_clean_result() {
    let utf16 = "\u{feff}x\tyé\r\n1.5\t2\r\n-3\t40\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    let saved = [
        "x,yé\n1.5,2\n-3,40\n",
        "\u{feff}x,yé\r\n1.5,2\r\n-3,4e1",
        "x,yé\r1.5,2\r-3,40\r",
        "x;yé\n1,5;2\n-3;40\n",
        "sep=;\nx;yé;;\n1,5;2;;\n;;;\n−3;40;;\n\n",
        "x,yé\n\"1,5\",\"2\"\n-3,+40\n",
        " x , \"yé\" \n 1.5 , 2 \n -3 , 40 \n",
        "Take 3, left arm\nRate,100\n\nx,yé\nmm,[deg]\n1.5,2\n-3,40\n",
        "x,ye\u{301}\n1.5,2\n-3,40\n",
        "  x   yé\n  1.5   2\n -3  40  \n",
        "# x,yé\n1.5,2\n-3,40\n",
        ",x,yé\n0,1.5,2\n1,-3,40\n",
        "Frame|Time (s)|x|yé|subject|hand\n1|0|1.5|2|7|left\n2|0.01|-3|40|7|left\n",
        "timestamp,x,yé\n2024-05-01 10:00:00,1.5,2\n2024-05-01 10:00:01,-3,40\n",
    ];
    let saved = saved.map(|text| text.as_bytes().to_vec());
    for bytes in saved.into_iter().chain([b"x,y\xe9\n1.5,2\n-3,40\n".to_vec(), utf16.collect()]) {
        let shown = String::from_utf8_lossy(&bytes).into_owned();
        let recording = parse("a.csv", &bytes).expect(&shown).remove(0).recording;
        assert_eq!(names(&recording), ["x", "yé"], "{shown:?}");
        assert_eq!(recording.values, array![[1.5, 2.0], [-3.0, 40.0]], "{shown:?}");
    }
}

#[test]
fn a_file_without_names_keeps_its_first_frame() {
    let values = |text| parse("a.csv", text).unwrap().remove(0).recording.values;
    assert_eq!(values("1.5,2\n-3,40"), array![[1.5, 2.0], [-3.0, 40.0]]);
    assert_eq!(values("0,1\n0,0"), array![[0.0, 1.0], [0.0, 0.0]]);
    assert_eq!(values("x,y,z\n0,1,2\n0.5,4,5"), array![[0.0, 1.0, 2.0], [0.5, 4.0, 5.0]]);
    assert_eq!(values("0\n0.5"), array![[0.0], [0.5]]);
    // These two are how pandas names a bare array's columns.
    assert_eq!(values("0,1,2\n0.5,4,5"), array![[0.5, 4.0, 5.0]]);
    assert_eq!(values(",0,1\n0,7,8"), array![[7.0, 8.0]]);
}

#[test]
fn a_clock_gives_the_rate_and_a_label_column_the_label() {
    let entry =
        parse("a.csv", "time,x,label\nms,,\n0,5,wave\n20,6,wave\n40,7,wave").unwrap().remove(0);
    assert_eq!(
        (entry.recording.timing.rate, entry.recording.label.as_deref()),
        (Some(50.0), Some("wave"))
    );
    assert_eq!(entry.origin.other_columns, ["time", "label"]);
}

#[test]
fn values_alone_never_make_a_column_a_counter_and_a_finger_is_not_an_index() {
    let channels = |text| names(&only_recording("a.csv", text)).join(" ");
    assert_eq!(channels("x,y\n1,5\n2,4\n3,9"), "x y");
    assert_eq!(channels("thumb,index\n1,0.5\n2,0.7\n3,0.9"), "thumb index");
    assert_eq!(channels("index,x\n0,0.5\n1,0.7\n2,0.9"), "x");
}

#[test]
fn faults_are_named_with_their_place() {
    for (text, expected) in [
        ("x,y\n1,oops\n3,4\n", "line 2, frame 1, channel \"y\": \"oops\" is not a number"),
        ("x,y\nerr,oops\n3,4\n", "line 2"),
        ("x,y\n1,2 mm\n3,4 mm\n", "\"2 mm\" is not a number"),
        ("x,y\n1,2\n3,4,5\n", "line 3: column 3 has a value, but no name"),
        ("x\n1,5\n2,5\n", "decimal"),
        ("time,x\n0,1\n1,3\nmean,2\n", "line 4: \"mean\" stands where a time"),
        ("x,x\n1,2\n", "line 1: two columns are named \"x\""),
        ("x\ty\n1,234\t5\n", "could be a decimal mark or a thousands separator"),
        ("x;y\n1,25;0.5\n", "has a decimal point"),
        ("0,1\n0.5,0.7\n", "names or the first frame"),
        ("x,y\n1,1e200\n", "line 2, frame 1, channel \"y\": 1e200 is past the limit"),
        ("time,x\n0,1\n0.1,2\n0.2,3\n0,4\n0.1,5\n", "line 5: the time falls"),
        ("id,x\na,1\na,2\nb,3\nb,4\nTotal,10\n", "line 6: \"Total\" stands where"),
        ("time,sensor,x\n0,a,1\n0,b,2\n", "gives the rows to different channels"),
        ("x,y\n1,2\n\"3,4\n5,6\n", "line 3"),
        ("time\n0\n1\n", "no column is a channel"),
        ("x,y\n", "the recording is empty"),
        ("", "the recording is empty"),
        ("PK\u{3}\u{4}\0\0", "not a text table"),
    ] {
        assert_refused("a.csv", text, expected);
    }
    assert_refused("a.csv", ",".repeat(30_000), "limit of 20000");
}

#[test]
fn gaps_are_kept_with_their_lines() {
    let entry = parse("a.csv", "x,y\n1,\n\ninf,4\n5\n").unwrap().remove(0);
    assert_eq!(cells(&entry.recording), [Some(1.0), None, None, Some(4.0), Some(5.0), None]);
    assert_eq!(entry.origin.frame_lines, [2, 4, 5]);
}

/// Large files take another way through polars than small ones.
#[test]
fn a_large_file_is_read_as_its_rows_are_in_a_small_one() {
    let rows = [
        "0.5,1,-2e1,a",
        " 7 ,+2,3,a",
        "",
        "1,,NaN,a",
        "2,?,\"4\",a",
        ",,,",
        "3,1",
        "1,2,3,\"a\nb\"",
        "4,1,2.5 ,a",
    ];
    let filler = "1.25,2,3,a\r\n".repeat(300);
    for row in rows {
        let small = parse("a.csv", format!("Title\n\nx,y,z,note\n9,9,9,a\n{row}\n8,8,8,a"))
            .unwrap()
            .remove(0);
        let large = parse("a.csv", format!("Title\n\nx,y,z,note\n{filler}9,9,9,a\n{row}\n8,8,8,a"))
            .unwrap()
            .remove(0);
        assert_eq!(cells(&large.recording)[900..], cells(&small.recording), "{row:?}");
        let lines = large.origin.frame_lines.iter().skip(300).map(|line| line - 300);
        assert_eq!(lines.collect::<Vec<_>>(), small.origin.frame_lines, "{row:?}");
    }
    for (row, expected) in
        [("1,2x,3,a", "line 302, frame 301, channel \"y\""), ("1,2,3,a,5", "column 5 has a value")]
    {
        assert_refused("a.csv", format!("x,y,z,note\n{filler}{row}\n{filler}"), expected);
    }
}

#[test]
fn units_say_what_a_channel_is() {
    let recording = only_recording(
        "a.csv",
        "knee (deg),hip_rad,hand x,hand y,hand z,acc_x [g],acc (left)\n,,mm,mm,mm,,\n1,2,3,4,5,6,7",
    );
    let units: Vec<_> = recording.channels.iter().map(|channel| channel.unit.as_str()).collect();
    assert_eq!(units, ["deg", "rad", "mm", "mm", "mm", "g", ""]);
    let kinds: Vec<_> = recording.channels.iter().map(|channel| channel.kind).collect();
    assert_eq!(
        kinds[..6],
        [
            Kind::Degrees,
            Kind::Radians,
            Kind::Position(0),
            Kind::Position(1),
            Kind::Position(2),
            Kind::Plain
        ]
    );
}

#[test]
fn the_rate_comes_from_a_title_or_a_clock_whose_unit_is_known() {
    for (text, rate) in [
        ("// Sample rate: 50.0Hz\nCounter\tx\n7\t1\n8\t2", Some(50.0)),
        ("timestamp,x\n1714557600000,1\n1714557600020,2", Some(50.0)),
        ("time,x\n2024-05-01T23:59:59.98Z,1\n2024-05-02T00:00:00.00Z,2", Some(50.0)),
        ("time,x\n0.01,1\n0.01,1\n0.05,2", Some(50.0)),
        ("time,x\n,1\n0.02,1\n#REF!,1\n0.06,1\n0.08,1", Some(50.0)),
        ("time,x\n0,1\n20,2\n40,3", None),
    ] {
        assert_eq!(only_recording("a.csv", text).timing.rate, rate, "{text:?}");
    }
    let rows = (0..40)
        .filter(|frame| !(10..20).contains(frame))
        .map(|frame| format!("{},1\n", f64::from(frame) / 50.0));
    let timing = only_recording("a.csv", format!("time,x\n{}", rows.collect::<String>())).timing;
    assert_eq!((timing.rate, timing.frame_at(0.5)), (Some(50.0), Some(15)));
}

#[test]
fn a_long_table_gives_one_recording_for_each_id() {
    let text = "id,subject,t,x,label\nb,S1,0,1,up\na,S2,0,5,down\nb,S1,0.5,2,up\na,S2,0.5,6,down\n";
    let [b, a] = parse("a.csv", text).unwrap().try_into().unwrap();
    assert_eq!(
        (b.recording.id.as_str(), &b.recording.values, b.recording.timing.rate),
        ("b", &array![[1.0], [2.0]], Some(2.0))
    );
    let (_, subject) = &a.origin.notes[1];
    assert_eq!(
        (a.recording.label.as_deref(), subject, a.origin.line),
        (Some("down"), &"S2".to_owned(), Some(3))
    );

    let ids = |entries: Vec<crate::Entry>| {
        entries.into_iter().map(|entry| entry.recording.id).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        ids(parse("a.csv", "subject,trial,x\n1,1,0\n1,1,0\n1,2,0\n2,1,0\n").unwrap()),
        "1/1 1/2 2/1"
    );
    assert_eq!(ids(parse("a.csv", "id,x\nfirst,1\n,2\nsecond,3\n,4").unwrap()), "first second");
    assert_eq!(ids(parse("a.csv", "id,x\n1,5\n2,5\n3,5").unwrap()), "a");
    assert_eq!(ids(parse("a.csv", "sequence,x\n0,5\n1,5\n0,5\n1,5").unwrap()), "a");
    assert_eq!(
        ids(parse_with("a.csv", text, &Options { id: Some(Vec::new()), ..Options::default() })),
        "a"
    );
    let options = Options { id: Some(vec!["Swing".into()]), ..Options::default() };
    assert_eq!(ids(parse_with("a.csv", "swing,x\n07,1\n07,2\n8,3", &options)), "07 8");
    assert_eq!(
        ids(collect(&[file("a.csv", text), file("c.csv", text)]).unwrap()),
        "a:b a:a c:b c:a"
    );
}

#[test]
fn a_label_column_that_changes_marks_stretches() {
    let entry = parse("a.csv", "x,activity\n1,walk\n2,walk\n3,\n4,run").unwrap().remove(0);
    assert_eq!(
        (entry.recording.label, entry.origin.stretches),
        (None, vec![(0..2, "walk".into()), (3..4, "run".into())])
    );
}

#[test]
fn a_file_that_breaks_off_after_an_opening_quote_is_refused() {
    assert_refused("a.csv", format!("x,y\n{}1,\"", "1,2\n".repeat(100)), "line 102");
}
