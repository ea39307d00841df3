//! Tables that name recordings by the fields of their files' names.

use nnksc_core::{Progress, Result, Silent};

use super::{Warnings, collect, file};
use crate::{Entry, LabelTable, NamePattern, SourceFile, SpanTable, span_columns};

/// A row is an experiment, a person, a class, and the first and the last frame.
pub const SPANS: &str = "1 1 5 1 4\n1 1 7 5 9 \n2 1 5 2 10\n3 2 4 3 6\n4 3 4 1 8\n";
pub const COLUMNS: &str = "exp,subject,label,start_frame,end_frame";

/// Three recordings of ten frames, by two people.
pub fn study() -> (Vec<SourceFile>, Vec<Entry>) {
    let paths = ["exp01_user01.txt", "exp02_user01.txt", "exp03_user02.txt"];
    let files = paths.map(|path| file(path, "1\n".repeat(10))).to_vec();
    let mut entries = collect(&files).unwrap();
    let pattern = NamePattern::parse("exp{exp}_user{subject}.txt").unwrap();
    for (entry, file) in entries.iter_mut().zip(&files) {
        entry.origin.fields = pattern.fields_of(&file.path).unwrap();
    }
    (files, entries)
}

pub fn spans(text: impl AsRef<[u8]>, columns: &str, progress: &dyn Progress) -> Result<SpanTable> {
    let (files, entries) = study();
    let columns: Vec<_> = columns.split_terminator(',').map(str::to_owned).collect();
    SpanTable::read(&file("spans.txt", text), &entries, &files, false, &columns, progress)
}

fn listed(text: &str, columns: &str) -> String {
    let rows = spans(text, columns, &Silent).unwrap().rows.into_iter();
    let rows = rows
        .map(|row| format!("{} {:?} {}", row.recording, row.frames, row.label.unwrap_or_default()));
    rows.collect::<Vec<_>>().join(", ")
}

#[test]
fn spans_join_by_fields_with_or_without_a_header() {
    let expected = "0 0..4 5, 0 4..9 7, 1 1..10 5, 2 2..6 4";
    assert_eq!(listed(SPANS, COLUMNS), expected);
    assert_eq!(listed(SPANS, "exp,_,label,first,last"), expected);
    assert_eq!(listed(&format!("a b c d e\n{SPANS}"), COLUMNS), expected);
    assert_eq!(listed(&format!("Exp user_id activity start end\n{SPANS}"), ""), expected);
    assert_eq!(listed("exp02_user01 2 5 walk\n", "recording,start,end,label"), "1 1..5 walk");
    assert_eq!(listed("2,2,5,blurred\n", "exp,start,end,..."), "1 1..5 ");
    // Ids come before fields, whose spelling may be another.
    assert_eq!(listed("recording,start,end,subject\nexp02_user01,2,5,Ann\n", ""), "1 1..5 ");

    let warnings = Warnings::default();
    spans(SPANS.replace("3 2 4", "5 3 4"), COLUMNS, &warnings).unwrap();
    assert!(warnings.take()[0].ends_with("2 ids: \"exp 4 subject 3\", \"exp 5 subject 3\""));
}

#[test]
fn faulty_spans_are_refused_with_their_line() {
    for (text, columns, expected) in [
        (SPANS, "_,subject,label,start,end", "line 1: \"subject 1\" could be any of"),
        (
            SPANS,
            "exp,label,start,end",
            "line 1: this row has 5 columns, but segment.columns names 4",
        ),
        (SPANS, "a,b,label,start,end", "line 1: no column names the recordings"),
        (SPANS, "", "segment.columns"),
        ("1,1,5,1,4\n,1,7,5,9\n", COLUMNS, "line 2: this row has no exp"),
        ("\n1 1 5 1 4\n\n1 1 7 5 11\n", COLUMNS, "line 4: this segment does not lie within"),
        ("exp01_user01,x,4\nexp01_user01,5,9\n", "recording,start,end", "line 1: \"x\" is not"),
    ] {
        let error = spans(text, columns, &Silent).err().unwrap();
        assert!(format!("{error} / {}", error.remedy).contains(expected), "{error}");
    }
}

#[test]
fn a_label_holds_for_every_recording_that_has_its_fields() {
    let (files, entries) = study();
    for text in [
        "subject,label\n2,ill\n1,well\n3,ill\n",
        "People\n\nparticipant_id\tdiagnosis\nsub-01\twell\nsub-02\till\n",
        "exp,subject,age,class\n1,1,30,well\n2,1.0,30,well\n3,002,41,ill\n",
        "file,subject,label\nexp01_user01,A,well\nexp02_user01,A,well\nexp03_user02,B,ill\n",
    ] {
        let table = LabelTable::for_recordings(&file("a.csv", text), &entries, &files, &Silent);
        let labels = table.unwrap().labels(&Silent).unwrap();
        assert_eq!(labels, ["well", "well", "ill"].map(|label| Ok(label.to_owned())), "{text}");
    }
    let torn = file("a.csv", "subject,label\n1,well\n01,ill\n");
    let table = LabelTable::for_recordings(&torn, &entries, &files, &Silent).unwrap();
    let error = table.labels(&Silent).unwrap_err().to_string();
    assert!(error.contains("line 3: \"subject 01\" is \"ill\" here"), "{error}");

    let unnamed = file("a.csv", "subject,age,hand\n1,30,left\n2,41,right\n");
    let table = LabelTable::for_recordings(&unnamed, &entries, &files, &Silent).unwrap();
    let error = table.labels(&Silent).unwrap_err().to_string();
    assert!(error.contains("a.csv: it is not clear which column holds the labels"), "{error}");
}

#[test]
fn columns_are_proposed_only_as_far_as_the_table_shows_them() {
    let (_, entries) = study();
    let proposed =
        |text: &str| span_columns(&file("a.txt", text), &entries).map(|names| names.join(","));
    assert_eq!(proposed(SPANS).unwrap(), COLUMNS);
    let by_id = "exp01_user01.txt,1,2,up\nexp02_user01.txt,2,3,down\n";
    assert_eq!(proposed(by_id).unwrap(), "recording,?,?,label");
    assert_eq!(
        proposed(&by_id.replace('3', "3.5")).unwrap(),
        "recording,start_time,end_time,label"
    );
    assert_eq!(proposed("1 WALKING\n2 SITTING\n3 STANDING\n"), None);
    assert_eq!(proposed("0.5 0.6 0.7\n0.5 0.7 0.9\n"), None);
}
