use std::ops::Range;

use nnksc_core::{Result, Silent};

use super::{collect, file};
use crate::{SpanTable, TableKind, kind_of_table};

/// Two takes of 100 frames at 100 Hz, whose clocks start at 1 s.
fn read(table: &str, from_start: bool) -> Result<Vec<(usize, Range<usize>, String)>> {
    let take = (100..200).fold("time,x\n".to_owned(), |text, frame| {
        format!("{text}{},1\n", f64::from(frame) / 100.0)
    });
    let files = [file("takes/01.csv", &take), file("takes/02.csv", &take)];
    let table = SpanTable::read(
        &file("segments.csv", table),
        &collect(&files)?,
        &files,
        from_start,
        &[],
        &Silent,
    )?;
    Ok(table
        .rows
        .into_iter()
        .map(|row| (row.recording, row.frames, row.label.unwrap_or_default()))
        .collect())
}

#[test]
fn frames_and_times_give_the_same_spans_however_they_are_written() {
    for (table, from_start) in [
        ("recording,start_frame,end_frame,label\n01,1,50,a\n02,51,100,b\ngone,1,9,c", false),
        (
            "My study\r\n\r\nLabel;File;Start Frame;End Frame\r\na;01.csv;1;50\r\n;;;\r\nb;2;51,0;100\r\n",
            false,
        ),
        ("id,recording,start (s),end (s),phase\n2,01,1,1.5,a\n1,02,1.5,2,b", false),
        ("take\tonset\tduration\tclass\n01\t1,0\t0,5\ta\n02\t1,5\t0,5\tb", false),
        ("recording,start_ms,end_ms,label\n01,0,500,a\n02,500,1000,b", true),
        ("recording,from,to,label\n01,0:00,0:00.5,a\n02,0:00.5,0:01,b", true),
    ] {
        assert_eq!(
            read(table, from_start).expect(table),
            [(0, 0..50, "a".into()), (1, 50..100, "b".into())],
            "{table:?}"
        );
        assert_eq!(kind_of_table(&file("a.csv", table)), Some(TableKind::Segments));
    }
}

#[test]
fn a_table_that_is_wrong_or_unclear_is_named_with_its_place() {
    let frames = |row: &str| format!("recording,start_frame,end_frame\n{row}");
    for (table, expected) in [
        (
            frames("01,0,50"),
            "line 2: this segment does not lie within \"01\", which has frames 1 to 100",
        ),
        (frames("01,1,101"), "does not lie within"),
        (frames("01,9,8"), "holds no frame"),
        (frames("01,1,1.000"), "\"1.000\" is not a whole number"),
        (frames("01,1,5,0"), "more cells than the header"),
        ("recording,start_time,end_time\n01,0,0.5".into(), "which has 1.000 to 2.000 s"),
        ("recording,start,end\n01,1,2".into(), "could be frames or seconds"),
        ("start_frame,end_frame,label\n1,2,a".into(), "no column names the recordings"),
        ("01,1,50,a".into(), "not clear which columns"),
    ] {
        let message = read(&table, false).expect_err(&table).to_string();
        assert!(message.starts_with("segments.csv") && message.contains(expected), "{message}");
    }
}

#[test]
fn a_recording_is_no_table() {
    let kind = |text| kind_of_table(&file("a.csv", text));
    assert_eq!(
        [kind("id,label,subject\n1,2,3\n2,2,3"), kind("a,walk\nb,run")],
        [Some(TableKind::Labels); 2]
    );
    assert_eq!(
        [kind("x,y\n1,2\n3,4"), kind("id,x,label\na,1,up\na,2,up"), kind("x,label\n1.5,up\n2,up")],
        [None; 3]
    );
}
