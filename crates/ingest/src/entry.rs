use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis};
use nnksc_core::{Error, Recording};

use crate::SourceFile;
use crate::names::composed;

/// A recording, with what else its file said about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub recording: Recording,
    pub origin: Origin,
}

/// Some of a file's frames, counted from 0, and their label.
pub type Stretch = (Range<usize>, String);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    /// The file's position among those read.
    pub file: usize,
    /// Whether the file is of a kind that holds several recordings.
    pub is_part: bool,
    /// In such a file, the line on which this one starts.
    pub line: Option<usize>,
    /// Of a table with gaps, the line of each frame.
    pub frame_lines: Vec<usize>,
    /// Time, counter, label and text columns, which are not channels.
    pub other_columns: Vec<String>,
    /// The name and the value of each text column that holds one value throughout.
    pub notes: Vec<(String, String)>,
    /// The runs of a label column that does not hold one value throughout.
    pub stretches: Vec<Stretch>,
    /// Each one's time and name, in order.
    pub events: Vec<(f64, String)>,
    /// The parts of the file that were not read, and that `data.section` can name.
    pub other_sections: Vec<String>,
    pub warnings: Vec<String>,
}

impl From<Recording> for Entry {
    fn from(recording: Recording) -> Self {
        Self { recording, origin: Origin::default() }
    }
}

impl Entry {
    /// One of several in a file.
    pub(crate) fn part(recording: Recording, line: Option<usize>) -> Self {
        Self { recording, origin: Origin { is_part: true, line, ..Origin::default() } }
    }

    /// "walk.csv", "takes.ts, line 14", or "takes.mat, recording "takes:3"".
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
            Some((frames, own))
                if frames.end == frame && (own == label || *own == composed(label)) =>
            {
                frames.end += 1
            }
            _ => runs.push((frame..frame + 1, composed(label))),
        }
    }
    let only = runs.first().map(|run| &run.1).filter(|&only| runs.iter().all(|run| run.1 == *only));
    (only.cloned(), if runs.len() > 1 { runs } else { Vec::new() })
}

/// Recordings are stored frame by frame.
pub(crate) fn by_rows(values: Array2<f64>) -> Array2<f64> {
    if values.is_standard_layout() { values } else { copied_by_rows(values.view()) }
}

/// Few enough rows at a time to stay in the processor's cache.
pub(crate) fn copied_by_rows(values: ArrayView2<f64>) -> Array2<f64> {
    let mut copy = Vec::with_capacity(values.len());
    for block in values.axis_chunks_iter(Axis(0), 64) {
        let start = copy.len();
        copy.resize(start + block.len(), 0.0);
        for (column, cells) in block.columns().into_iter().enumerate() {
            let rows = copy[start..].chunks_exact_mut(block.ncols());
            rows.zip(cells).for_each(|(row, &cell)| row[column] = cell);
        }
    }
    Array2::from_shape_vec(values.dim(), copy).expect("every value was copied")
}
