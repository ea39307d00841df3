use std::fs;

use nnksc_core::{Result, Silent};

use super::{collect, file};
use crate::{LabelTable, SourceFile, find_files, labels_of_recordings};

fn labels_in_files(files: &[SourceFile]) -> Result<Option<Vec<String>>> {
    let labels = labels_of_recordings(&collect(files)?, files);
    labels.map(|labels| labels.into_iter().collect()).transpose()
}

fn joined(files: &[SourceFile], table: &SourceFile) -> Result<Vec<String>> {
    let table = LabelTable::for_recordings(table, &collect(files)?, files, &Silent)?;
    table.labels(&Silent)?.into_iter().collect()
}

fn from_table(text: &str) -> Result<Vec<String>> {
    let files = ["takes/rec1.csv", "takes/rec10.csv", "takes/rec2.csv"].map(|path| file(path, "1"));
    joined(&files, &file("labels.csv", text))
}

#[test]
fn rows_are_joined_by_id_however_the_table_is_written() {
    for text in [
        "id,label\nrec2,c\nrec1,a\nrec10,b\n",
        "rec2,c\nrec1,a\nrec10,b\n",
        "take,movement\nrec2,c\nrec1,a\nrec10,b\n",
        "My study\r\n\r\nLabel;Subject;File\r\nc;7;rec2.csv\r\n;;\r\n a ;7;takes\\rec1.csv\r\nb;8;./takes/rec10\r\n",
        ",id,label\n0,rec2,c\n1,rec1,a\n2,rec10,b\n3,rec1,a\n4,gone,d\n",
        "id,file,class\n1,rec2,c\n2,rec1,a\n3,rec10,b\n",
    ] {
        assert_eq!(from_table(text).expect(text), ["a", "b", "c"], "{text:?}");
    }
}

#[test]
fn an_accent_matches_however_it_is_composed() {
    let files = [file("pli\u{e9}1.csv", "1"), file("plie\u{301}2.csv", "1")];
    let table = file("labels.csv", "plie\u{301}1,pli\u{e9}\npli\u{e9}2,plie\u{301}");
    assert_eq!(joined(&files, &table).unwrap(), ["pli\u{e9}"; 2]);
}

#[test]
fn ids_that_lost_their_leading_zeros_match_unless_that_is_ambiguous() {
    let table = file("labels.csv", "id,label\n10,b\n7,a");
    let join = |paths: [&str; 2]| joined(&paths.map(|path| file(path, "1")), &table);
    assert_eq!(join(["007.csv", "010.csv"]).unwrap(), ["a", "b"]);
    assert_eq!(
        join(["007.csv", "07.csv"]).unwrap_err().problem,
        "\"7\" could be any of \"007\", \"07\""
    );
}

#[test]
fn faults_in_the_table_are_named() {
    for (text, expected) in [
        (
            "id,label\nrec1,a\nrec2,c\n",
            "labels.csv: recording \"rec10\" (takes/rec10.csv) has no label",
        ),
        ("id,label\nrec1,a\nrec10,\nrec2,c\n", "labels.csv, line 3: recording \"rec10\""),
        ("id,label\nrec1,a\nrec10,NA\nrec2,c\n", "labels.csv, line 3: recording \"rec10\""),
        (
            "id,label\nrec1,a\nrec1,b\n",
            "labels.csv, line 3: \"rec1\" is \"b\" here, but \"a\" on line 2",
        ),
        ("id,label\nrec1,a\nrec10,b,fast\nrec2,c\n", "labels.csv, line 3: this row has more cells"),
        ("rec1,a,7\n", "labels.csv: it is not clear which columns"),
        ("", "labels.csv: it is not clear which columns"),
    ] {
        let message = from_table(text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{text:?} gave: {message}");
    }
}

#[test]
fn a_label_column_must_be_there_in_every_file_and_hold_one_label() {
    let labels = |second| {
        let files = [file("a.csv", "x,label\n1,up"), file("b.csv", second)];
        labels_in_files(&files).map_err(|error| error.to_string())
    };
    assert_eq!(labels("x,label\n1,down\n2,down").unwrap().unwrap(), ["up", "down"]);
    assert!(labels("x\n1").unwrap_err().starts_with("b.csv: recording \"b\" has no label"));
    assert!(
        labels("x,label\n1,up\n2,down")
            .unwrap_err()
            .starts_with("b.csv, frame 2: the label changes")
    );
}

#[test]
fn folders_and_globs_find_each_recording_once_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let base = folder.path().join("study [2]");
    for path in [
        "run/1.csv",
        "walk/1.CSV",
        "walk/._1.csv",
        "walk/~$1.csv",
        "walk/notes.txt",
        "walk/labels.csv",
        ".git/x.csv",
    ] {
        fs::create_dir_all(base.join(path).parent().unwrap()).unwrap();
        fs::write(base.join(path), if path.ends_with("txt") { "Notes on take 1" } else { "1" })
            .unwrap();
    }
    for patterns in [vec!["."], vec!["*/*.csv"], vec!["**/*.csv"], vec!["run/1.csv", "*"]] {
        let patterns: Vec<_> = patterns.into_iter().map(String::from).collect();
        let paths = find_files(&base, &patterns, &[base.join("walk/labels.csv")]).unwrap();
        let names: Vec<_> =
            SourceFile::open_all(&paths).unwrap().into_iter().map(|file| file.name).collect();
        assert_eq!(names, ["run/1", "walk/1"], "{patterns:?}");
    }
    assert!(find_files(&base, &["swim".into()], &[]).unwrap_err().problem.contains("no recording"));
}
