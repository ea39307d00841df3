//! A study gives the same distances with no headers, gzipped or in workbooks as in plain CSV.

use crate::lab::{Lab, sets, take};
use crate::workbook_writer::{gzipped, workbook};

const TAKES: usize = 12;

/// Writes each take again in the folder `other`, under a name with this ending.
fn rewritten(ending: &str, rewrite: impl Fn(&str) -> Vec<u8>) -> Lab {
    let lab = Lab::with_takes(TAKES);
    for number in 0..TAKES {
        lab.write(&format!("other/{number:02}.{ending}"), rewrite(&take(number)));
    }
    lab
}

fn without_header(take: &str) -> String {
    take.lines().skip(1).map(|line| line.replace(',', " ") + "\n").collect()
}

#[track_caller]
fn assert_same_distances(lab: &Lab, keys: &[&str]) {
    let keys = [&["data.path=other"], keys].concat();
    assert_eq!(lab.matrix("distances", &sets(&keys)), lab.matrix("distances", &[]));
}

#[test]
fn gzipped_takes_with_no_header_are_read_by_their_declared_columns() {
    let lab = rewritten("txt.gz", |take| gzipped(without_header(take)));
    lab.write("labels.csv.gz", gzipped(lab.read("labels.csv")));
    assert_same_distances(&lab, &["data.columns=['time', 'x', 'y']", "data.labels=labels.csv.gz"]);

    let too_few = sets(&["data.path=other", "data.columns=['time', 'x']"]);
    let refusal = lab.refusal(&[&["run", "study.toml"], &too_few[..]].concat());
    assert!(refusal.contains("00.txt.gz, line 1: this row has 3 columns"), "{refusal}");
}

#[test]
fn a_time_that_is_taken_as_a_channel_is_warned_of_until_it_is_left_out() {
    let lab = rewritten("txt", |take| without_header(take).into());
    let warnings = |keys: &[&str]| {
        let output = lab.call(&[&["run", "study.toml"], &sets(keys)[..]].concat());
        String::from_utf8(output.stderr).unwrap().matches("\"dim_0\" only counts up").count()
    };
    assert_eq!(warnings(&["data.path=other"]), 1);
    assert_eq!(warnings(&["data.path=other", "prepare.exclude=dim_0"]), 0);
    assert_eq!(warnings(&["data.path=other", "data.columns=['time', '...']"]), 0);
}

#[test]
fn a_row_for_each_joint_gives_the_distances_of_a_row_for_each_frame() {
    let lab = rewritten("txt", |take| {
        let frames = take.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>());
        let rows =
            frames.map(|cells| format!("{0} {1} 1\n{0} {2} 0.5\n", cells[0], cells[1], cells[2]));
        rows.collect::<String>().into()
    });
    assert_same_distances(
        &lab,
        &["data.columns=['time', 'x', 'confidence']", "data.rows_per_frame=2"],
    );
}

#[test]
fn workbooks_hold_takes_and_labels_and_their_lock_files_are_ignored() {
    let sheet = |csv: &str| workbook(&[("Sheet1", &csv.replace(',', "|"))]);
    let lab = rewritten("xlsx", sheet);
    lab.write("other/~$00.xlsx", "locked");
    lab.write("labels.xlsx", sheet(&lab.read("labels.csv")));
    assert_same_distances(&lab, &["data.labels=labels.xlsx"]);
}

#[test]
fn a_span_table_with_no_header_joins_by_the_fields_of_the_names() {
    let lab = Lab::empty();
    let mut spans = String::new();
    for person in 1..=4 {
        lab.write(&format!("takes/exp{:02}_user{person:02}.csv", person + 10), take(person));
        spans += &format!("{0} {person} 1 1 10\n{0} {person} 2 11 20\n", person + 10);
    }
    lab.write("takes/spans.txt", spans + "15 5 1 1 10\n");
    lab.write(
        "study.toml",
        "[data]\npath = 'takes'\nname = 'exp{exp}_user{subject}.csv'\n\
         [segment]\nby = 'table'\ntable = 'takes/spans.txt'\n\
         columns = ['exp', 'subject', 'label', 'start_frame', 'end_frame']\n",
    );
    let data = &lab.run(&[])["data"];
    assert_eq!(data["class_counts"], serde_json::json!({"1": 4, "2": 4}));
    assert_eq!(data["groups"], 4);
}

#[test]
fn markdown_fences_around_a_file_are_no_frames() {
    let trc = "PathFileType\t4\t(X/Y/Z)\ta.trc\n\
               DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\n100\t100\t2\t1\tmm\n\
               Frame#\tTime\tHand\t\t\n\t\tX1\tY1\tZ1\n\n1\t0\t1\t2\t3\n2\t0.01\t2\t3\t4\n";
    let lab = Lab::empty();
    for (name, text) in [
        ("a.csv", "time,x\n0,1\n0.1,2\n"),
        ("a.txt", "1.5 2.5\n3.5 4.5\n5.5 7.5\n"),
        ("a.ts", "@classLabel true a\n@data\n1,2,3:a\n"),
        ("a.mot", "walk\nendheader\ntime\tknee\n0\t1\n0.1\t2\n"),
        ("a.trc", trc),
    ] {
        let inspected = |text: &str| {
            lab.write(name, text);
            lab.json(&["inspect", name])["recordings"].take()
        };
        let plain = inspected(text);
        assert_eq!(inspected(&format!("```csv\n{text}```\n")), plain, "{name}");
        assert_eq!(inspected(&format!("{text}```")), plain, "{name}");
    }
}
