mod csv;
mod labels;
mod matrix;
mod ts;

use std::path::Path;

use nnksc_core::{Generator, Result, Seed};
use rand::RngExt;

use crate::{Entry, Gaps, SourceFile, read};

fn file(path: &str, bytes: impl AsRef<[u8]>) -> SourceFile {
    let name = Path::new(path).file_stem().unwrap().to_string_lossy().into_owned();
    SourceFile { path: path.into(), name, bytes: bytes.as_ref().to_vec() }
}

fn parse(path: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Entry>> {
    read(&file(path, bytes), Gaps::Refuse)
}

#[track_caller]
fn assert_refused(path: &str, text: &str, expected: &str) {
    let message = parse(path, text).expect_err(text).to_string();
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
