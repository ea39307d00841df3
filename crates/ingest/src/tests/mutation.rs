//! Whatever is done to a file, reading it ends in sound recordings or in an error.

use nnksc_core::{Generator, Result, Seed, Silent};
use nnksc_tables::gzip;
use nnksc_tables::number;
use rand::RngExt;

use super::c3d_writer::{DEC, INTEL, MIPS, c3d};
use super::capture_writer::Capture;
use super::producers::{MOT, OPTITRACK, TRC, VICON};
use super::skeleton::{AMC, ASF, BVH, read_amc};
use super::workbook_writer::{gzipped, sheet_xml, workbook, workbook_of_xml};
use super::writers::{Mat, counting, npy, npz};
use super::{arrays, collect, fields, file, headerless, parse};
use crate::{Entry, LabelTable, SpanTable, kind_of_table, span_columns};

/// What is put into a file: separators, brackets and numbers that parsers may stumble on.
const INSERTED: [&[u8]; 14] = [
    b",",
    b"\t",
    b"\n",
    b"\"",
    b" ",
    b":",
    b"-",
    b"0",
    b"{",
    b"}",
    b"\xc3\xa9",
    b"99999999999999999999",
    b"1e99",
    b"nan",
];

/// A few edits at random places. Most keep a binary file's length, so that they reach its depths.
pub fn mutated(bytes: &[u8], random: &mut Generator) -> Vec<u8> {
    let is_text = str::from_utf8(bytes).is_ok();
    let mut bytes = bytes.to_vec();
    let filled: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at] != 0).collect();
    for _ in 0..random.random_range(1..4) {
        let at = (filled[random.random_range(0..filled.len())] + random.random_range(0..4))
            .min(bytes.len());
        let end = bytes.len().min(at + random.random_range(0..3) * random.random_range(0..9));
        match random.random_range(0..if is_text { 4 } else { 24 }) {
            0 => drop(bytes.drain(at..end)),
            1 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
            2 | 3 => drop(
                bytes.splice(at..end, INSERTED[random.random_range(0..INSERTED.len())].to_vec()),
            ),
            _ => bytes[at..].iter_mut().take(1).for_each(|byte| {
                *byte = [0, 1, 127, 255, random.random()][random.random_range(0..5)]
            }),
        }
    }
    bytes
}

/// Checks what `read` makes of mutations of a sample. `NNKSC_MUTATIONS` sets how many.
pub fn mutate(sample: impl AsRef<[u8]>, read: impl Fn(&[u8]) -> Result<Vec<Entry>>) {
    let rounds = std::env::var("NNKSC_MUTATIONS").map_or(1500, |rounds| rounds.parse().unwrap());
    let mut random = Seed(0).generator();
    let mut refused = 0;
    read(sample.as_ref()).unwrap();
    for _ in 0..rounds {
        let bytes = mutated(sample.as_ref(), &mut random);
        for Entry { recording, origin } in
            read(&bytes).inspect_err(|_| refused += 1).unwrap_or_default()
        {
            let values = &recording.values;
            assert!(
                (1..=bytes.len()).contains(&values.len())
                    && values.ncols() == recording.channels.len()
            );
            assert!(values.iter().all(|&value| value.is_nan() || number::is_usable(value)));
            assert!([0, values.nrows()].contains(&origin.stamps.len()));
            let times = &recording.timing.times;
            assert!([0, values.nrows()].contains(&times.len()) && times.is_sorted());
            assert!(recording.timing.rate.is_none_or(|rate| rate.is_finite() && rate > 0.0));
        }
    }
    assert!(refused > 0 && refused < rounds, "{refused} refused");
}

#[test]
fn tables() {
    let long = format!("id,t,x,y\n{}", "1,0.25,1.5,2\n2,0.25,3,4\n".repeat(40));
    for (path, text) in [
        ("a.csv", "Take 1\ntime;x;\"y é\";label\ns;m;m;\n0;1,5;2;up\n0,5;3;-4e1;up\n\n1;5;6;up\n"),
        ("a.txt", "# time x (deg)\n0 1\n0.5 2\n0.6 3\n"),
        ("a.csv", &long),
        ("a.csv", VICON),
        ("a.csv", OPTITRACK),
        ("a.trc", TRC),
        ("a.mot", MOT),
    ] {
        mutate(text, |bytes| parse(path, bytes));
    }
}

#[test]
fn archives() {
    for (path, text) in [
        ("a.ts", "#é\n@dimensions 2\n@classLabel true a b\n@data\n1,2.5,3:4,5,6:a\n7,8:9,1e2:b\n"),
        ("a.ts", "@timeStamps true\n@classLabel false\n@data\n(0:1,1),(0:2,2):(0:1,3),(0:2,4)\n"),
        (
            "a.arff",
            "@attribute a relational\n@attribute t0 real\n@end a\n@attribute c {a,b}\n@data\n'1\\n2',a\n'3\\n?','b'\n",
        ),
        (
            "a.arff",
            "@attribute id string\n@attribute t0 real\n@attribute t1 real\n@data\n'a',1,2\nb,3,?\n",
        ),
        ("a.arff", "@attribute t0 real\n@attribute t1 real\n@attribute c {a}\n@data\n1\t2 'a'\n"),
        ("a_TRAIN.tsv", "1\t0.5\t2\tNaN\n2\t3\t4\t5\n"),
    ] {
        mutate(text, |bytes| parse(path, bytes));
    }
}

#[test]
fn skeletons() {
    mutate(BVH, |bytes| parse("a.bvh", bytes));
    mutate(ASF, |bytes| read_amc(bytes, AMC));
    mutate(AMC, |bytes| read_amc(ASF, bytes));
}

#[test]
fn c3d_files() {
    let analog = crate::Options { section: Some("analog".into()), ..Default::default() };
    for bytes in [c3d(INTEL, true), c3d(DEC, false), c3d(MIPS, true)] {
        mutate(&bytes, |bytes| parse("a.c3d", bytes));
        mutate(&bytes, |bytes| crate::format::read(&file("a.c3d", bytes), &analog));
    }
}

#[test]
fn c3d_files_with_subjects_or_poses() {
    let mut with_prop = Capture::of_labels("P_LASI P_RASI Box_a");
    with_prop.texts.extend([("SUBJECTS:NAMES", "P Box"), ("SUBJECTS:LABEL_PREFIXES", "P_ Box_")]);
    for capture in [with_prop, Capture::of_poses()] {
        mutate(capture.bytes(), |bytes| parse("a.c3d", bytes));
    }
}

#[test]
fn clocks_that_repeat_wrap_skip_or_come_late() {
    let frames = || (0..9).chain([10, 9]).chain(13..24);
    let coarse = frames().map(|frame| format!("10:00:{:02},{frame},1\n", frame / 4));
    mutate(format!("time,frame,x\n{}", String::from_iter(coarse)), |bytes| parse("a.csv", bytes));
    for header in ["time_ms", "time", "packet"] {
        let rows = frames().map(|frame| format!("{},1\n", (65_400 + 20 * frame) % 65_536));
        mutate(format!("{header},x\n{}", String::from_iter(rows)), |bytes| parse("a.csv", bytes));
    }
}

#[test]
fn array_files() {
    for mat in [true, false].map(|is_big_endian| Mat { is_big_endian }) {
        mutate(mat.file(&[arrays::takes(mat)]), |bytes| parse("a.mat", bytes));
        mutate(arrays::takes(mat), |bytes| parse("a.mat", mat.file(&[mat.compressed(bytes)])));
        let cases = [
            mat.small("X", &[2, 1, 2], &[1, 2, 3, 4]),
            mat.small("y", &[2, 1], &[1, 2]),
            mat.small("t", &[1, 2], &[1, 2]),
        ];
        mutate(mat.file(&cases), |bytes| parse("a.mat", bytes));
    }
    mutate(counting("(2, 2, 3)", 12), |bytes| parse("a.npy", bytes));
    mutate(
        npz(&[("X", counting("(2, 2, 3)", 12)), ("y", npy("|S1", "(2,)", false, b"ab"))]),
        |bytes| parse("a.npz", bytes),
    );
}

#[test]
fn tables_of_segments() {
    let files = [file("a.csv", "time,x\n0,1\n0.5,2\n1,3\n")];
    let entries = collect(&files).unwrap();
    for text in [
        "recording,start_frame,end_frame,label\na,1,2,up\na,2,3,down\n",
        "onset;duration\n0;0,5\n0:00.5;1\n",
    ] {
        mutate(text, |bytes| {
            let table = file("segments.csv", bytes);
            kind_of_table(&table);
            let rows = SpanTable::read(&table, &entries, &files, false, &[], &Silent)?.rows;
            assert!(rows.iter().all(|row| !row.frames.is_empty() && row.frames.end <= 3));
            Ok(Vec::new())
        });
    }
}

#[test]
fn tables_with_declared_columns_or_dates() {
    let joints = "1,hip,1.5,2,0.9\n1,knee,3,4,0.8\n".repeat(30);
    mutate(&joints, |bytes| headerless::read(bytes, "frame,joint,x,y,confidence", Some(2)));
    mutate(&joints[..62], |bytes| headerless::read(bytes, "time,_,...", Some(2)));
    mutate("0 1 2 3 4\n0.5 5 6 7 8\n", |bytes| headerless::read(bytes, "time,x,y,...", None));
    let dates = "epoch (ms),when,elapsed (s),x\n1547222400431,2019-01-11T17:00:00.431,0,1\n\
                 1547222400931,2019-01-11 17:00:00.931+01:00,0.5,2\n";
    mutate(dates, |bytes| parse("a.csv", bytes));
}

#[test]
fn tables_that_join_by_fields() {
    let (files, entries) = fields::study();
    mutate(fields::SPANS, |bytes| {
        span_columns(&file("spans.txt", bytes), &entries);
        let rows = fields::spans(bytes, fields::COLUMNS, &Silent)?.rows;
        assert!(rows.iter().all(|row| !row.frames.is_empty() && row.frames.end <= 10));
        Ok(Vec::new())
    });
    mutate("exp,subject,label\n1,1,up\n2,1,down\n3,2,up\n", |bytes| {
        let table = LabelTable::for_recordings(&file("a.csv", bytes), &entries, &files, &Silent)?;
        table.labels(&Silent).map(|_| Vec::new())
    });
}

#[test]
fn gzip_files_and_workbooks() {
    let text = "time,x\n0,1\n0.5,2\n";
    mutate(gzipped(text), |bytes| {
        assert_eq!(gzip::unpack(bytes)?, text.as_bytes());
        Ok(Vec::new())
    });
    let sheet = "when|x|label\n@45413.5|1.5|up\n\n@45413.50001|2|up";
    mutate(workbook(&[("take", sheet)]), |bytes| parse("a.xlsx", bytes));
    mutate(sheet_xml(sheet), |xml| parse("a.xlsx", workbook_of_xml(&[("take", xml.to_vec())])));
}
