//! Arrays that a caller gives in place of files. They get the checks that a file's values get.

use ndarray::Array2;
use nnksc_core::{Error, Recording, Result};
use nnksc_tables::names::{numbered_channel_name, numbered_channels};
use nnksc_tables::number;

use crate::{Entry, Options, SourceFile};

/// An empty file that stands for the caller's array in messages.
pub fn given_source() -> SourceFile {
    SourceFile { path: "X".into(), name: "X".to_owned(), bytes: Vec::new(), skeleton: None }
}

/// Makes a recording of frames × channels. The channels are named as in a file that names none.
pub fn unnamed(id: String, values: Array2<f64>) -> Recording {
    Recording::new(id, numbered_channels(values.ncols()), values)
}

/// Checks recordings as a reader would, and makes them the parts of [`given_source`].
pub fn given_entries(recordings: Vec<Recording>, options: &Options) -> Result<Vec<Entry>> {
    let files = [given_source()];
    if recordings.is_empty() {
        return Err(
            Error::new("it holds no recording", "give at least one").in_file(&files[0].path)
        );
    }
    let entries = recordings.into_iter().map(|recording| {
        let mut entry = Entry::part(recording, None);
        let Recording { values, channels, timing, .. } = &mut entry.recording;
        timing.assume_rate(options.rate);
        let checked = match values.is_empty() {
            true => Err(empty_recording()),
            false => number::accept_all(values, |error, frame, column| {
                error.at_value(frame, &channels[column].name)
            }),
        };
        checked.map_err(|error| entry.locate(error, None, &files)).map(|_| entry)
    });
    entries.collect()
}

/// Refuses values that are empty or have a gap. This is for values that nothing will prepare.
pub fn check_whole(recording: &ndarray::ArrayRef2<f64>) -> Result<()> {
    if recording.is_empty() {
        return Err(empty_recording());
    }
    if recording.fold(true, |are_usable, &value| are_usable & number::is_usable(value)) {
        return Ok(());
    }
    let unusable = recording.indexed_iter().find(|&(_, &value)| !number::is_usable(value));
    let ((frame, column), value) = unusable.expect("one was seen");
    let error = Error::new(
        format!("the value is {value:e}"),
        "give finite numbers up to 1e100, and fill gaps first",
    );
    Err(error.at_value(frame, &numbered_channel_name(column)))
}

fn empty_recording() -> Error {
    Error::new("it is empty", "give it at least one frame of one channel")
}
