//! What a reader gives: a recording, and where it came from.

use std::ops::Range;

use nnksc_core::{Error, Recording};
use nnksc_tables::columns::Role;
use nnksc_tables::names::composed;

use crate::sources::SourceFile;

/// A recording, with what else its file said about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub recording: Recording,
    pub origin: Origin,
}

/// Some of a file's frames, counted from 0, and their label.
pub type Stretch = (Range<usize>, String);

/// Where a recording is in its file, and what the file holds beside its values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    /// The file's position among those read.
    pub file: usize,
    /// Whether the file is of a kind that holds several recordings.
    pub is_part: bool,
    /// The line on which the recording starts, in a file that holds several.
    pub line: Option<usize>,
    /// The line of each frame. It is kept only for a table with gaps.
    pub frame_lines: Vec<usize>,
    /// Time, counter, label and text columns, which are not channels.
    pub other_columns: Vec<String>,
    /// The name of each such column of a table, and what it was taken for.
    pub column_roles: Vec<(String, &'static str)>,
    /// The program whose kind of table this is.
    pub dialect: Option<&'static str>,
    /// The name and the value of each text column that holds one value throughout.
    pub notes: Vec<(String, String)>,
    /// The name and the value of each field of the file's name, without the sensor.
    pub fields: Vec<(String, String)>,
    /// The time of each frame in seconds, on that clock of the file which other files are most
    /// likely to share. Dates count from 1970. The list is empty if the file has no times.
    pub stamps: Vec<f64>,
    /// The runs of a label column that does not hold one value throughout.
    pub stretches: Vec<Stretch>,
    /// The time and the name of each event, in order of time.
    pub events: Vec<(f64, String)>,
    /// What is wrong with the file's labels or people, if it has some that cannot be read.
    pub unreadable: Option<String>,
    /// The parts of the file that were not read, and that `data.section` can name.
    pub other_sections: Vec<String>,
    /// Each sensor's frames before they were joined. They are dropped once `repeats` are known.
    pub sensors: Vec<SensorFrames>,
    /// The stretches that earlier recordings of its study have too, by their first frames.
    pub repeats: Vec<Repeat>,
    pub warnings: Vec<String>,
}

impl Origin {
    /// The columns of a table that are not channels, though they have values.
    pub fn filled_other_columns(&self) -> impl Iterator<Item = &str> {
        let filled = self.column_roles.iter().filter(|(_, role)| *role != Role::Empty.name());
        filled.map(|(name, _)| name.as_str())
    }
}

/// One sensor's share of a joined recording, as its file has it.
#[derive(Clone, Debug, PartialEq)]
pub struct SensorFrames {
    pub recording: Recording,
    /// For each joined frame the sensor's frame, with a fraction where it lies between two.
    pub places: Vec<f64>,
}

impl SensorFrames {
    /// Converts a boundary between the sensor's frames to one between the joined frames.
    pub fn joined_frame(&self, frame: usize) -> usize {
        self.places.partition_point(|place| place + 0.5 < frame as f64)
    }
}

/// Frames of a file that another recording has too. All are counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repeat {
    pub frames: Range<usize>,
    /// The other recording's position, which is before this one's.
    pub original: usize,
    /// Where the frames start in that recording.
    pub original_start: usize,
}

impl From<Recording> for Entry {
    fn from(recording: Recording) -> Self {
        Self { recording, origin: Origin::default() }
    }
}

impl Entry {
    /// Makes the entry of a recording that is one of several in its file.
    pub(crate) fn part(recording: Recording, line: Option<usize>) -> Self {
        Self { recording, origin: Origin { is_part: true, line, ..Origin::default() } }
    }

    /// Names the recording in a message: "walk.csv", "takes.ts, line 14", or
    /// "takes.mat, recording "takes:3"".
    pub fn place(&self, files: &[SourceFile]) -> String {
        let path = files[self.origin.file].path.display();
        match self.origin.line {
            Some(line) => format!("{path}, line {line}"),
            None if self.origin.is_part => format!("{path}, recording \"{}\"", self.recording.id),
            None => path.to_string(),
        }
    }

    /// Puts the file, and the frame's line where that is known, before a fault's place.
    pub fn locate(&self, error: Error, frame: Option<usize>, files: &[SourceFile]) -> Error {
        match frame.and_then(|frame| self.origin.frame_lines.get(frame)) {
            Some(&line) => error.at_line(line).in_file(&files[self.origin.file].path),
            None => error.at(self.place(files)),
        }
    }
}

/// The label of frames that all have one, and otherwise their runs. An empty label is none.
pub(crate) fn label_or_stretches<'a>(
    labels: impl Iterator<Item = &'a str>,
) -> (Option<String>, Vec<Stretch>) {
    let mut runs: Vec<Stretch> = Vec::new();
    for (frame, label) in labels.enumerate().filter(|(_, label)| !label.is_empty()) {
        match runs.last_mut() {
            Some((frames, current))
                if frames.end == frame && (current == label || *current == composed(label)) =>
            {
                frames.end += 1
            }
            _ => runs.push((frame..frame + 1, composed(label))),
        }
    }
    let first = runs.first().map(|(_, label)| label);
    let only = first.filter(|&first| runs.iter().all(|(_, label)| label == first));
    (only.cloned(), if runs.len() > 1 { runs } else { Vec::new() })
}
