use ndarray::array;
use nnksc_core::Silent;

use super::{assert_refused, file, parse};
use crate::{Gaps, collect, read};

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
        "# x,yé\n1.5,2\n-3,40\n",
        ",x,yé\n0,1.5,2\n1,-3,40\n",
        "Frame|Time (s)|x|yé|subject|hand\n1|0|1.5|2|7|left\n2|0.01|-3|40|7|left\n",
        "timestamp,x,yé\n2024-05-01 10:00:00,1.5,2\n2024-05-01 10:00:01,-3,40\n",
    ];
    let saved = saved.map(|text| text.as_bytes().to_vec());
    for bytes in saved.into_iter().chain([b"x,y\xe9\n1.5,2\n-3,40\n".to_vec(), utf16.collect()]) {
        let shown = String::from_utf8_lossy(&bytes).into_owned();
        let recording = parse("a.csv", &bytes).expect(&shown).remove(0).recording;
        assert_eq!(recording.channels, ["x", "yé"], "{shown:?}");
        assert_eq!(recording.values, array![[1.5, 2.0], [-3.0, 40.0]], "{shown:?}");
    }
}

#[test]
fn a_file_without_names_keeps_its_first_frame() {
    let values = |text| parse("a.csv", text).unwrap().remove(0).recording.values;
    assert_eq!(values("1.5,2\n-3,40"), array![[1.5, 2.0], [-3.0, 40.0]]);
    assert_eq!(values("0,1\n0,0"), array![[0.0, 1.0], [0.0, 0.0]]);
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
        (entry.recording.rate, entry.recording.label.as_deref()),
        (Some(50.0), Some("wave"))
    );
    assert_eq!(entry.origin.other_columns, ["time", "label"]);
}

#[test]
fn values_alone_never_make_a_column_a_counter_and_a_finger_is_not_an_index() {
    let channels = |text| parse("a.csv", text).unwrap().remove(0).recording.channels;
    assert_eq!(channels("x,y\n1,5\n2,4\n3,9"), ["x", "y"]);
    assert_eq!(channels("thumb,index\n1,0.5\n2,0.7\n3,0.9"), ["thumb", "index"]);
    assert_eq!(channels("index,x\n0,0.5\n1,0.7\n2,0.9"), ["x"]);
}

#[test]
fn faults_are_named_with_their_place() {
    for (text, expected) in [
        ("x,y\n1,2\n\n3,NaN\n", "line 4, frame 2, channel \"y\": \"NaN\" is a missing value"),
        ("x,y\nnan,nan\n3,4\n", "line 2, frame 1, channel \"x\""),
        ("x,y\n1,\n3,4\n", "line 2, frame 1, channel \"y\": the value is missing"),
        ("x,y\n1,2\n3\n", "line 3, frame 2, channel \"y\": the value is missing"),
        ("x,y\n1,\n3,\n", "line 2, frame 1, channel \"y\": the value is missing"),
        ("x,y\n1,2\nInfinity,4\n", "is infinite"),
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
        ("id,x\na,1\na,2\nb,3\n", "2 recordings in one file"),
        ("x,y\n1,2\n\"3,4\n5,6\n", "line 3"),
        ("time\n0\n1\n", "no column is a channel"),
        ("x,y\n", "the recording is empty"),
        ("", "the recording is empty"),
        ("PK\u{3}\u{4}\0\0", "not a text table"),
    ] {
        let error = parse("a.csv", text).expect_err(text);
        let message = format!("{error} / {}", error.remedy);
        assert!(
            message.starts_with("a.csv") && message.contains(expected),
            "{text:?} gave: {message}"
        );
    }
    assert_refused("a.csv", &",".repeat(30_000), "limit of 20000");
}

#[test]
fn gaps_can_be_kept_to_describe_a_file() {
    let entries = read(&file("a.csv", "x,y\n1,\ninf,4"), Gaps::Keep).unwrap();
    assert_eq!(entries[0].recording.values.mapv(f64::is_nan), array![[false, true], [true, false]]);
}

#[test]
fn channels_are_matched_by_name_and_the_odd_file_is_blamed() {
    let files =
        [file("a.csv", "c10,c2\n1,2"), file("b.csv", "c2,c10\n2,1"), file("c.csv", "c2,z\n2,1")];
    for entry in collect(&files[..2], None, &Silent).unwrap() {
        assert_eq!(
            (entry.recording.channels, entry.recording.values),
            (vec!["c2".into(), "c10".into()], array![[2.0, 1.0]])
        );
    }
    let reversed: Vec<_> = files.into_iter().rev().collect();
    let message = collect(&reversed, None, &Silent).unwrap_err().to_string();
    assert!(
        message.starts_with("c.csv: ") && message.ends_with("lacks \"c10\" and adds \"z\""),
        "{message}"
    );
}
