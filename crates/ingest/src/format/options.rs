//! What a manifest can say about how to read its files.

use std::path::Path;

use nnksc_core::{Error, Pattern, Result, some_of};

use super::Format;
use crate::arrays::{ArrayAxis, Selection};

/// How to read the files of a study.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The format of every file, in place of the one that its ending gives.
    pub format: Option<Format>,
    /// The frames per second of files that state none.
    pub rate: Option<f64>,
    /// The part of a C3D or Vicon file, or the sheet of a workbook, to read.
    pub section: Option<String>,
    /// The columns of a long table that tell its recordings apart. `None` goes by their names.
    pub id: Option<Vec<String>>,
    /// The arrays of a MAT or `.npz` file to read.
    pub variables: Vec<Pattern>,
    /// What each axis of those arrays counts. If this is empty, their shapes decide.
    pub axes: Vec<ArrayAxis>,
    /// The names of a table's columns, in place of a header. A last "..." stands for the rest.
    pub columns: Vec<String>,
    /// How many rows of a table make one frame, where each joint has a row.
    pub rows_per_frame: Option<usize>,
    /// The confidence below which a tracked point is a gap, in place of its tracker's usual one.
    pub confidence: Option<f64>,
}

impl Options {
    /// The format in which the file at `path` is read.
    pub(crate) fn format_of(&self, path: &Path) -> Option<Format> {
        self.format.or(Format::of_path(path))
    }

    /// Whether the manifest says how a table's columns and rows lie.
    pub(super) fn describes_columns(&self) -> bool {
        !self.columns.is_empty() || self.rows_per_frame.is_some()
    }

    pub(super) fn id_columns(&self) -> Option<&[String]> {
        self.id.as_deref()
    }

    pub(super) fn array_selection(&self) -> Selection<'_> {
        Selection { variables: &self.variables, axes: &self.axes }
    }

    /// The position of the section to read, which by default is the first.
    pub(super) fn choose_section(&self, sections: &[&str]) -> Result<usize> {
        let Some(wanted) = &self.section else { return Ok(0) };
        sections.iter().position(|section| section.eq_ignore_ascii_case(wanted)).ok_or_else(|| {
            let problem = format!("there is no section \"{wanted}\", only {}", some_of(sections));
            Error::new(problem, "name one of those as data.section")
        })
    }
}
