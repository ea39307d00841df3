mod archive;
mod arrays;
mod c3d;
mod c3d_writer;
mod capture_writer;
mod clocks;
mod containers;
mod csv;
mod devices;
mod fields;
mod headerless;
mod labels;
mod matrix;
mod mutation;
mod producers;
mod skeleton;
mod spans;
mod video;
mod workbook_writer;
mod writers;

use std::path::Path;
use std::sync::Mutex;

use nnksc_core::{Progress, Recording, Result, Silent};

use crate::{Entry, Options, SourceFile, read_all};

/// Keeps the warnings that it is given.
#[derive(Default)]
struct Warnings(Mutex<Vec<String>>);

impl Progress for Warnings {
    fn warn(&self, warning: &str) {
        self.0.lock().unwrap().push(warning.to_owned());
    }
}

impl Warnings {
    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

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
fn only_recording(path: &str, bytes: impl AsRef<[u8]>) -> Recording {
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
