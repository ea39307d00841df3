//! Gzip files and workbooks give what their tables would as plain text.

use std::fs;

use nnksc_core::Silent;
use nnksc_tables::gzip::unpack;

use super::producers::VICON;
use super::skeleton::{AMC, ASF, read_amc};
use super::workbook_writer::{gzipped, workbook, workbook_of_xml, zipped};
use super::{Warnings, assert_refused, cells, collect, file, parse, parse_with};
use crate::{
    LabelTable, Options, ReadingKey, SourceFile, SpanTable, find_files, search_files, unused_key,
};

#[test]
fn every_member_of_a_gzip_file_is_read_and_checked() {
    let packed = [gzipped("x\n1\n"), gzipped("2\n")].concat();
    assert_eq!(unpack(&packed).unwrap(), b"x\n1\n2\n");
    let mut wrong_sum = packed.clone();
    wrong_sum[packed.len() - 8] ^= 1;
    for damaged in [&wrong_sum, &packed[..packed.len() - 1], b"x\n1\n", b""] {
        assert!(unpack(damaged).unwrap_err().problem.contains("not a whole gzip file"));
    }
}

#[test]
fn files_that_would_unpack_past_the_limit_are_refused() {
    let packed = gzipped(vec![b'0'; 1_000_000]).repeat(257);
    assert!(unpack(&packed).unwrap_err().problem.contains("limit of 256 MB"));

    // The size that a part states is 24 bytes into its entry in the archive's directory.
    let mut bytes = zipped(&[("xl/sharedStrings.xml".to_owned(), "0".repeat(1000))]);
    let size = memchr::memmem::find(&bytes, b"PK\x01\x02").unwrap() + 24;
    for (stated, expected) in [(300_000_000_u32, "limit of 256 MB"), (10, "not a whole .xlsx")] {
        bytes[size..size + 4].copy_from_slice(&stated.to_le_bytes());
        assert_refused("a.xlsx", &bytes, expected);
    }
    let far = "<worksheet><sheetData><row><c r=\"A1\"><v>1</v></c></row>\
               <row><c r=\"XFD1048576\"><v>1</v></c></row></sheetData></worksheet>";
    assert_refused("a.xlsx", workbook_of_xml(&[("far", far.into())]), "far more than the others");
}

#[test]
fn folders_and_globs_find_packed_files_and_name_what_they_pass_over() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    for name in ["a.csv.gz", "b.TXT.GZ", "c.csv.gz", "d.mat.gz"] {
        write(name, &gzipped("1,2\n3,4\n"));
    }
    write("README.txt.gz", &gzipped("About these takes."));
    for name in ["c.csv", "e.xls", "~$f.xlsx", ".hidden", "s.asf", "labels.dat"] {
        write(name, b"1,2\n3,4\n");
    }
    let except = [folder.path().join("labels.dat")];
    let found = search_files(folder.path(), &[".".to_owned()], &except).unwrap();
    let others = found.passed_over.iter().map(|other| other.path.file_name().unwrap());
    assert_eq!(Vec::from_iter(others), ["README.txt.gz", "c.csv.gz", "d.mat.gz", "e.xls"]);
    assert_eq!(find_files(folder.path(), &["b*.txt.gz".to_owned()], &[]).unwrap().len(), 1);

    let files = SourceFile::open_all(&found.files).unwrap();
    let entries = collect(&files).unwrap();
    assert_eq!(Vec::from_iter(entries.iter().map(|entry| &entry.recording.id)), ["a", "b", "c"]);
    assert_eq!(cells(&entries[0].recording), cells(&entries[2].recording));
    write("labels.csv.gz", &gzipped("id,label\na.csv,up\nb.TXT.GZ,down\nc,up\n"));
    let table = SourceFile::open(&folder.path().join("labels.csv.gz")).unwrap();
    let table = LabelTable::for_recordings(&table, &entries, &files, &Silent).unwrap();
    assert_eq!(table.labels(&Silent).unwrap(), ["up", "down", "up"].map(|label| Ok(label.into())));
}

#[test]
fn a_packed_motion_finds_its_packed_skeleton() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("86.asf.gz"), gzipped(ASF)).unwrap();
    fs::write(folder.path().join("86_01.amc.gz"), gzipped(AMC)).unwrap();
    let mut motion = SourceFile::open(&folder.path().join("86_01.amc.gz")).unwrap();
    motion.open_skeleton(None, &Options::default()).unwrap();
    let plain = read_amc(ASF, AMC).unwrap();
    assert_eq!(collect(&[motion]).unwrap()[0].recording.values, plain[0].recording.values);
}

#[test]
fn a_sheet_gives_what_its_table_would_as_csv() {
    for (sheet, csv) in [
        (
            "Take 1; left\n\n|time|x (mm)|label\n|0|1.5|a, \"b\"\n||\n|0.5||a, \"b\"\n|1|3|7",
            "\"Take 1; left\"\n\n,time,x (mm),label\n,0,1.5,\"a, \"\"b\"\"\"\n\n,0.5,,\"a, \"\"b\"\"\"\n,1,3,7\n",
        ),
        ("id|x\n7.0|1\n7.0|2\n8|3\n8|4", "id,x\n7,1\n7,2\n8,3\n8,4\n"),
        (
            "when|x\n@45413|1\n@45413.000005787037|2\n@45413.000011574074|3",
            "when,x\n2024-05-01 00:00:00,1\n2024-05-01 00:00:00.5,2\n2024-05-01 00:00:01,3\n",
        ),
        (
            "date|time|x\n@45413|@0.5|1\n@45413|@0.500005787037037|2",
            "date,time,x\n2024-05-01,12:00:00,1\n2024-05-01,12:00:00.5,2\n",
        ),
    ] {
        let from_sheet = parse("a.xlsx", workbook(&[("empty", "|"), ("take", sheet)]));
        assert_eq!(
            format!("{:?}", from_sheet.unwrap()),
            format!("{:?}", parse("a.csv", csv).unwrap())
        );
    }
    let faulty = workbook(&[("take", "x\n1\n\n2 mm")]);
    assert_refused("a.xlsx", faulty, "sheet \"take\", line 4, frame 2");
    assert_refused("a.xlsx", workbook(&[("take", "")]), "the workbook is empty");
    assert_refused("a.xlsx", "x\n1\n", "not a whole .xlsx workbook");
}

#[test]
fn no_filled_sheet_is_passed_over_in_silence() {
    let bytes = workbook(&[("left", "x\n1"), ("Right", "x\n2")]);
    assert_refused("a.xlsx", &bytes, "\"left\", \"Right\" / name the one to read as data.section");
    let options = Options { section: Some("right".into()), ..Options::default() };
    let entry = parse_with("a.xlsx", &bytes, &options).remove(0);
    assert_eq!(cells(&entry.recording), [Some(2.0)]);
    assert_eq!(entry.origin.other_sections, ["left"]);

    let spans = "recording|start_time|end_time|label\n7|@0|@0.0000347222222|up";
    let table = file("t.xlsx", workbook(&[("who", "id|label\n7|1\n\n8|2"), ("Spans", spans)]));
    let warnings = Warnings::default();
    let files = [file("007.csv", "time (s),x\n0,1\n1.5,2\n3,3\n"), file("008.csv", "1")];
    let entries = collect(&files).unwrap();
    let rows = SpanTable::read(&table, &entries, &files, false, &[], &warnings).unwrap().rows;
    assert_eq!((rows[0].frames.clone(), warnings.take()), (0..2, Vec::new()));
    let labels = LabelTable::for_recordings(&table, &entries, &files, &warnings).unwrap();
    assert_eq!(labels.labels(&Silent).unwrap(), ["1", "2"].map(|label| Ok(label.into())));
    assert!(warnings.take()[0].contains("the sheet \"who\" is read, and not \"Spans\""));
}

#[test]
fn a_key_must_apply_to_one_of_the_formats() {
    let files = [file("a.csv", "1"), file("b.bvh", ""), file("c.xlsx", "")];
    let section = Options { section: Some("analog".into()), ..Options::default() };
    let (key, error) = unused_key(&section, &files[..2]).unwrap();
    assert_eq!(key, ReadingKey::Section);
    assert!(error.problem.starts_with("data.section") && error.problem.contains("bvh and csv"));
    assert_eq!(unused_key(&section, &files), None);
    assert_eq!(unused_key(&section, &[file("a.csv", VICON)]), None);
    let rows = Options { rows_per_frame: Some(2), ..Options::default() };
    assert_eq!(unused_key(&rows, &files[..2]), None);
    let (key, _) = unused_key(&rows, &files[1..2]).unwrap();
    assert_eq!(key, ReadingKey::RowsPerFrame);
}
