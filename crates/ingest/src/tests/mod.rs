mod csv;
mod labels;
mod matrix;
mod ts;

use std::path::Path;

use nnksc_core::{Generator, Recording, Result, Seed, Silent};
use rand::RngExt;

use crate::{Entry, Options, SourceFile, read_all};

fn file(path: &str, bytes: impl AsRef<[u8]>) -> SourceFile {
    let name = Path::new(path).file_stem().unwrap().to_string_lossy().into_owned();
    SourceFile { path: path.into(), name, bytes: bytes.as_ref().to_vec(), skeleton: None }
}

fn collect(files: &[SourceFile]) -> Result<Vec<Entry>> {
    read_all(files, &Options::default(), &Silent)
}

fn parse(path: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Entry>> {
    collect(&[file(path, bytes)])
}

#[track_caller]
fn parse_with(path: &str, bytes: impl AsRef<[u8]>, options: &Options) -> Vec<Entry> {
    crate::format::read(&file(path, bytes), options).unwrap()
}

#[track_caller]
fn only(path: &str, bytes: impl AsRef<[u8]>) -> Recording {
    let [entry] = parse(path, bytes).unwrap().try_into().unwrap();
    entry.recording
}

fn names(recording: &Recording) -> Vec<&str> {
    recording.names().collect()
}

/// Frame by frame, with a gap as `None`.
fn cells(recording: &Recording) -> Vec<Option<f64>> {
    recording.values.iter().map(|&value| (!value.is_nan()).then_some(value)).collect()
}

#[track_caller]
fn assert_refused(path: &str, bytes: impl AsRef<[u8]>, expected: &str) {
    let text = String::from_utf8_lossy(bytes.as_ref());
    let error = parse(path, &bytes).expect_err(&text);
    let message = format!("{error} / {}", error.remedy);
    assert!(message.starts_with(path) && message.contains(expected), "{text:?} gave: {message}");
}

/// A few edits at random places, with the bytes that matter to a parser.
fn mutated(bytes: &[u8], random: &mut Generator) -> Vec<u8> {
    let (mut bytes, alphabet) = (bytes.to_vec(), b",;:\t\n\r\"() .-?e0@\xff\xc3");
    for _ in 0..random.random_range(1..5) {
        let at = random.random_range(0..=bytes.len());
        let end = bytes.len().min(at + random.random_range(0..3) * random.random_range(0..9));
        let inserted =
            random.random_bool(0.7).then(|| alphabet[random.random_range(0..alphabet.len())]);
        bytes.splice(at..end, inserted);
    }
    bytes
}

#[test]
fn mutated_files_give_finite_recordings_or_an_error() {
    let samples = [
        ("a.csv", "Take 1\ntime;x;\"y é\";label\ns;m;m;\n0;1,5;2;up\n0,5;3;-4e1;up\n\n1;5;6;up\n"),
        ("a.ts", "#é\n@dimensions 2\n@classLabel true a b\n@data\n1,2.5,3:4,5,6:a\n7,8:9,1e2:b\n"),
        ("a.ts", "@timeStamps true\n@classLabel false\n@data\n(0:1,1),(0:2,2):(0:1,3),(0:2,4)\n"),
    ];
    let mut random = Seed(0).generator();
    for round in 0..6000 {
        let (path, text) = samples[round % samples.len()];
        let bytes = mutated(text.as_bytes(), &mut random);
        for Entry { recording, .. } in parse(path, &bytes).into_iter().flatten() {
            assert!(!recording.values.is_empty() && recording.values.iter().all(|v| v.is_finite()));
            assert_eq!(recording.values.ncols(), recording.channels.len());
        }
    }
}
